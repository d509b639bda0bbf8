#pragma once

#include "tests/support/memory_snapshot.h"
#include "workspace/workspace.h"

namespace wowlua::test {

// A project in memory, with nothing around it and no library fetched.
class MemoryOrigins : public workspace::Origins {
 public:
  explicit MemoryOrigins(manifest::SourceTree& project) : project_(project) {}

  std::string root() override { return "/project"; }
  manifest::SourceTree& tree(const std::string& base) override {
    return base.empty() ? project_ : nothing_;
  }
  std::pair<std::string, std::string> follow(const std::string& /*base*/,
                                             const std::string& path) override {
    return {normalize_path(join_path(root(), path)), ""};
  }
  std::string checkout(const Remote& /*remote*/, const std::string& /*pin*/) override { return ""; }
  std::string new_pin(const std::string& /*source*/) override { return ""; }
  std::string home() override { return "/home"; }
  std::vector<std::string> xml_references(const std::string& /*path*/) override { return {}; }

 private:
  manifest::SourceTree& project_;
  MemorySnapshot nothing_;
};

inline Workspace workspace_of(const Files& files, const std::string& folder_name = "Folder") {
  MemorySnapshot snapshot(files);
  MemoryOrigins origins(snapshot);
  return workspace::read_workspace(origins, folder_name, manifest::kManifestFile);
}

// With what `.pkgmeta` says of the addon in the root.
inline project::ProjectRequest with_membership(const Files& files,
                                               project::ProjectRequest request) {
  if (files.contains(".pkgmeta"))
    request.membership = workspace_of(files, request.folder_name).members.at(0).membership;
  return request;
}

}  // namespace wowlua::test
