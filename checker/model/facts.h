// Everything that the analysis found out about a kernel. Rules read this and nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/open_question.h"
#include "model/requirement.h"
#include "model/signature.h"
#include "model/target.h"
#include "support/location.h"
#include "support/memory.h"

namespace wideload::analysis {

struct Program;

/// An instruction's place. KernelFacts::locate makes a source line of it.
struct Site {
  int source = -1;
  int ptx_line = 0;
};

/// A thread for which something goes wrong.
struct Witness {
  std::string thread;                    ///< "thread (1, 0) of block 1, in iteration 2"
  std::string inputs;                    ///< "pitch = 1025", or empty where they do not matter.
  std::optional<std::int64_t> offset{};  ///< From the start of the object.
  int excess = 0;                        ///< Bytes past a multiple of the alignment.
};

struct Alignment {
  enum class Verdict {
    not_judged,
    aligned,     ///< Wherever `needs` is met.
    unproven,    ///< It also takes `conditions`, and the witness shows that they can fail.
    misaligned,  ///< No input helps, short of passing a pointer that is itself off.
  };
  /// What stands between a misaligned witness and a certain fault.
  enum class Doubt { none, pointer, block_shape, data };

  Verdict verdict = Verdict::not_judged;
  Doubt doubt = Doubt::none;
  Reason reason = Reason::not_followed;   ///< Why it is not judged, if it is not.
  std::vector<Requirement> needs{};       ///< Of pointers and the block's size.
  std::vector<Requirement> conditions{};  ///< On other run-time values. Empty if none can be stated.
  Witness witness{};
  std::string because{};              ///< Why a misaligned access cannot be helped.
  std::optional<Site> guard{};        ///< An alignment test that it runs under.
  std::optional<Site> size_test{};    ///< A test of sizes alone that chooses between it and a fallback.
  std::optional<Site> ragged_arm{};   ///< An access that runs only for sizes which break a condition.
  std::optional<Site> peel{};         ///< Where the pointer's own low bits go into the offset.
  std::optional<Site> conflicting{};  ///< An access that needs the same pointer aligned.
  bool object_is_underaligned = false;
  bool is_expected = false;  ///< The kernel shows that it expects the input that is off.
};

/// A vector access whose bound is right only for whole vectors. It lets the last one overrun, or drops it.
struct Tail {
  int access = 0;
  Requirement need{};
  Site guard{};
  Witness witness{};
  int elements = 0;
  int elements_astray = 0;  ///< Past the bound, or left alone.
  bool contradicts_assumption = false;
  Value is_astray =
      no_value;  ///< For an overrun: holds in a thread that has only a part of its vector below.
};

/// An access to an array whose size is known.
struct Bounds {
  enum class Verdict {
    no_question,  ///< The size is not known.
    not_judged,
    inside,   ///< Wherever `needs` is met.
    outside,  ///< An Overrun shows it. It is inside wherever `needs` is met, if there are any.
  };
  Verdict verdict = Verdict::no_question;
  Reason reason = Reason::not_bounded;
  std::vector<Requirement> needs{};
};

struct Overrun {
  /// What gets the witness past the array.
  enum class Cause {
    free_input,     ///< A parameter or data of which the kernel says nothing.
    large_block,    ///< A thread that only its launch bounds speak of.
    tested_input,   ///< One that it tests, against too high a limit.
    signed_index,   ///< A negative value, where the array has an element for each value of the index.
    tested_thread,  ///< A thread that its own test or mask lets through.
    stepped_block,  ///< A thread of a block as large as its steps.
    later_block,    ///< Any block but the first.
    launch_bounds,  ///< The same, where the array is sized for them.
    assumption,
    nothing,  ///< Every launch that gets there.
  };
  int access = 0;
  Cause cause = Cause::free_input;
  std::int64_t array_bytes = 0;
  int block_threads = 0;  ///< Of the witness.
  Witness witness{};
};

/// An index or a bound that is held in 32 bits, and needs more.
struct Overflow {
  enum class Cause {
    cut,         ///< It is cut from 64 bits.
    wide_bound,  ///< It counts the whole grid, up to a 64-bit size.
    assumption,
  };
  int access = 0;
  bool is_bound = false;
  Cause cause = Cause::cut;
  std::vector<Expression> wide_inputs{};  ///< That go into it, or bound it.
  std::int64_t value = 0;                 ///< That the witness gives it, in whole numbers.
  Witness witness{};
  std::optional<Site> made_at{};
};

/// What one warp does, in the width that SASS has.
struct Pattern {
  std::array<std::int64_t, 32> addresses{};  ///< From the start of an aligned object.
  std::uint32_t lanes = 0;
  int bytes = 0;
  bool is_plain_load = false;
  int sectors = 0, sectors_needed = 0;          ///< Global memory.
  int ways = 0, passes = 0, passes_needed = 0;  ///< Shared memory.
  bool varies = false;             ///< With the iteration of a loop; this is then the worst of the first few.
  std::int64_t stride = 0;         ///< Between neighbouring lanes, where most agree.
  int record_bytes_used = 0;       ///< Of each stride, by this access and its neighbours.
  bool stride_may_be_one = false;  ///< It is a parameter, and nothing shows that it is a row's pitch.
  bool shape_is_guessed = false;   ///< The block has several axes, and nothing tells their lengths.
  bool is_fallback = false;        ///< Only sizes with a remainder, or pointers that are off, get there.
  std::string conditions{};        ///< "blocks of 32 x 8, cols = 1024"
};

struct AccessFacts {
  Site site;
  AccessKind kind = AccessKind::plain;
  Direction direction = Direction::load;
  Space space = Space::generic;  ///< That the instruction names.
  std::string opcode;
  int bytes = 0, alignment_needed = 1;
  int used_bytes = 0;
  int loop_depth = 0;
  int sass_bytes = 0, sass_count = 0;  ///< The widest that came of it, and how many.
  int sass_alignment = 1;              ///< What the strictest of those needs.
  bool is_next_row = false;

