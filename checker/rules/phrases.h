// Wording that several rules share.
#pragma once

#include <string>
#include <vector>

#include "model/facts.h"

namespace wideload::rules {

/// "16-byte store", "ldmatrix"
std::string noun_for(const analysis::AccessFacts& access);

/// "16-byte store to c"
std::string noun_with_object(const analysis::AccessFacts& access);

/// The same, with the width that ptxas gave it, which is what a warp's pattern is in.
std::string noun_as_compiled(analysis::AccessFacts access);

/// "with pitch = 1025, thread 0 of block 1"
std::string witness_subject(const analysis::Witness& witness);

/// "with pitch = 1025, thread 0 of block 1 writes at m + 4100 bytes,"
std::string witness_clause(const analysis::AccessFacts& access, const analysis::Witness& witness);

/// "with pitch = 1025, thread 0 of block 1 writes at m + 4100 bytes, 4 past a multiple of 16"
std::string witness_sentence(const analysis::AccessFacts& access);

/// "line 40", with the file's name if it is not that of `from`.
std::string line_of(const analysis::KernelFacts& kernel, const analysis::Site& site,
                    const analysis::Site& from);

/// "A % 16 == 0 and K % 4 == 0"
std::string conjunction(const std::vector<analysis::Requirement>& requirements);

/// "neighbouring lanes are 128 bytes apart, with blocks of 32 x 8"
std::string lane_spacing(const analysis::Pattern& pattern);

/// The cost of wasting so many transactions each time that an access runs.
double cost_of(const analysis::AccessFacts& access, int transactions);

/// What the library offers for this access at any alignment.
std::string any_alignment_fix(const analysis::AccessFacts& access);

}  // namespace wideload::rules
