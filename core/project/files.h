#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/source_tree.h"
#include "support/diagnostic.h"

namespace wowlua::project {

using namespace manifest;

// What the client can load besides code.
constexpr std::string_view kMediaFiles =
    "*.{blp,tga,png,jpg,jpeg,ogg,mp3,wav,ttf,otf,m2,skin,anim,wmo,avi}";

// What an addon with no manifest ships: that, and the papers that go with it.
constexpr std::string_view kAssetPatterns[] = {
    kMediaFiles,
    "**/{licen[cs]e,copying,readme,changelog,changes,ofl}{,*.txt,*.md}",
    "*licen[cs]e{,s}.txt",
};

// Which files of a project are wanted. A pattern that matches a folder covers its files.
struct FileRules {
  std::string out;
  std::string libs_folder;                   // its assets ship even if git ignores them
  std::optional<std::string> source_folder;  // where to look for sources, if anywhere
  // The root is laid out as an addon, not as a package: its TOCs are no assets, and `tests` is a
  // folder like any other.
  bool addon_layout = false;
  std::vector<std::string> assets;
  std::vector<std::string> exclude_assets;
  std::vector<std::string> plain_copy;
  std::vector<std::string> libraries;        // further folders that are like `libs_folder`
  std::vector<std::string> license_folders;  // whose licence files are assets; "" is the root
  // For a zip: an asset that git does not track ships only if one of these patterns covers it.
  std::optional<std::vector<std::string>> untracked;
  bool shipping_rule = true;  // false finds also what may not ship
};

// Each list is sorted.
struct FoundFiles {
  std::vector<std::string> sources;
  std::vector<std::string> assets;
  std::vector<std::string> plain_copies;
  std::vector<std::string> bindings;
  std::vector<std::string> licenses;  // of the libraries
};

// Passes over hidden entries, the output, and what the rule in `shipping.h` keeps back.
FoundFiles find_files(Snapshot& snapshot, const FileRules& rules, Diagnostics& diagnostics);

// The licence files in the root of a repository, for the zips of members that have none.
std::vector<std::string> root_licenses(SourceTree& tree, const std::string& manifest);

bool is_source_name(std::string_view name);

}  // namespace wowlua::project