  std::string object;                   ///< The name of what it points into, if there is one.
  Space object_space = Space::generic;  ///< Generic if it is not known.
  bool is_in_wrong_space = false;
  bool is_local_in_sass = false;
  bool address_is_generic = true;
  bool address_is_truncated = false;
  bool has_run_time_index = false;
  bool in_math_library = false;
  bool in_template_library = false;  ///< CUB, Thrust or Wideload chose its width and layout.

  Alignment alignment;
  Bounds bounds;
  std::optional<Pattern> pattern;
  std::optional<Reason> pattern_unknown;  ///< Why there is none, if one was looked for.

  /// The instruction's space or, where that is generic, the object's.
  Space known_space() const { return space == Space::generic ? object_space : space; }
};

/// Accesses of one thread that lie in one aligned vector.
struct Neighbours {
  enum class Obstacle {
    alignment_unknown,
    type_underaligned,
    store_between,
    conditional,
    partly_used,
    compiler_split
  };
  int first = 0;  ///< Index of an access.
  std::vector<int> widths;
  int bytes = 0;
  Obstacle obstacle = Obstacle::alignment_unknown;
  std::string type{};  ///< Of the pointer, with the alignment that it promises.
  int type_alignment = 0;
};

/// An operand that holds the other sort of number than its instruction takes.
struct MixedOperand {
  Site site;
  std::string opcode;
  int position = 0;
  bool is_integer = false;
  std::string value;  ///< In the names of the source, if it can be said.
  std::optional<Site> made_at;
};

/// What inline PTX reads, and nothing has set.
struct UndefinedOperand {
  enum class Cause { read_before_written, never_set, unset_guard, unset_carry };
  Site site;
  std::string opcode;
  Cause cause = Cause::never_set;
  int position = 0;  ///< Among the instruction's operands.
};

struct Spills {
  Site first;
  int stores = 0, loads = 0;
};

struct OpenQuestion {
  Question question;
  Reason reason;
  Site site;
  int access = -1;  ///< An index into KernelFacts::accesses, unless it is about a call or the whole kernel.
};

/// A launch that does not ensure what an access needs.
struct Breach {
  enum class Topic { alignment, overrun_tail, dropped_tail, bounds, index_width };
  /// From `admitted` on, there is a witness, and the launcher shows that it expects its inputs.
  enum class Cause {
    passed_on,      ///< It is up to the launcher's callers.
    made_up_for,    ///< Another launch does what this one leaves.
    carved,         ///< The launcher computes the pointer from a product of sizes, which may well be round.
    divided,        ///< The launcher counts whole vectors, and nothing sees to the remainder.
    sliced,         ///< A test of sizes alone chooses this path, and a caller's pointer may be off.
    partly_tested,  ///< The launcher tests other remainders, and has no path for those that fail.
    admitted,       ///< A limit of the launcher's own is too high.
    computed_pointer,
    ragged_launch,       ///< Another launch runs only for sizes that break it.
    missed_by_the_test,  ///< That chooses between this path and a narrower one.
    certain,
  };
  enum class Array { declared, dynamic_shared, allocation };

  Topic topic = Topic::alignment;
  Cause cause = Cause::passed_on;
  int access = 0;
  SourceLine launch{};
  std::string launcher{};
  std::optional<Requirement> missing{};  ///< None for a size that only the launch tells.
  std::vector<Requirement> in_launchers_names{};
  SourceLine test{};
  std::vector<std::string> tested{};
  Witness witness{};        ///< Its inputs are the launcher's.
  std::int64_t passed = 0;  ///< The quantity that the witness gives, from `base` if it is a pointer.
  std::string base{};
  Array array = Array::declared;
  std::int64_t array_bytes = 0;
};

struct AtLaunches {
  /// Which of the kernel's launches were followed.
  enum class Scope { none, some, all_of_the_unit, all };
  Scope scope = Scope::none;
  std::vector<Breach> breaches;
  std::set<std::pair<Breach::Topic, int>> met;  ///< By every launch that was followed, for each access.
  std::vector<Requirement> kept;                ///< The same, by requirement.
  std::map<std::string, std::vector<Requirement>> passed_on;  ///< To each launcher's callers, in its names.
};

struct KernelFacts {
  std::string name, symbol, arch;
  Site site;
  std::vector<Parameter> parameters;
  std::vector<std::string> assumable;  ///< The names that --assume can use.
  std::vector<AccessFacts> accesses;
  std::vector<Tail> overrun_tails, dropped_tails;
  std::vector<Overrun> overruns;
  std::vector<Overflow> overflows;
  std::vector<Requirement> index_limits;
  std::vector<Neighbours> neighbours;
  std::vector<MixedOperand> mixed_operands;
  std::vector<UndefinedOperand> undefined_operands;
  std::optional<Spills> spills;
  std::vector<OpenQuestion> open_questions;
  AtLaunches launches;
  Target target;
  bool is_debug = false;
  bool has_ptx = true;   ///< Without it there are no accesses, and `spills` is all use of local memory.
  bool has_sass = true;  ///< Without it no access has a width in SASS, or a pattern.

  const LineTable* lines = nullptr;  ///< The unit's, so these facts must not outlive it.
  const Program* program = nullptr;  ///< For printing. It lasts as long as the call that hands these over.
  std::string input;

  Location locate(const Site& at) const { return wideload::locate(*lines, input, at.source, at.ptx_line); }
};

}  // namespace wideload::analysis
