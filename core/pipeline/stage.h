#pragma once

#include "graph.h"
#include "pipeline/inputs.h"
#include "pipeline/pass_names.h"
#include "project/project.h"

namespace wowlua::pipeline {

using namespace project;

// What every stage of one build works with. Build lists the stages.
struct Stage {
  Graph& graph;
  Inputs& inputs;
  Passes& passes;
  const Single<LoadedProject>& loaded;
  const Single<Project>& project;  // the part of `loaded` that seldom changes: prefer it
  // The id changes with every edit, and the time with the id. Read them only for code that asks.
  const Single<std::string>& id;
  const Single<int64_t>& time;  // in seconds since 1970
};

}  // namespace wowlua::pipeline
