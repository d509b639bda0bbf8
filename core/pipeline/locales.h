#pragma once

#include "link/locale.h"
#include "pipeline/imports.h"

namespace wowlua {

// Reads the JSON files behind `wowlua:locale`, if anything imports it.
class Locales {
 public:
  struct Listing {
    std::vector<LocaleOutput> outputs;         // in load order
    std::map<std::string, std::string> codes;  // of each source
    std::string base;                          // the source that defines the keys
    Diagnostics diagnostics;
  };

  Locales(const Stage& stage, Imports& imports);

  Hashed<Listing> listing() const { return listing_.get(); }
  // For use inside a node: the Lua of one output, by its built-in path.
  Forms<Code> code(const std::string& path);
  // For use inside a node: an error for each key among `claims` that the base locale lacks.
  Diagnostics check_keys(const std::vector<Claim>& claims);

 private:
  using Keys = std::optional<std::vector<std::string>>;  // sorted; null if they cannot be read

  Hashed<Listing> list();
  Hashed<Keys> find_keys();

  const Stage& stage_;
  Imports& imports_;
  Single<Listing> listing_;
  Table<LocaleFile> files_;
  Single<Keys> keys_;
};

}  // namespace wowlua
