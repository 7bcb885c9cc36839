// One value in each of a warp's 32 lanes.
#pragma once

#include <cstdint>

#include "ir/operation.h"

namespace wideload::analysis {

using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

inline bool has_lane(LaneMask mask, int lane) { return (mask >> lane & 1) != 0; }
inline int first_lane(LaneMask mask) { return std::countr_zero(mask); }

/// Small enough to copy. Most values are the same in all lanes or are predicates, and those take one word;
/// the others point to 32 words that belong to the Warps.
class Lanes {
 public:
  Lanes() = default;  ///< Unknown in every lane.
  static Lanes all(u64 value) { return {Form::same, all_lanes, value}; }
  static Lanes each(const u64* values, LaneMask known) {
    return {Form::words, known, std::bit_cast<u64>(values)};
  }
  static Lanes truths(LaneMask true_lanes, LaneMask known) {
    const bool agree = known == all_lanes && (true_lanes == 0 || true_lanes == all_lanes);
    return agree ? all(true_lanes & 1) : Lanes(Form::bits, known, true_lanes);
  }

  u64 operator[](int lane) const {
    return form_ == Form::words ? words()[lane] : form_ == Form::bits ? word_ >> lane & 1 : word_;
  }
  LaneMask known() const { return known_; }
  bool is_uniform() const { return form_ == Form::same && known_ != 0; }

  /// The lanes in which it is known to be true, or false.
  LaneMask where(bool truth) const {
    LaneMask nonzero = form_ == Form::bits                 ? static_cast<LaneMask>(word_)
                       : form_ == Form::same && word_ != 0 ? all_lanes
                                                           : 0;
    for (int lane = 0; form_ == Form::words && lane < warp_size; ++lane)
      nonzero |= LaneMask{words()[lane] != 0} << lane;
    return (truth ? nonzero : ~nonzero) & known_;
  }

 private:
  enum class Form : std::uint8_t { same, bits, words };
  Lanes(Form form, LaneMask known, u64 word) : form_(form), known_(known), word_(word) {}
  const u64* words() const { return std::bit_cast<const u64*>(word_); }

  Form form_ = Form::same;
  LaneMask known_ = 0;
  u64 word_ = 0;  // The value, a bit for each lane, or the address of the words.
};

}  // namespace wideload::analysis
