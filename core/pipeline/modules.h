#pragma once

#include <set>

#include "pipeline/locales.h"
#include "pipeline/meta.h"
#include "pipeline/renames.h"

namespace wowlua::pipeline {

// What the load order means for one file's imports, on any flavor.
struct ImportOrder {
  std::set<std::string> lazy;    // files that load later, so their exports are looked up when used
  std::set<std::string> absent;  // files that some flavor of the importer does not have
};

// All that sorting knows of one file. The summary is large, so it is shared and hashed once.
struct Outlined {
  order::Outline outline;
  Hashed<order::UsageSummary> usage;
};

// Lowers `.wowlua` files to Lua, and outlines files of any kind for sorting.
//
// The order depends on the lowered code, and the code on the order: an import from a file that
// loads later has to be lazy. So a file is first lowered as if none were, which gives its outline.
// Only a file that then has a lazy import or a renamed method is lowered again.
class Modules {
 public:
  Modules(const Stage& stage, Scanner& scanner, Imports& imports, Locales& locales, Meta& meta);

  std::vector<Hashed<PerFlavor<Outlined>>> outlines(const std::vector<std::string>& paths) {
    return outlines_.get(paths);
  }
  // For use inside a node: a `.wowlua` file as Lua.
  Forms<ScannedLua> code(const std::string& path, const ImportOrder& order);
  std::vector<Hashed<PerFlavor<std::vector<Claim>>>> claims(const std::vector<std::string>& paths) {
    return claims_.get(paths);
  }
  Locales& locales() { return locales_; }

  // The `facts` pass's result.
  struct Facts {
    Diagnostics diagnostics;
    std::vector<uint32_t> kept_imports;
    Hashed<Exports> exports;  // empty if the scan has them all
    Hashed<ScannedLua> code;  // null after an error
    Outlined outlined;        // without what depends on where its imports lead
    std::vector<Claim> claims;
    std::vector<LocaleUse> locale_keys;
    MethodUse methods;
  };

 private:
  // Which step has a module's exports in full.
  enum class ExportsAre : uint8_t { Scanned, Lowered, Unknown };  // the last after a syntax error

  // One import, with its exports for each flavor.
  struct Imported {
    ImportedModule module;
    PerFlavor<Exports> exports;
  };

  Imported import_from(const std::string& importer, const Import& import, const Target& target);
  PerFlavor<Facts> lower_file(const std::string& path, const std::set<std::string>& lazy,
                              const Renames::Map& renames);
  std::map<std::string, std::string> widgets(const std::vector<std::string>& names);
  MethodUse method_use(const std::string& path);
  Hashed<PerFlavor<std::vector<Claim>>> find_claims(const std::string& path);
  Hashed<PerFlavor<Exports>> find_exports(const std::string& path);
  Hashed<PerFlavor<Outlined>> outline(const std::string& path);
  PerFlavor<order::UsageSummary> summarize_plain(const std::string& path);

  const Stage& stage_;
  Scanner& scanner_;
  Imports& imports_;
  Meta& meta_;
  Locales& locales_;
  Table<PerFlavor<Facts>> facts_;
  Table<PerFlavor<Exports>> exports_;
  Table<Exports> scanned_exports_;
  Table<ExportsAre> exports_are_;
  Table<PerFlavor<Outlined>> outlines_;
  Table<PerFlavor<std::vector<Claim>>> claims_;
  Renames renames_;
};

}  // namespace wowlua::pipeline
