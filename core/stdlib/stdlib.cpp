#include "stdlib/stdlib.h"

namespace wowlua {
namespace {

struct StandardSource {
  std::string_view name;
  std::string_view text;
};

constexpr StandardSource kSources[] = {
#include "standard_sources.inc"
};

}  // namespace

std::optional<std::string_view> standard_module(std::string_view name) {
  for (const StandardSource& source : kSources) {
    if (source.name == name) return source.text;
  }
  return std::nullopt;
}

std::vector<std::string> public_standard_modules() {
  std::vector<std::string> names;
  for (const StandardSource& source : kSources) {
    if (!source.name.starts_with("internal/")) names.emplace_back(source.name);
  }
  return names;
}

}  // namespace wowlua
