// What a kernel without a declared block shows of the threads that it expects.
#pragma once

#include <map>
#include <optional>

#include "analysis/context.h"
#include "analysis/families.h"

namespace wideload::analysis {

class ExpectedThreads {
 public:
  ExpectedThreads(Context& context, const Families& families) : context_(context), families_(families) {}

  /// The least constant that is stepped by beside threadIdx.x: 256 for `x[blockIdx.x * 256 + threadIdx.x]`,
  /// or for `i += 256`. A smaller block would leave gaps. Nothing if the kernel reads blockDim.
  std::optional<int> by_steps();

  /// Whether an access, or the copies that unrolling made of it, take such a step themselves.
  bool takes_the_step(int access);

  /// The tests over an access such as `threadIdx.x < 64`. That on entry to `for (i = threadIdx.x; i < 1000;
  /// i += 256)` says nothing of the block, and is told by the others that its line makes.
  std::vector<Value> lone_tests(const Access& access);

  /// The bytes between neighbouring threads, if the address is linear in threadIdx.x. Otherwise zero.
  i64 stride_of(const Access& access);

 private:
  i64 least_step(const Families::Family& family);

  Context& context_;
  const Families& families_;
  std::optional<i64> least_step_;
  std::optional<std::map<std::vector<SourceLine>, int>> tests_on_line_;
};

}  // namespace wideload::analysis
