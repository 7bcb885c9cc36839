// What the user says about how kernels are launched.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/signature.h"
#include "ptx/module.h"

namespace wideload::analysis {

/// `name % modulus == value` or, with a modulus of zero, `name == value`.
struct Assumption {
  std::string name;
  std::int64_t modulus = 0;
  std::int64_t value = 0;

  std::string text() const;
};

struct Launch {
  std::optional<ptx::Dimensions> block;
  std::vector<Assumption> assumptions;
};

/// From the values of --block (empty if not given) and --assume. Throws an Error that quotes a bad one.
Launch parse_launch(std::string_view block, const std::vector<std::string>& assumptions);

/// With `m.pitch` for `m.byte12`, where the fields have names.
Launch with_field_names(Launch launch, const std::vector<Parameter>& parameters);

}  // namespace wideload::analysis
