#pragma once

#include "link/locale.h"
#include "pipeline/imports.h"

namespace wowlua::pipeline {

// Reads the JSON files behind `wowlua:locale`, for each package that imports it.
class Locales {
 public:
  // The locales of the project or of a library.
  struct Catalog {
    std::string package;                       // empty for the project's
    std::string base;                          // the source that defines the keys
    std::map<std::string, std::string> codes;  // of each source
    std::vector<LocaleOutput> outputs;         // in load order
  };
  struct Listing {
    std::vector<Catalog> catalogs;  // the project's first
    Diagnostics diagnostics;
  };

  Locales(const Stage& stage, Imports& imports);

  Hashed<Listing> listing() const { return listing_.get(); }
  // For use inside a node: the Lua of one output, by its built-in path.
  Forms<ScannedLua> code(const std::string& path);
  // For use inside a node: an error for each key among `uses` that the base locale lacks.
  Diagnostics check_keys(const std::vector<LocaleUse>& uses);

 private:
  using Keys = std::optional<std::vector<std::string>>;  // sorted; null if they cannot be read

  Hashed<Listing> list();
  void add_catalog(const std::string& package, const std::string& written, const std::string& base,
                   Listing& listing);
  Hashed<Keys> find_keys();

  const Stage& stage_;
  Imports& imports_;
  Single<Listing> listing_;
  Table<LocaleFile> files_;
  Single<Keys> keys_;
};

}  // namespace wowlua::pipeline
