// The tokens of preprocessed C++.
#pragma once

#include <string_view>
#include <vector>

namespace wideload::input {

/// Views into the text. Line markers and pragmas are no tokens.
using Tokens = std::vector<std::string_view>;

Tokens tokens_of(std::string_view source);

/// An identifier or a keyword.
bool is_name(std::string_view token);

/// The index after the bracket that closes the one at `opening`: round, square or curly.
std::size_t past_group(const Tokens& tokens, std::size_t opening);

/// The same for the `<` of a template. Where that is a comparison instead, the index of the next `;`.
std::size_t past_arguments(const Tokens& tokens, std::size_t opening);

}  // namespace wideload::input
