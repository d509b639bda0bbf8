#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "child.h"
#include "flavors.h"
#include "handlers.h"
#include "system.h"
#include "utf8_path.h"

namespace wowlua::client {
namespace {

namespace fs = std::filesystem;

struct Template {
  WordList kinds;  // the values of --kind or --ci that get it
  std::string_view path;
  std::string_view text;
};

// `$name`, `$Name` and the like are filled in, in paths too.
constexpr Template kTemplates[] = {
    {{"addon"}, "wowlua.json", R"({
  "package": { "name": "$name", "version": "0.1.0", "authors": [$author] },
  "flavors": { $flavors }
}
)"},
    {{"library", "lua-library", "types"}, "wowlua.json", R"({
  "package": { "name": "$name", "version": "0.1.0", "kind": "$kind", "authors": [$author] }$rest
}
)"},
    {{"addon"}, "README.md", R"(# $Name

    wowlua dev               # install into the game, and again on every save
    wowlua build --release   # build into dist/release
)"},
    {{"library", "lua-library", "types"}, "README.md", R"(# $Name

To use it in an addon, add it to `dependencies` in that addon's `wowlua.json`.
)"},
    {{"addon"}, ".gitignore", "dist/\n"},
    {{"library", "lua-library", "types"}, ".gitignore", "dist/\nwowlua.lock\n"},
    {{"addon"}, "CHANGELOG.md", "# Changelog\n\n## 0.1.0\n\n- First version.\n"},
    {{"addon"}, "locales/enUS.json", R"({
  "LOADED": "Version {version} is loaded. Try /$name.",
  "HELLO": "Hello, {name}!"
}
)"},
    {{"addon"}, "src/main.wowlua", R"(import onLogin from "wowlua:lifecycle"
import L from "wowlua:locale"
import print from "wowlua:log"
import addon from "wowlua:meta"
import slash from "wowlua:slash"

@onLogin
function announce()
  print(L.LOADED({ version = addon.version }))
end

@slash("/$name")
function greet(message: string)
  print(L.HELLO({ name = message ~= "" and message or "Azeroth" }))
end
)"},
    {{"library"}, "src/init.wowlua", R"(export function greeting(name: string): string
  return `Hello, {name}!`
end
)"},
    {{"lua-library"}, "$Name.lua", R"(local _, ns = ...

ns["$Name"] = {
  greeting = function(name)
    return "Hello, " .. name .. "!"
  end,
}
)"},
    {{"types"}, "types/index.d.wowlua", "declare function Greeting(name: string): string\n"},
    {{"github"}, ".github/workflows/ci.yml", R"(name: CI
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Set the repository variable WOWLUA_GIT_URL to where you got wowlua.
      - name: Compile wowlua
        env:
          URL: ${{ vars.WOWLUA_GIT_URL }}
        run: |
          git clone --depth 1 -- "$URL" "$RUNNER_TEMP/wowlua"
          "$RUNNER_TEMP/wowlua/scripts/compile" wowlua
          echo "$RUNNER_TEMP/wowlua/build/bin" >> "$GITHUB_PATH"
      - run: wowlua build --release --deny-warnings --message-format github
)"},
};

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

std::string kebab_case(std::string_view text) {
  std::string name;
  char last = 0;
  for (const char c : text) {
    const bool letter = is_upper(c) || is_lower_or_digit(c);
    const bool starts_word =
        is_upper(c) ? !is_upper(last) : !is_upper(last) && !is_lower_or_digit(last);
    if (letter && starts_word && !name.empty()) name += '-';
    if (letter) name += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    last = c;
  }
  return name;
}

std::string pascal_case(std::string_view name) {
  std::string result;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool raise = (i == 0 || name[i - 1] == '-') && name[i] >= 'a';
    if (name[i] != '-') result += raise ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
  }
  return result;
}

std::string flavor_members(const std::vector<std::string>& names) {
  std::string members;
  for (const std::string& name : names) {
    const std::optional<FlavorId> flavor = find_flavor(name);
    if (!flavor)
      throw std::runtime_error("there is no flavor `" + name + "`; see `wowlua explain E4004`");
    const std::string member = '"' + std::string(flavor_name(*flavor)) + "\": {}";
    if (!members.contains(member)) members += (members.empty() ? "" : ", ") + member;
  }
  return members;
}

system::ChildResult git(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "git");
  return system::run_child({std::move(arguments), system::whole_path(folder), whole_environment()});
}

std::string quoted_author(const fs::path& folder) {
  std::string quoted;
  for (const char c : git(folder, {"config", "user.name"}).out) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) >= ' ') quoted += c;
  }
  return quoted.empty() ? "" : '"' + quoted + '"';
}

// In one sweep, so that a `$` in a value stays text.
std::string fill(std::string_view text, const std::map<std::string_view, std::string>& values) {
  std::string result;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        values, [&](const auto& each) { return text.starts_with(each.first); });
    result += found == values.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == values.end() ? 1 : found->first.size());
  }
  return result;
}

}  // namespace

// It compiles nothing, so it needs no daemon.
int run_new(Arguments& arguments, Terminal& terminal) {
  const Arguments::NewPackage& package = arguments.package;
  const fs::path folder =
      system::utf8_path(system::whole_path(fs::current_path(), system::utf8_path(package.path)));
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw std::runtime_error(
        package.path +
        " exists and is not an empty folder; `wowlua init` adopts an existing addon");
  }
  const std::string name =
      kebab_case(package.name.empty() ? folder.filename().string() : package.name);
  if (name.size() < 2 || name.size() > 64) {
    throw std::runtime_error(
        "a package's name needs 2 to 64 ASCII letters and digits; give one with --name");
  }
  const std::string flavors = flavor_members(package.flavors);
  std::string rest = flavors.empty() ? "" : ",\n  \"flavors\": { " + flavors + " }";
  if (package.kind == "lua-library")
    rest += ",\n  \"lua-library\": { \"files\": [\"" + pascal_case(name) + ".lua\"] }";

  fs::create_directories(folder);
  const std::map<std::string_view, std::string> values = {
      {"$name", name},
      {"$Name", pascal_case(name)},
      {"$kind", package.kind},
      {"$author", quoted_author(folder)},
      {"$flavors", flavors.empty() ? flavor_members({"standard"}) : flavors},
      {"$rest", rest}};
  for (const Template& each : kTemplates) {
    if (!is_one_of(package.kind, each.kinds) && !is_one_of(package.ci, each.kinds)) continue;
    const fs::path path = folder / fill(each.path, values);
    fs::create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << fill(each.text, values) << std::flush)) {
      throw std::runtime_error("cannot write " + path.string());
    }
  }
  const bool no_git = !package.no_git && !git(folder, {"rev-parse", "--git-dir"}).ok &&
                      !git(folder, {"init", "--quiet"}).ok;
  terminal.show(protocol::Status{"Created", package.kind + " " + name + " in " + package.path +
                                                (no_git ? ", but no git repository" : "")});
  return protocol::kSuccess;
}

}  // namespace wowlua::client
