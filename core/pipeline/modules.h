#pragma once

#include <set>

#include "pipeline/imports.h"
#include "pipeline/meta.h"

namespace wowlua {

// What the load order means for one file's imports, on any flavor.
struct Placement {
  std::set<std::string> lazy;
  std::set<std::string> absent;
};

// Lowers `.wowlua` files, and tells of any file what bears on the order of all.
class Modules {
 public:
  Modules(const Stage& stage, Scanner& scanner, Imports& imports, Meta& meta);

  std::vector<Hashed<PerFlavor<Outline>>> outlines(const std::vector<std::string>& paths) {
    return outlines_.get(paths);
  }
  // For use inside a node: a `.wowlua` file as Lua.
  Forms<Code> code(const std::string& path, const Placement& placement);

  // The `facts` pass's result.
  struct Facts {
    Diagnostics diagnostics;
    std::vector<uint32_t> kept_imports;
    Hashed<Exports> exports;
    Hashed<Code> code;        // null after an error
    Hashed<Outline> outline;  // without what depends on where its imports lead
  };

 private:
  // One import, with its exports for each flavor.
  struct Linked {
    ImportedModule module;
    PerFlavor<Exports> exports;
  };

  Linked link(const std::string& importer, const Import& import, const Target& target);
  PerFlavor<Facts> lower_file(const std::string& path, const std::set<std::string>& lazy);
  Hashed<PerFlavor<Exports>> find_exports(const std::string& path);
  Hashed<PerFlavor<Outline>> outline(const std::string& path);
  PerFlavor<Outline> outline_plain(const std::string& path);

  const Stage& stage_;
  Scanner& scanner_;
  Imports& imports_;
  Meta& meta_;
  Table<PerFlavor<Facts>> facts_;
  Table<PerFlavor<Exports>> exports_;
  Table<Exports> scanned_exports_;
  Table<bool> final_;
  Table<PerFlavor<Outline>> outlines_;
};

}  // namespace wowlua
