// Prints the processor seconds that the checker's own work takes on a PTX file: parsing, analysis and rules.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "ptx/parser.h"
#include "rules/analyse.h"
#include "rules/verdict.h"

int main(int argc, char** argv) try {
  using namespace wideload;
  if (argc != 2) throw std::invalid_argument("usage: analysis_time FILE.ptx");
  input::Unit unit = input::load_unit({.path = argv[1], .kind = input::Origin::Kind::ptx}, {});
  // Each repeat has a process of its own, so that it finds its memory as cold as the command does.
  for (int repeat = 0; repeat < 5; ++repeat) {
    if (fork() == 0) {
      const std::clock_t start = std::clock();
      const ptx::Module earlier = std::exchange(unit.ptx, ptx::parse(*unit.ptx.text));
      rules::Verdict verdict;
      analysis::analyse_unit(unit, {}, [&](const analysis::KernelFacts& kernel) { verdict.add(kernel); });
      fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
      return 0;
    }
    int status = 0;
    if (wait(&status) < 0 || status != 0) throw std::runtime_error("the analysis failed");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
