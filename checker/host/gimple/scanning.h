// Takes the text of a dump apart. What a `take` returns has been removed from the front of `text`.
#pragma once

#include <string_view>
#include <vector>

namespace wideload::host {

/// Returns whether `text` starts so.
bool take(std::string_view& text, std::string_view prefix);

/// All up to `closer`, whose opening bracket has been taken.
std::string_view take_bracketed(std::string_view& text, std::string_view closer);

/// That of a variable, a temporary, a field or a function.
std::string_view take_name(std::string_view& text);

bool is_all_digits(std::string_view text);

/// -1 if there is none.
int leading_number(std::string_view text);

// These two pass over what stands in parentheses and square brackets.
std::size_t find_outside(std::string_view text, std::string_view wanted);
std::vector<std::string_view> split_outside(std::string_view text, std::string_view separator);

/// The parenthesis that opens the last one in `text`.
std::size_t last_group(std::string_view text);

}  // namespace wideload::host
