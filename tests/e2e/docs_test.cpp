#include <nlohmann/json.hpp>

#include "support/path.h"
#include "support/text.h"
#include "tests/support/addons.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

Tree pages() {
  Tree found{{"README.md", get_file(SOURCE_DIR "/README.md")}};
  for (const auto& [path, text] : get_tree(SOURCE_DIR "/docs")) {
    if (path.ends_with(".md")) found["docs/" + path] = text;
  }
  return found;
}

Words between(const std::string& text, const std::string& open, const std::string& close) {
  Words parts;
  for (size_t at = 0; (at = text.find(open, at)) != std::string::npos;) {
    at += open.size();
    parts.push_back(text.substr(at, text.find(close, at) - at));
  }
  return parts;
}

// All that the examples mention.
const Tree kSurroundings = {
    {"wowlua.json",
     R"({"package": {"name": "purse", "version": "1.0.0"}, "features": {"raid-tools": []},
                        "addon": {"saved-variables": ["PurseDB", "BagCountDB"]},
                        "flavors": {"retail": {}, "vanilla": {}}})"},
    {"locales/enUS.json", R"({"EMPTY": "", "SPENT": "{sum} at {npc}"})"},
    {"src/coins.wowlua", "export function format() end"},
    {"src/warband.wowlua", "export function warbandGold() end"}};

std::string anchor_of(std::string_view heading) {
  std::string anchor = wowlua::lowercase(wowlua::trim(heading.substr(heading.find(' '))));
  std::ranges::replace(anchor, ' ', '-');
  std::erase_if(anchor, [](char c) { return c != '-' && c != '_' && std::isalnum(c) == 0; });
  return anchor;
}

}  // namespace

TEST_CASE("the code in the manual builds", "[e2e][docs]") {
  const Sandbox box(kSurroundings);
  size_t count = 0;
  for (const auto& [page, text] : pages()) {
    for (const std::string& code : between(text, "```lua\n", "```")) {
      box.write("src/main.wowlua", code);
      const Built built = box.json("build --profile dev,release");
      INFO(page << ":\n" << code << built.diagnostics);
      CHECK(built.ok);
      ++count;
    }
  }
  CHECK(count > 20);
}

TEST_CASE("the manifests in the manual build", "[e2e][docs]") {
  using Json = nlohmann::json;
  const Sandbox box(
      {{"src/Core.lua", "x = 1"},
       {"src/ui/Frame.lua", "y = 1"},
       {"libs/libqueue/libqueue.xml", "<Ui/>"},
       {"../common/src/init.wowlua", "export const N = 1"},
       {"../common/wowlua.json",
        R"({"package": {"name": "common", "version": "1.0.0", "kind": "library"},
                          "features": {"fast": []}})"},
       {"addons/tally/wowlua.json", R"({"package": {"name": "tally", "version": "1.0.0"}})"},
       {"addons/tally/src/main.lua", "x = 1"},
       {"libs/common/wowlua.json",
        R"({"package": {"name": "common", "version": "1.0.0", "kind": "library"}})"}});
  size_t count = 0;
  for (const char* page : {"dependencies", "manifest", "packaging", "workspaces"}) {
    const std::string text = get_file(SOURCE_DIR "/docs/" + std::string(page) + ".md");
    for (const std::string& code : between(text, "```json\n", "```")) {
      Json manifest = Json::parse(code.starts_with('{') ? code : '{' + code + '}');
      manifest.emplace("package", Json{{"name", "purse"}, {"version", "1.0.0"}});
      box.write("wowlua.json", manifest.dump());
      fs::remove(box.at("wowlua.lock"));
      const Built built = box.json("build --matrix --offline");
      INFO(page << ":\n" << code << built.diagnostics);
      CHECK(built.ok);
      ++count;
    }
  }
  CHECK(count >= 5);
}

TEST_CASE("each link in the manual leads somewhere", "[docs]") {
  for (const auto& [page, text] : pages()) {
    for (const std::string& link : between(text, "](", ")")) {
      if (contains(link, "://") || contains(link, " ")) continue;
      const std::string file = link.substr(0, link.find('#'));
      const std::string target =
          SOURCE_DIR "/" +
          (file.empty() ? page : wowlua::join_path(wowlua::parent_path(page), file));
      INFO(page << ": " << link);
      CHECK(fs::exists(target));
      if (file == link) continue;
      const Words headings = between(get_file(target), "\n#", "\n");
      CHECK(std::ranges::count(headings, link.substr(file.size() + 1), anchor_of) > 0);
    }
  }
}
