#include "project/binary.h"

#include <algorithm>
#include <map>
#include <set>

#include "input/elf.h"
#include "project/targets.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace wideload::project {
namespace {

using input::Fatbin;
using input::generation_of;

// The device code of one translation unit.
struct Part {
  std::string member;  ///< Of an archive; empty for any other file.
  std::string_view packed;
  std::shared_ptr<const Fatbin> fatbin{};
};
using Parts = std::vector<Part>;

// What shows that a file without a fatbin should have had one.
void refuse_hidden_device_code(std::string_view bytes) {
  if (input::is_cubin(bytes)) throw Error("is a cubin, which is only read as a file of its own");
  bool is_intermediate = bytes.starts_with("BC\xC0\xDE");  // LLVM's bitcode.
  for (const input::Section& section :
       input::is_elf(bytes) ? input::sections_of(bytes) : std::vector<input::Section>{}) {
    if ((section.name == ".nv_fatbin" || section.name == "__nv_relfatbin") && !section.content.empty())
      throw Error("has damaged device code");
    is_intermediate |= section.name.starts_with(".gnu.lto_");
  }
  if (is_intermediate && contains(bytes, "__cudaRegister"))
    throw Error(
        "was built with the host's -flto, which hides its device code; give the linked file or use -p");
}

Parts find_parts(const std::string& path, std::string_view bytes, Plan& plan) {
  Parts parts;
  for (const auto& [name, content] :
       input::is_archive(bytes) ? input::members_of(bytes) : std::vector<input::Member>{{"", bytes}}) {
    try {
      const std::vector<std::string_view> packed = input::find_fatbins(content);
      for (const std::string_view fatbin : packed) parts.push_back({name, fatbin});
      if (packed.empty()) refuse_hidden_device_code(content);
      if (input::is_elf(content)) input::sections_of(content);  // A cut may have fallen between two fatbins.
    } catch (const Error& error) {
      plan.errors.push_back({input::name_of_member(path, name), error.what()});
    }
  }
  return parts;
}

void unpack(const std::string& path, Parts& parts, const Request& request, Plan& plan) {
  std::vector<std::string> errors(parts.size());
  in_parallel(parts.size(), request.jobs, [&](std::size_t index) {
    try {
      auto fatbin = std::make_shared<const Fatbin>(parts[index].packed, compiler_of(request));
      if (fatbin->holds_only_intermediate_code())
        throw Error("holds neither PTX nor SASS; with -dlto, use -p");
      if (!fatbin->ptx_archs().empty() || !fatbin->cubin_archs().empty())
        parts[index].fatbin = std::move(fatbin);
    } catch (const std::exception& error) {
      errors[index] = error.what();
    }
  });
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (!errors[index].empty())
      plan.errors.push_back({input::name_of_member(path, parts[index].member), errors[index]});
  }
  std::erase_if(parts, [](const Part& part) { return part.fatbin == nullptr; });
}

std::vector<std::string> archs_of(const Parts& parts) {
  std::set<std::string, decltype(&is_older)> all(is_older);
  for (const Part& part : parts) {
    all.insert(part.fatbin->ptx_archs().begin(), part.fatbin->ptx_archs().end());
    all.insert(part.fatbin->cubin_archs().begin(), part.fatbin->cubin_archs().end());
  }
  return {all.begin(), all.end()};
}

// The one that most units have PTX for, then the one that most have SASS for, then the newest.
std::string best_arch(const Parts& parts) {
  std::string best;
  std::pair<int, int> most;
  for (const std::string& arch : archs_of(parts)) {
    std::pair<int, int> count;
    for (const Part& part : parts) {
      count.first += static_cast<int>(part.fatbin->ptx_archs().count(arch));
      count.second += static_cast<int>(!part.fatbin->cubin_for(arch).empty());
    }
    if (count >= most) std::tie(best, most) = std::pair(arch, count);
  }
  return best;
}

