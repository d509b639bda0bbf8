#pragma once

#include "project/workspace.h"
#include "sources/repositories.h"

namespace wowlua {

// One addon's tree: its layers as a single folder, with the answers to its questions. It reads
// through the nodes of the real trees, so it needs no word of their changes.
class AddonFiles final : public Files {
 public:
  // `manifest` is the name of the root's.
  AddonFiles(Trees& trees, Repositories& repositories, const Member& member, std::string manifest);

  Blob read(const std::string& path) override;
  Hash hash(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder) override;

  // Where the file is on disk, or would be. Not inside a node.
  std::string absolute(const std::string& path) const;
  // For a message: the way there from the project's root, if it lies below that.
  std::string shown(const std::string& path) const;
  // Whether the folder at `real_path` holds a layer or any of `inputs` (sorted), links resolved.
  bool lies_in(const std::string& real_path, const std::vector<std::string>& inputs) const;

 private:
  struct Mounted {
    Layer layer;
    Inputs& tree;
  };

  std::string answer(Question question, const std::string& path);
  Origin origin(const std::string& path, bool of_target);

  Trees& trees_;
  Repositories& repositories_;
  const std::string base_;
  const std::string folder_;
  const std::string manifest_;
  const bool inherits_;
  std::vector<Mounted> layers_;
};

}  // namespace wowlua
