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

TEST(Flags, KeepsTheRestOfAListThatWritesAFile) {
  EXPECT_THAT(
      sorted("-Wp,-MMD,k.d,-DA -Xcompiler -DB,-MF,k.d -MFk.d '-Xcompiler=-MD -DC' -Xcompiler -Wp,-MD,k.d")
          .kept,
      ElementsAre("-DA", "-Xcompiler", "-DB", "-Xcompiler", "-DC"));
}

TEST(Flags, PairsEachArchitectureWithItsVirtualOne) {
  EXPECT_THAT(
      sorted("-gencode arch=compute_75,code=[compute_75,sm_80] --generate-code=arch=compute_90a,code=sm_90a")
          .targets,
      ElementsAre(Target{"sm_75", "sm_80", true}, Target{"sm_90a", "sm_90a", false}));
  EXPECT_THAT(sorted("-arch=sm_75 -arch compute_80 -code sm_86,sm_89").targets,
              ElementsAre(Target{"sm_80", "sm_86"}, Target{"sm_80", "sm_89"}));
  EXPECT_THAT(sorted("-gencode=arch=compute_100f,code=sm_100").targets,
              ElementsAre(Target{"sm_100f", "sm_100f"}));
}

TEST(Targets, ACardRunsTheMostSpecificCodeThatWasBuiltForIt) {
  const Targets built{
      {"sm_75", "sm_80"}, {"sm_90", "sm_90", true}, {"sm_90a", "sm_90a"}, {"sm_100", "sm_100"}};
  EXPECT_THAT(choose_targets(built, {}), ElementsAre(built[2]));
  EXPECT_THAT(choose_targets(built, {"sm_80", "sm_90", "sm_120"}),
              ElementsAre(built[0], built[2], Target{"sm_120", "sm_120"}));
  EXPECT_THAT(choose_targets(built, {"all"}), testing::SizeIs(4));
  EXPECT_THAT(choose_targets({}, {}), ElementsAre(Target{}));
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