// As the driver does: the newest and most specific PTX that the card can run. That of sm_90a runs on no
// other card, and that of sm_100f on the later ones of its family.
std::string ptx_for(const Fatbin& fatbin, const std::string& arch) {
  if (!is_digit(arch.back()) && fatbin.ptx_archs().contains(arch)) return arch;
  const int card = generation_of(arch);
  std::string best;
  for (const std::string& own : fatbin.ptx_archs()) {
    const int written_for = generation_of(own);
    const bool runs_on_later = is_digit(own.back()) || (own.back() == 'f' && written_for / 10 == card / 10);
    if ((written_for == card || (runs_on_later && written_for < card)) && is_older(best, own)) best = own;
  }
  return best;
}

class Chooser {
 public:
  Chooser(const std::string& path, bool has_relocatable_code, const Request& request, Plan& plan)
      : path_(path), has_relocatable_code_(has_relocatable_code), request_(request), plan_(plan) {}

  void add_usual(const Parts& parts) {
    const std::string usual = best_arch(parts);
    for (const Part& part : parts) {
      const std::set<std::string>& ptx = part.fatbin->ptx_archs();
      if (ptx.empty() || ptx.contains(usual)) add(part, usual);
    }
    const std::vector<std::string> held = archs_of(parts);
    const std::string choice = "reading " + usual + add_rest(parts);
    plan_.remarks.push_back(
        {path_, held.size() == 1 ? choice : choice + "; --arch chooses among " + listed(held)});
  }

  void add_requested(const Parts& parts) {
    for (const std::string& arch : request_.archs) {
      bool is_held = false;
      for (const Part& part : parts) {
        for (const std::string& own : arch == every_arch ? archs_of({part}) : std::vector{arch})
          is_held |= add(part, own);
      }
      if (!is_held)
        plan_.errors.push_back(
            {path_, fmt::format("holds code for {}, not for {}", listed(archs_of(parts)), arch)});
    }
    if (added_.empty()) return;
    if (const std::string rest = add_rest(parts); !rest.empty())
      plan_.remarks.push_back({path_, "reading " + listed(request_.archs) + rest});
  }

 private:
  // No unit is left out for lack of an architecture. Returns the end of a sentence that says so.
  std::string add_rest(const Parts& parts) {
    const auto others = std::ranges::count_if(parts, [&](const Part& part) {
      return !added_.contains(part.fatbin.get()) && add(part, best_arch({part}));
    });
    return others == 0 ? "" : fmt::format(", and another for {} without it", counted(others, "unit"));
  }

  bool add(const Part& part, std::string arch) {
    const Fatbin& fatbin = *part.fatbin;
    const std::string ptx = ptx_for(fatbin, arch);
    if (ptx.empty() && fatbin.cubin_for(arch).empty()) return false;
    if (generation_of(ptx) == generation_of(arch)) arch = ptx;
    if (!added_[&fatbin].insert(arch).second) return true;
    plan_.units.push_back(
        {.path = path_,
         .kind = input::Origin::Kind::fatbin,
         .options = {.arch = arch, .flags = given_flags(request_).kept, .compiler = compiler_of(request_)},
         .member = part.member,
         .fatbin = part.fatbin,
         .ptx_arch = ptx,
         .ptx_bytes = ptx.empty() ? 0 : std::filesystem::file_size(fatbin.ptx_file(ptx)),
         .was_found = true,
         .may_be_linked = has_relocatable_code_ && ptx.empty()});
    return true;
  }

  const std::string& path_;
  bool has_relocatable_code_;
  const Request& request_;
  Plan& plan_;
  std::map<const Fatbin*, std::set<std::string>> added_;
};

}  // namespace

void add_binary(const std::string& path, std::string_view bytes, bool may_be_host, const Request& request,
                Plan& plan) {
  const std::size_t errors_before = plan.errors.size();
  Parts parts = find_parts(path, bytes, plan);
  unpack(path, parts, request, plan);
  if (parts.empty()) {
    if (may_be_host || plan.errors.size() > errors_before) return;
    throw Error("holds no device code");
  }
  Chooser chooser(path, contains(bytes, "__nv_relfatbin"), request, plan);
  if (request.archs.empty()) {
    chooser.add_usual(parts);
  } else {
    chooser.add_requested(parts);
  }
}

}  // namespace wideload::project
