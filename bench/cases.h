// The list of benchmark cases. Each .cu file here adds its own, and main.cpp runs them.
#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

struct timing {
  std::string name;
  double seconds;
};

struct measurement {
  double work;  // Of one call; divided by seconds, it is in `unit`.
  std::string unit;
  timing baseline;
  std::vector<timing> contenders;  // Ours first.
};

struct benchmark_case {
  std::string name;
  std::function<measurement()> run;
  bool is_sweep;  // Sweeps run only when named.
};

inline std::vector<benchmark_case>& all_cases() {
  static std::vector<benchmark_case> cases;
  return cases;
}

inline void add_case(std::string name, std::function<measurement()> run) {
  all_cases().push_back({std::move(name), std::move(run), false});
}

inline void add_sweep_case(std::string name, std::function<measurement()> run) {
  all_cases().push_back({std::move(name), std::move(run), true});
}

// What the sweeps draw their shapes from.
inline unsigned sweep_seed() {
  const char* seed = std::getenv("WIDELOAD_SEED");
  return seed == nullptr ? 0 : static_cast<unsigned>(std::stoul(seed));
}

// At namespace scope, runs `add_cases` before main.
struct registration {
  explicit registration(void (*add_cases)()) noexcept { add_cases(); }
};

}  // namespace bench
