// The words for a memory access that PTX, SASS and the reports share.
#pragma once

#include <array>
#include <string_view>

namespace wideload {

enum class Space { generic, global, shared, constant, local, parameter, texture, tensor };

enum class Direction { load, store };

enum class AccessKind {
  plain,
  atomic,
  async_copy,  ///< cp.async
  matrix,      ///< ldmatrix, stmatrix
  fragment,    ///< wmma.load, wmma.store
  barrier,     ///< mbarrier
  bulk_copy,   ///< cp.async.bulk
  tensor_copy,
  texture,
  bulk_size,          ///< No address, but the number of bytes in a bulk copy, which must be a multiple too.
  tensor_map,         ///< The descriptor itself.
  cache_hint,         ///< prefetch, discard, applypriority, createpolicy
  tensor_memory,      ///< tcgen05
  matrix_descriptor,  ///< Shared memory that wgmma or tcgen05 reaches through a descriptor.
  unknown,            ///< An instruction, or a form of one, from a newer PTX.
};

inline std::string_view name_of(Space space) {
  constexpr std::array names{"generic", "global",    "shared",  "constant",
                             "local",   "parameter", "texture", "tensor"};
  return names[static_cast<int>(space)];
}

inline std::string_view name_of(Direction direction) {
  return direction == Direction::load ? "load" : "store";
}

inline std::string_view name_of(AccessKind kind) {
  constexpr std::array names{"plain",         "atomic",
                             "async-copy",    "matrix",
                             "fragment",      "barrier",
                             "bulk-copy",     "tensor-copy",
                             "texture",       "bulk-size",
                             "tensor-map",    "cache-hint",
                             "tensor-memory", "matrix-descriptor",
                             "unknown"};
  return names[static_cast<int>(kind)];
}

}  // namespace wideload
