#include "input/cubin.h"

#include <algorithm>

#include "input/elf.h"
#include "support/error.h"

namespace wideload::input {

Cubin read_cubin(std::string_view bytes) {
  if (!is_elf(bytes)) throw Error("is not a cubin: it has no ELF header");
  if (!is_cubin(bytes)) throw Error("is not a cubin: it is an ELF file for another processor");
  constexpr std::string_view shared_prefix = ".nv.shared.", parameters_prefix = ".nv.constant0.";
  Cubin cubin;
  int modules = 0;
  for (const auto& [name, content, size] : sections_of(bytes)) {
    if (name.starts_with(".nv_debug_ptx_txt")) {
      ++modules;
      cubin.ptx = content;
    } else if (name.starts_with(parameters_prefix)) {
      cubin.kernels.emplace_back(name.substr(parameters_prefix.size()));
    } else if (name.starts_with(shared_prefix)) {
      cubin.shared_bytes.emplace(name.substr(shared_prefix.size()), size);
    }
  }
  if (modules > 1) cubin.ptx.clear();
  std::ranges::replace(cubin.ptx, '\0', '\n');
  return cubin;
}

}  // namespace wideload::input
