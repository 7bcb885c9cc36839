#include "support/interrupt.h"

#include <csignal>
#include <thread>

namespace wideload {
namespace {

struct Pending {
  std::recursive_mutex mutex;
  std::list<std::function<void()>> undos;
};

// Never destroyed, since a signal may come while the process exits.
Pending& pending() {
  static auto* const all = new Pending;
  return *all;
}

void await(sigset_t signals) {
  int caught = 0;
  sigwait(&signals, &caught);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);  // A second one ends the process at once.
  pending().mutex.lock();
  for (const auto& undo : pending().undos) undo();
  std::raise(caught);  // A shell expects the process to end by the signal.
}

}  // namespace

void catch_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);  // nohup has SIGHUP ignored.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(await, signals).detach();
}

std::unique_lock<std::recursive_mutex> hold_interrupts() { return std::unique_lock(pending().mutex); }

OnInterrupt::OnInterrupt(std::function<void()> undo) {
  const auto held = hold_interrupts();
  entry_ = pending().undos.insert(pending().undos.begin(), std::move(undo));
}

OnInterrupt::~OnInterrupt() {
  const auto held = hold_interrupts();
  pending().undos.erase(entry_);
}

}  // namespace wideload
