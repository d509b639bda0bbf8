#pragma once

#include <optional>
#include <string>

#include "project/project.h"

namespace wowlua::link {

// Where an import's specifier leads.
struct Target {
  std::string stem;                   // the path that it names, without an extension
  std::string file;                   // the code to load; empty if there is none
  std::string declaration;            // a `.d.wowlua` file beside it, or in its place
  std::optional<Diagnostic> problem;  // without a place
  bool has_types = false;  // `import type` needs no code, so the problem does not stop it
};

// Module ids, and the files that specifiers name.
class ModuleNames {
 public:
  ModuleNames(const Project& project, const std::vector<project::Package>& packages)
      : project_(project), packages_(packages) {}

  // Null for the project's own files and the built-in ones.
  const project::Package* package_of(std::string_view file) const;
  std::string id(std::string_view file) const;
  // From its package's root: `src/bank/ledger.wowlua`.
  std::string path_in_package(std::string_view file) const;
  Target resolve(std::string_view specifier, const std::string& importer, Snapshot& snapshot) const;

 private:
  std::optional<std::string> stem(std::string_view specifier, const std::string& importer) const;

  const Project& project_;
  const std::vector<project::Package>& packages_;
};

// The embedded text of a built-in `.wowlua` file.
std::string_view built_in_source(std::string_view file);

}  // namespace wowlua::link
