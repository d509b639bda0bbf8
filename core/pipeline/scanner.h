#pragma once

#include "pipeline/scan.h"
#include "pipeline/texts.h"
#include "syntax/xml.h"

namespace wowlua::pipeline {

// Plain Lua, as written or as lowered.
struct ScannedLua {
  Blob text;
  Hashed<Scan> scan;
};

struct ScannedXml {
  Blob text;
  syntax::XmlFile file;             // without its scripts
  std::vector<std::string> writes;  // of its scripts, as in Scan
  Diagnostics script_errors;
  std::optional<Diagnostic> refusal;  // by a strict parser
};

// A file as each flavor sees it, and what is wrong with it on which flavors. Diagnostics lack the
// file's name.
template <class T>
struct Forms {
  PerFlavor<T> forms;
  std::vector<std::pair<FlavorSet, Diagnostic>> diagnostics;

  void report(FlavorSet flavors, const Diagnostics& more) {
    for (const Diagnostic& each : more) diagnostics.emplace_back(flavors, each);
  }
};

// What the profile asks of one file; libraries and plain copies are mostly exempt.
CompileSettings settings_for(const Project& project, const std::string& path);

// Parses each Lua and XML file once, and sums up what later stages need of it. Results are stored,
// but syntax trees are not. So that a first build need not parse a file again to compile it, the
// trees are kept here for the length of a build; no result may depend on whether one was.
class Scanner {
 public:
  explicit Scanner(const Stage& stage);

  Hashed<Forms<ScannedLua>> lua(const std::string& path) { return lua_.get(path); }
  Hashed<Forms<ScannedXml>> xml(const std::string& path) { return xml_.get(path); }

  // Trees are kept within a budget, so these two may give null. Thread-safe.
  void keep_tree(const Blob& text, const Scanned& parsed);
  std::shared_ptr<syntax::Tree> peek_tree(const Blob& text);
  std::shared_ptr<syntax::Tree> take_tree(const Blob& text);
  // Between builds: frees the trees that were kept for a pass that did not have to run.
  void drop_trees();

 private:
  struct KeptTree {
    Blob text;  // which the tree views
    Scanned parsed;
  };

  Hashed<Forms<ScannedLua>> scan_lua(const std::string& path);
  Hashed<Forms<ScannedXml>> scan_xml(const std::string& path);

  const Stage& stage_;
  Table<Forms<ScannedLua>> lua_;
  Table<Forms<ScannedXml>> xml_;

  std::mutex mutex_;
  std::unordered_map<Hash, std::shared_ptr<KeptTree>> trees_;
  size_t tree_bytes_ = 0;
};

}  // namespace wowlua::pipeline
