#pragma once

#include "codec.h"
#include "sources/repositories.h"
#include "workspace/workspace.h"

namespace wowlua::sources {

using namespace workspace;

// One addon's tree as its build sees it. The packager would make that tree by copying: the addon's
// own folder, with libraries placed in it and other folders moved out. Here each of those parts is
// a Layer, and a path is looked up in each in turn, so nothing is copied.
//
// All is read through the nodes of the real trees, so this class needs no word of their changes.
class AddonFiles final : public pipeline::Files, private Repository {
 public:
  // `manifest` is the name of the root's.
  AddonFiles(Trees& trees, Repositories& repositories, const Member& member, std::string manifest);

  Blob read(const std::string& path) override;
  Hash hash(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder) override;
  std::pair<pipeline::Inputs*, std::string> holder(const std::string& path) override;
  manifest::SharedManifest root_manifest() override;
  Repository& repository() override { return *this; }

  // Where the file is on disk, or would be. Not inside a node.
  std::string absolute(const std::string& path) const;
  // For a message: the way there from the project's root, if it lies below that.
  std::string shown(const std::string& path) const;
  // Whether the folder at `real_path` holds a layer or any of `inputs` (sorted), links resolved.
  bool lies_in(const std::string& real_path, const std::vector<std::string>& inputs) const;

 private:
  struct Mounted {
    Layer layer;
    pipeline::Inputs& tree;
  };

  std::string history(const HistoryQuestion& question) override {
    return *answers_.get(encode(question));
  }
  bool is_dirty() override { return repositories_.is_dirty(base_); }
  std::optional<Origin> origin(const std::string& path) override { return *origins_.get(path); }
  std::optional<Origin> link_target(const std::string& path) override {
    return *link_targets_.get(path);
  }
  std::vector<std::string> tracked(const std::string& top) override {
    return repositories_.tracked(top);
  }
  IgnoreSettings ignore_settings(const std::string& top) override {
    return repositories_.ignore_settings(top);
  }
  IgnoreFiles ignore_files(const std::string& folder) override;

  Blob answer(const std::string& encoded_question);
  Hashed<Origin> find_origin(bool of_target, const std::string& path);

  Trees& trees_;
  Repositories& repositories_;
  const std::string base_;
  const std::string folder_;
  const std::string manifest_;
  const bool inherits_;
  std::vector<Mounted> layers_;
  Table<std::string> answers_;
  Table<Origin> origins_;
  Table<Origin> link_targets_;
};

}  // namespace wowlua::sources
