// Prints the facts of the kernels in a .cu or .ptx file. Given a part of their names, also their graphs.
#include "analysis/dump.h"

#include <fmt/core.h>

#include <stdexcept>

#include "rules/analyse.h"

int main(int argc, char** argv) try {
  using namespace wideload;
  if (argc < 2) throw std::invalid_argument("usage: checker_dump FILE [PART_OF_NAME [NVCC_FLAGS...]]");
  const std::string path = argv[1], wanted = argc > 2 ? argv[2] : "";
  input::Origin origin{path, path.ends_with(".ptx") ? input::Origin::Kind::ptx : input::Origin::Kind::source};
  if (origin.kind == input::Origin::Kind::source)
    origin.options.arch = origin.options.virtual_arch = input::default_arch;
  if (argc > 3) origin.options.flags.assign(argv + 3, argv + argc);
  analysis::analyse_unit(input::load_unit(origin, {}), {}, [&](const analysis::KernelFacts& kernel) {
    if (kernel.name.find(wanted) == std::string::npos) return;
    fmt::print("{}\n{}{}\n", kernel.name, wanted.empty() ? "" : analysis::print(*kernel.program),
               analysis::dump(kernel));
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
