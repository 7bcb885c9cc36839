// The parts of one line of a dump, once its places have been taken out.
#pragma once

#include <optional>

#include "host/gimple/code.h"

namespace wideload::host {

Type parse_type(std::string_view text);

Operand parse_operand(std::string_view text);

/// `a`, `-a`, `(int) a`, `a + b` or `MIN_EXPR <a, b>`, as the statement's operation and operands.
void parse_expression(std::string_view text, Statement& statement);

/// Also a call, with or without a result. Nothing for one that has no effect on values.
std::optional<Statement> parse_assignment(std::string_view text);

/// `x_3 = PHI <0(2), x_7(5)>`, with the dump's own numbers for the blocks.
Statement parse_phi(std::string_view text);

}  // namespace wideload::host
