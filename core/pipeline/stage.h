#pragma once

#include "graph.h"
#include "pipeline/inputs.h"
#include "pipeline/pass_names.h"
#include "project/project.h"

namespace wowlua {

// What every stage of one build works with.
struct Stage {
  Graph& graph;
  Inputs& inputs;
  Passes& passes;
  const Single<LoadedProject>& loaded;
  const Single<Project>& project;  // `loaded` without what no pass may depend on
  // Whatever reads these is redone after every edit.
  const Single<std::string>& id;
  const Single<int64_t>& time;  // in seconds since 1970
};

}  // namespace wowlua
