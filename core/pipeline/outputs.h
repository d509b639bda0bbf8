#pragma once

#include "link/bundle.h"
#include "pipeline/image.h"
#include "pipeline/plan.h"

namespace wowlua::pipeline {

// The `segment` pass's result.
struct Segment {
  Blob frame;  // as in BundleFrame
  std::vector<size_t> cuts;
  size_t build_id_at = 0;
  Blob map;
};

// The last stage: the bytes of each file of the AddOn folder, and of its maps folder. A bundle is a
// list of pieces that point into its members' texts, so a save does not copy the other members.
class Outputs {
 public:
  Outputs(const Stage& stage, Sources& sources, Units& units, const Single<Plan>& plan);

  // Not inside a node.
  void set_plan(const Plan& plan);
  void update(const std::string& build_id);

  std::vector<Hashed<Unit>> units(const Placed& placed);
  const Image& addon() const { return addon_.image(); }
  const Image& maps() const { return maps_.image(); }

 private:
  Hashed<Segment> link(const std::string& path);
  Content bundle(const std::string& path, const Placed& placed);
  Content addon_file(const std::string& path);
  Content map_file(const std::string& path);

  const Stage& stage_;
  Sources& sources_;
  Units& units_;
  const Single<Plan>& plan_;
  Table<Segment> segments_;
  ImageBuilder addon_;
  ImageBuilder maps_;
};

}  // namespace wowlua::pipeline
