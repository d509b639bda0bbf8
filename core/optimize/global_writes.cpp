#include "optimize/global_writes.h"

#include <algorithm>

#include "optimize/globals.h"
#include "optimize/stable_globals.h"

namespace wowlua::optimize {

namespace global_writes {

constexpr std::array<std::string_view, 4> kLibraries = {"string", "table", "math", "coroutine"};

void Writes::write_name(std::string_view name) {
  if (is_stable_global(name)) writes_.emplace(name);
}

void Writes::write(Builtin table, const Key& key) {
  const bool any = !key.exact && key.prefix.empty() && key.suffix.empty();
  if (table == Builtin::Globals) {
    if (key.exact) return write_name(key.prefix);
    if (any) writes_.emplace("*");
    for (const std::string_view name : stable_globals()) {
      if (key.may_be(name)) writes_.emplace(name);
    }
  } else if (is_library(table)) {
    for (size_t i = 0; i < kLibraries.size(); ++i) {
      if (table != Builtin::AnyLibrary && table != kSpecial[i].value) continue;
      const std::string path = std::string(kLibraries[i]) + '.';
      if (key.exact) {
        write_name(path + key.prefix);
      } else {
        writes_.insert(path + '*');
      }
    }
  }
}

Builtin read(Builtin table, const Key& key) {
  if (table != Builtin::Globals) return Builtin::Other;
  for (const Special& special : kSpecial) {
    if (!key.may_be(special.name)) continue;
    if (key.exact) return special.value;
    if (is_library(special.value)) return Builtin::AnyLibrary;
  }
  return Builtin::Other;
}

void Writes::escape(Builtin value) {
  switch (value) {
    case Builtin::SetEnvironment: writes_.emplace(kEnvironment); [[fallthrough]];
    case Builtin::GetEnvironment:
    case Builtin::LoadCode:
    case Builtin::SetGlobal:
    case Builtin::Hook: return write(Builtin::Globals, {});
    case Builtin::GetMetatable: return write(Builtin::String, {});
    case Builtin::GetGlobal: return write(Builtin::AnyLibrary, {});
    default: return write(value, {});
  }
}

std::vector<std::string> Writes::sorted() const {
  std::vector<std::string> names(writes_.begin(), writes_.end());
  if (writes_.contains("*"))
    std::erase_if(names,
                  [](const std::string& name) { return name != "*" && name != kEnvironment; });
  return names;
}

}  // namespace global_writes

bool is_written(std::string_view name, const std::vector<std::string>& writes) {
  const auto has = [&](std::string_view write) {
    return std::ranges::binary_search(writes, write);
  };
  if (name == kEnvironment) return has(name);
  if (has("*") || has(name)) return true;
  const std::string library(name.substr(0, name.find('.')));
  return library != name && (has(library) || has(library + ".*"));
}

}  // namespace wowlua::optimize
