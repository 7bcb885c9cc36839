#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>
#include <string>

#include "report/style.h"

namespace wideload::cli {

Progress::Progress(std::size_t total)
    : total_(total), is_shown_(total > 0 && report::is_terminal(STDERR_FILENO)) {
  draw();
}

Progress::~Progress() { erase(); }

void Progress::erase() const {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::advance() {
  const std::scoped_lock lock(mutex_);
  ++done_;
  draw();
}

void Progress::draw() const {
  constexpr std::size_t width = 30;
  if (!is_shown_) return;
  std::string bar(width * done_ / total_, '#');
  bar.resize(width, '.');
  std::fprintf(stderr, "\r[%s] %zu/%zu units", bar.c_str(), done_, total_);
}

}  // namespace wideload::cli
