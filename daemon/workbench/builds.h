#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "pipeline/build.h"
#include "protocol.h"
#include "sources/addon_files.h"

namespace wowlua::workbench {

using namespace workspace;
using namespace project;

// One addon's tree, which all its builds read.
struct AddonView {
  AddonView(Graph& graph, sources::Trees& trees, sources::Repositories& repositories,
            const Member& member, const std::string& manifest)
      : files(trees, repositories, member, manifest), inputs(graph, files) {}

  sources::AddonFiles files;
  pipeline::Inputs inputs;
};

// One addon with one set of settings, and all the results that it had when it was last built.
struct LiveBuild {
  LiveBuild(Graph& graph, std::shared_ptr<AddonView> addon, Cache& cache, ProjectRequest request)
      : view(std::move(addon)), build(graph, view->inputs, cache, std::move(request)) {}

  std::shared_ptr<AddonView> view;
  pipeline::Build build;
  bool is_new = true;                  // its project has not been read yet
  uint64_t used = 0;                   // the generation in which it was last asked for
  std::pair<uint64_t, uint64_t> size;  // an image's version, and its bytes
};

// The builds that recent commands have asked for. Each keeps its part of the graph alive, so an
// author who alternates between a few profiles finds them all warm, while one who tries many
// combinations does not fill the memory.
class Builds {
 public:
  Builds(Graph& graph, sources::Trees& trees, sources::Repositories& repositories, Cache& cache)
      : graph_(graph), trees_(trees), repositories_(repositories), cache_(cache) {}

  // `wanted` needs only what the command decides. The result lasts until forget_old().
  LiveBuild& get(const Member& member, ProjectRequest wanted, const protocol::Request& request);
  void forget_old();
  std::string folder_name(const Member& member) const;

 private:
  Graph& graph_;
  sources::Trees& trees_;
  sources::Repositories& repositories_;
  Cache& cache_;
  std::unordered_map<Hash, std::weak_ptr<AddonView>> views_;
  std::unordered_map<Hash, LiveBuild> builds_;
  uint64_t generation_ = 0;  // counts the commands that have needed a new build
  bool has_new_builds_ = false;
};

// The file name of the root's manifest.
std::string manifest_name(const protocol::Request& request);

}  // namespace wowlua::workbench
