// The text of docs/rules.md, which the build puts into the program.
#pragma once

#include <string>
#include <string_view>

namespace wideload::report {

/// Each rule's name and first paragraph.
std::string rule_list();

/// A rule's section. Throws an Error that lists the rules if there is none of that name.
std::string rule_section(std::string_view name);

/// The first line of a rule's section.
std::string_view rule_summary(std::string_view name);

/// The sentences that open a rule's section, on one line.
std::string rule_description(std::string_view name);

}  // namespace wideload::report
