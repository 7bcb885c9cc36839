#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wideload::analysis {

/// `quantity % modulus == remainder`, in the names of the source.
struct Requirement {
  std::string quantity;
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;
  std::string weaker_type{};           ///< For a pointer whose declared type promises less.
  std::vector<std::string> factors{};  ///< If the quantity is a product.
  bool follows_from_type = false;      ///< As that a `float4*` is a multiple of 16.

  std::string text() const;
  bool implies(const Requirement& other) const;
  bool operator==(const Requirement&) const = default;
};

/// Adds a requirement, so that none in `all` follows from another.
void require(std::vector<Requirement>& all, const Requirement& added);

}  // namespace wideload::analysis
