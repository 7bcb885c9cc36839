#include <gmock/gmock.h>

#include "model/signature.h"
#include "project/flags.h"
#include "support/demangle.h"
#include "support/error.h"

namespace wideload::project {
namespace {

using testing::ElementsAre;

BuildFlags sorted(std::string_view command) {
  return sort_flags(split_words(command), [](const std::string& word) { return word == "k.cu"; });
}

TEST(Flags, SplitsAsAShellWouldAndExpandsNothing) {
  EXPECT_THAT(split_words(R"(a\ b -I"c d"/e 'f\g' "h\"\i" "" $HOME)"),
              ElementsAre("a b", "-Ic d/e", "f\\g", "h\"\\i", "", "$HOME"));
  EXPECT_THROW(split_words("nvcc 'k.cu"), Error);
}

TEST(Flags, DropsWhateverWritesAFile) {
  EXPECT_THAT(
      sorted("-O3 -MD -MT k.o -MF k.d --keep --keep-dir=x -Xcompiler=-MMD -x cu -c k.cu -o k.o -DA").kept,
      ElementsAre("-O3", "-DA"));
  EXPECT_THAT(sorted("-Werror all-warnings -Xptxas -c -Werror k.cu -Xcompiler -Werror -dc").kept,
              ElementsAre("-Xptxas", "-c", "-Xcompiler", "-Werror", "-rdc=true"));
}

TEST(Flags, TellsWhichArchitecturesShipPtx) {
  const BuildFlags flags =
      sorted("-gencode arch=compute_80,code=[compute_80,sm_80] --generate-code=arch=compute_90a,code=sm_90a");
  EXPECT_THAT(flags.archs_with_ptx, ElementsAre("sm_80"));
  EXPECT_THAT(flags.archs, testing::Contains("sm_90a"));
}

TEST(StableName, LeavesOutWhatChangesFromBuildToBuild) {
  EXPECT_EQ(analysis::stable_name("__nv_static_25__0a1b2c3d_4_k_cu_4e5f6a7b__Z1kPf"), "k(float*)");
  EXPECT_EQ(demangle("_Z1kIN17_INTERNAL_1a_k_cu1SEN12MY_INTERNAL_1TEEvv"), "void k<S, MY_INTERNAL_::T>()");
  const std::string long_name(2000, 'k');
  EXPECT_EQ(demangle("_Z2000" + long_name + "Pf"), long_name + "(float*)");
  EXPECT_EQ(analysis::stable_name("_ZN3cub17CUB_300001_SM_9001kEv"), "cub::k()");
  EXPECT_EQ(analysis::family_of("void a::(anonymous namespace)::k<b<4> >(float*)"), "a::k");
}

}  // namespace
}  // namespace wideload::project
