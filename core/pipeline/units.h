#pragma once

#include "pipeline/scan.h"
#include "pipeline/sources.h"

namespace wowlua {

// One Lua file, ready to ship alone or in a bundle.
struct Unit {
  Blob text;
  Hashed<FileMap> map;  // null if its lines are the source's own
  Hashed<Scan> scan;
};

// What the build as a whole needs to know of a file. An ordinary edit leaves it unchanged, and so
// reaches nothing that looks at all files.
struct Verdict {
  Diagnostics diagnostics;
  std::optional<Diagnostic> apart;  // why it cannot be bundled
  bool has_map = false;
  std::string license_header;  // of a library's file
};

// The second stage: scans, compiles and verifies each file.
class Units {
 public:
  Units(const Stage& stage, Sources& sources);

  std::vector<Hashed<Unit>> units(const std::vector<std::string>& paths) {
    return units_.get(paths);
  }
  // Of Lua or XML files.
  std::vector<Hashed<Verdict>> verdicts(const std::vector<std::string>& paths);
  // Frees the trees that were parsed for a compile that did not have to run.
  void drop_trees();

 private:
  using Names = std::vector<std::string>;
  struct Built {
    Hashed<Unit> unit;
    Hashed<Verdict> verdict;
  };
  struct KeptTree {
    Blob source;  // which the tree views
    Scanned parsed;
  };

  Hashed<Scan> scan_file(const std::string& path);
  Hashed<Names> find_writes(const std::string& path);
  Hashed<Names> find_globals();
  Hashed<Built> build(const std::string& path);
  Hashed<Verdict> judge(const std::string& path);
  std::shared_ptr<Tree> take_tree(const Blob& source);

  const Stage& stage_;
  Sources& sources_;
  Table<Scan> scans_;
  Table<Names> writes_;
  Single<Names> globals_;
  Table<Built> built_;
  Table<Unit> units_;
  Table<Verdict> verdicts_;

  std::mutex trees_mutex_;
  std::unordered_map<Hash, KeptTree> trees_;
  size_t tree_bytes_ = 0;
};

}  // namespace wowlua
