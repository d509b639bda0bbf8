#pragma once

#include "pipeline/ordering.h"

namespace wowlua::pipeline {

// One Lua file, ready to ship alone or in a bundle.
struct Unit {
  Blob text;
  Hashed<FileMap> map;  // null if its lines are the source's own
  Hashed<Scan> scan;
};

// What the build as a whole needs to know of a file. An ordinary edit leaves it unchanged, and so
// reaches nothing that looks at all files.
struct Verdict {
  std::vector<std::pair<FlavorSet, Diagnostic>> diagnostics;
  std::vector<FlavorSet> variants;  // only if it has several
  std::optional<Diagnostic> apart;  // why it cannot be bundled
  bool changed = false;             // it does not ship byte for byte
  bool large = false;               // enough to be worth sharing between flavors
  std::string license_header;       // of a library's file
};

// Optimizes and minifies each file, and has Lua 5.1 check the text as it will ship. No Lua reaches
// an output unchecked, other than the locale files that we write.
class Units {
 public:
  Units(const Stage& stage, Scanner& scanner, Ordering& ordering);

  std::vector<Hashed<Unit>> units(const std::vector<std::string>& paths, FlavorId flavor);
  // Of any kind of source.
  std::vector<Hashed<Verdict>> verdicts(const std::vector<std::string>& paths);

 private:
  using Names = std::vector<std::string>;
  struct Built {
    PerFlavor<Unit> units;
    Hashed<Verdict> verdict;
  };

  Hashed<Names> find_writes(const std::string& path);
  Hashed<Names> find_globals();
  Unit make_unit(const std::string& path, const ScannedLua& code, Diagnostics& diagnostics,
                 Verdict& verdict);
  Hashed<Built> build(const std::string& path);
  Hashed<Verdict> judge(const std::string& path);

  const Stage& stage_;
  Scanner& scanner_;
  Ordering& ordering_;
  Table<Names> writes_;
  Single<Names> globals_;
  Table<Built> built_;
  Table<Verdict> verdicts_;
};

}  // namespace wowlua::pipeline
