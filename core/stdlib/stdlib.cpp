#include "stdlib/stdlib.h"

#include "embedded.h"

namespace wowlua::stdlib {

EmbeddedFolder standard_files();

std::optional<std::string_view> standard_module(std::string_view name) {
  return embedded_text(standard_files(), name);
}

std::vector<std::string> public_standard_modules() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : standard_files()) {
    if (!file.name.starts_with("internal/")) names.emplace_back(file.name);
  }
  return names;
}

}  // namespace wowlua::stdlib
