#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"

namespace wideload {

namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// What a killed compiler leaves behind then goes with `scratch`.
std::vector<std::string> environment_in(const TemporaryDirectory& scratch) {
  std::vector<std::string> variables{"TMPDIR=" + scratch.path().string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  return variables;
}

// `held` kept an interrupt from falling between the child's start and here.
int wait_for(pid_t child, std::unique_lock<std::recursive_mutex> held) {
  const OnInterrupt stop([child] { kill(-child, SIGKILL); });
  held.unlock();
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw Error("lost track of a tool that was running");
  return status;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, const std::string& directory) {
  // Files rather than pipes: nothing can fill up and block the child.
  const TemporaryDirectory scratch;
  const std::string out = scratch / "out";
  const std::string err = scratch / "err";
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&streams, directory.c_str());
  posix_spawnattr_t own_group;
  posix_spawnattr_init(&own_group);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&own_group, &none);
  posix_spawnattr_setflags(&own_group, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const std::vector<std::string> environment = environment_in(scratch);
  pid_t child = 0;
  auto held = hold_interrupts();
  const int failure = posix_spawnp(&child, command[0].c_str(), &streams, &own_group,
                                   null_terminated(command).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&own_group);
  posix_spawn_file_actions_destroy(&streams);
  if (failure != 0) {
    throw Error("cannot run {}{}: {}", command[0], directory.empty() ? "" : " in " + directory,
                std::generic_category().message(failure));
  }

  const int status = wait_for(child, std::move(held));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

}  // namespace wideload
