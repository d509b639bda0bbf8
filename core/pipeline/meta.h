#pragma once

#include <array>

#include "lower/module.h"
#include "pipeline/per_flavor.h"
#include "pipeline/stage.h"
#include "support/value.h"

namespace wowlua::pipeline {

using namespace lower;

// Serves the settings that code reads through `wowlua:meta`, each reader just those that it names.
class Meta {
 public:
  explicit Meta(const Stage& stage);

  // For use inside a node. `package` is the library whose code asks, if any. The variants cover the
  // project's flavors.
  PerFlavor<Value> select(const std::vector<ValuePath>& paths, const Package* package);
  Hashed<Instruments> instruments() const { return instruments_.get(); }

 private:
  Hashed<PerFlavor<Value>> gather();
  void add_assets(const std::vector<ValuePath>& paths, Value& assets);

  const Stage& stage_;
  Single<PerFlavor<Value>> settings_;
  Single<Instruments> instruments_;
};

// The members of `build` that can differ between two targets whose projects are the same.
constexpr std::array<const char*, 2> kTargetSettings = {"minify", "target"};

// Whether one of `paths` leads to or through `wanted`.
bool reads_setting(const std::vector<ValuePath>& paths, const ValuePath& wanted);

}  // namespace wowlua::pipeline
