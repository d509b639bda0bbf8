#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "support/diagnostic.h"

namespace wowlua::link {

// Stands where a build's id goes. The id is put in as a file is written, so that no pass reads it.
constexpr std::string_view kBuildIdBlank = "????????";

struct TocPlanInput {
  std::string name;
  std::string profile;
  manifest::TocLayout layout = manifest::TocLayout::Auto;
  bool plain_name_taken = false;  // by the fallback TOC, so even one flavor needs a suffix
  // Here an entry's path is its exact path in the AddOn folder.
  std::vector<project::FlavorPlan> flavors;
};

// One TOC file, decided but not yet spelled out.
struct TocPlan {
  std::string file_name;
  std::string profile;
  std::vector<uint32_t> interfaces;
  std::vector<toc::TocField> fields;    // values with their conditions
  std::vector<toc::LoadEntry> entries;  // conditions include the game types
};

// Chooses the layout and the names, and merges the flavors of a single TOC.
std::vector<TocPlan> plan_tocs(const TocPlanInput& input, Diagnostics& diagnostics);

struct TocText {
  std::string text;
  size_t build_id_at = 0;  // offset of kBuildIdBlank
  Diagnostics diagnostics;
};

TocText write_toc(const TocPlan& plan);

}  // namespace wowlua::link
