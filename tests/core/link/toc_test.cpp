#include "link/toc.h"

#include <random>

#include "tests/support/project.h"

using namespace wowlua;
using namespace wowlua::test;

namespace {

project::FlavorPlan flavor(const char* name, const Lines& paths = {},
                           std::vector<toc::TocField> fields = {}) {
  const FlavorId id = find_flavor(name).value_or(0);
  project::FlavorPlan plan{id, {flavor_table()[id].interface_number}, std::move(fields)};
  for (const std::string& path : paths) plan.entries.push_back(toc::split_conditions(path));
  return plan;
}

struct Written {
  Files tocs;
  Lines names;
  std::string said;
};

Written write(std::vector<project::FlavorPlan> flavors,
              manifest::TocLayout layout = manifest::TocLayout::Auto,
              bool plain_name_taken = false) {
  Diagnostics diagnostics;
  Written written;
  for (const link::TocPlan& plan :
       link::plan_tocs({"A", "dev", layout, plain_name_taken, std::move(flavors)}, diagnostics)) {
    const link::TocText toc = link::write_toc(plan);
    CHECK(toc.text.substr(toc.build_id_at, 8) == link::kBuildIdBlank);
    diagnostics.append_range(toc.diagnostics);
    written.tocs[plan.file_name] = toc.text;
    written.names.push_back(plan.file_name);
  }
  written.said = describe(diagnostics);
  return written;
}

}  // namespace

TEST_CASE("one TOC serves flavors that conditions tell apart", "[toc]") {
  Written written =
      write({flavor("retail", {"a/b.lua", "r.lua", "#z.lua"}, {{"Title", "T"}}),
             flavor("mists", {"a/b.lua", "m.lua [AllowLoadTextLocale deDE]", "c.lua", "#z.lua"},
                    {{"Title", "T"}}),
             flavor("vanilla", {"a/b.lua", "c.lua", "#z.lua"}, {{"Title", "T"}})});
  CHECK(written.tocs["A.toc"] ==
        "## Interface: 120100, 50504, 11509\n## Title: T\n## X-Wowlua-Build: dev ????????\n"
        "a\\b.lua\nr.lua [AllowLoadGameType mainline]\n"
        "m.lua [AllowLoadGameType mists] [AllowLoadTextLocale deDE]\n"
        "c.lua [AllowLoadGameType classic]\n.\\#z.lua\n");
  written = write({flavor("tbc", {}, {{"Dependencies", "A, B, C, D"}}),
                   flavor("vanilla", {}, {{"Dependencies", "A, B, D"}})});
  CHECK(contains(written.tocs["A.toc"],
                 "## Dependencies: A, B\n## Dependencies: C [AllowLoadGameType tbc]\n"
                 "## Dependencies: D\n"));
}

TEST_CASE("flavors get their own TOCs where a client needs it", "[toc]") {
  const std::tuple<std::vector<project::FlavorPlan>, Lines, const char*> cases[] = {
      {{flavor("retail", {}, {{"Notes", "n"}}), flavor("tbc")},
       {"A_Mainline.toc", "A_Classic.toc"},
       "retail-beta does not know conditions on `##` lines"},
      {{flavor("retail", {"a.lua"}), flavor("camelot"), flavor("vanilla")},
       {"A_Mainline.toc", "A_Camelot.toc", "A_Classic.toc"},
       "does not know the game type `standard`"},
      {{flavor("mists", {"a.lua"}), flavor("cata")}, {"A_Mists.toc", "A_Cata.toc"}, "E4301"},
      {{flavor("tbc", {"a.lua", "b.lua"}), flavor("vanilla", {"b.lua", "a.lua"})},
       {"A_TBC.toc", "A_Vanilla.toc"},
       "E1036"},
      {{flavor("tbc", {}, {{"Notes", std::string(1010, 'n')}}), flavor("vanilla")},
       {"A_TBC.toc", "A_Vanilla.toc"},
       "E4303"},
  };
  for (const auto& [flavors, names, if_forced] : cases) {
    const Written written = write(flavors);
    CHECK(written.names == names);
    CHECK(written.said.substr(0, 5) == (if_forced == std::string("E1036") ? "W4304" : ""));
    CHECK(contains(write(flavors, manifest::TocLayout::Single).said, if_forced));
  }
  CHECK(write({flavor("tbc")}, manifest::TocLayout::PerFlavor).names == Lines{"A.toc"});
  CHECK(write({flavor("tbc")}, manifest::TocLayout::Auto, true).names == Lines{"A_TBC.toc"});
  CHECK(contains(write({project::FlavorPlan()}).said, "E4318"));
}

TEST_CASE("only appendable lines are split at the limit", "[toc]") {
  Lines names;
  for (int i = 0; i < 400; ++i) names.push_back("Variable" + std::to_string(i));
  const Written written =
      write({flavor("tbc", {}, {{"SavedVariables", join(names, ", ")}}), flavor("vanilla")});
  for (const auto line : split(written.tocs.at("A.toc"), "\n")) CHECK(line.size() <= 1024);
  const Project read = project_of(load(written.tocs));
  CHECK(read.flavors[0].fields[0].value == join(names, ", "));
  CHECK(read.flavors[1].fields.empty());

  CHECK(write({flavor("tbc", {}, {{"X", std::string(1018, 'x')}})}).said.empty());
  CHECK(contains(write({flavor("tbc", {}, {{"X", std::string(1019, 'x')}})}).said, "E4303"));
  CHECK(write({flavor("tbc", {}, {{"X", std::string(2000, 'x'), true}})}).said.empty());
}

TEST_CASE("each flavor reads back what it was given", "[toc]") {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    std::vector<project::FlavorPlan> flavors;
    for (const Flavor& row : flavor_table()) {
      if (random() % 2 == 0 && (row.name != "vanilla" || !flavors.empty())) continue;
      project::FlavorPlan& plan = flavors.emplace_back(flavor(std::string(row.name).c_str()));
      for (size_t left = random() % 4; left > 0; --left) {
        plan.entries.push_back({std::to_string(random() % 6) + ".lua"});
        if (round % 2 == 0) plan.fields.push_back({"X-A", std::to_string(random() % 3)});
      }
    }
    CHECK(project_of(load(write(flavors).tocs)).flavors == flavors);
  }
}
