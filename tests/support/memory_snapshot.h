#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "manifest/source_tree.h"
#include "support/git_index.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::test {

using Files = std::map<std::string, std::string>;

// A project in memory, which records what was asked of it.
class MemorySnapshot : public manifest::SourceTree, private Repository {
 public:
  explicit MemorySnapshot(Files contents = {}) : files(std::move(contents)) {}

  std::shared_ptr<const std::string> read(const std::string& path) override {
    reads.push_back(path);
    const auto found = files.find(follow_links(path));
    return found == files.end() ? nullptr : std::make_shared<const std::string>(found->second);
  }

  std::vector<DirEntry> list(const std::string& folder, Filter keep) override {
    std::vector<DirEntry> kept;
    for (const auto& [name, entry] : entries(folder)) {
      if (keep(entry)) kept.push_back(entry);
    }
    listings.emplace_back(folder, std::move(keep));
    return kept;
  }

  std::optional<std::string> find(const std::string& path) override {
    if (files.contains(follow_links(path))) return path;
    for (const auto& file : files) {
      if (equal_ignoring_case(file.first, path)) return file.first;
    }
    return std::nullopt;
  }

  Repository& repository() override { return *this; }

  Files files;
  Files links;  // from a link's path to the folder that it leads to
  std::vector<std::string> reads;
  std::vector<std::pair<std::string, Filter>> listings;

 private:
  std::string text_at(const std::string& folder, const std::string& name) const {
    const auto found = files.find(join_path(folder, name));
    return found == files.end() ? "" : found->second;
  }

  std::vector<std::string> tracked(const std::string& top) override {
    return read_git_index([&](const std::string& name) {
      return std::make_shared<const std::string>(text_at(top, ".git/" + name));
    });
  }
  IgnoreSettings ignore_settings(const std::string& top) override {
    return {false, text_at(top, ".git/info/exclude")};
  }
  IgnoreFiles ignore_files(const std::string& folder) override {
    return {text_at(folder, ".gitignore"), text_at(folder, ".ignore")};
  }

  std::string follow_links(const std::string& path) const {
    std::string real;
    for (const std::string_view part : split(path, "/")) {
      real = join_path(real, part);
      if (const auto link = links.find(real); link != links.end()) real = link->second;
    }
    return real;
  }

  std::map<std::string, DirEntry> entries(const std::string& folder) const {
    std::string start = follow_links(folder);
    if (!start.empty()) start += '/';
    std::map<std::string, DirEntry> found;
    for (const Files* paths : {&files, &links}) {
      for (auto at = paths->lower_bound(start); at != paths->end(); ++at) {
        if (!at->first.starts_with(start)) break;
        const size_t slash = at->first.find('/', start.size());
        const std::string name = at->first.substr(start.size(), slash - start.size());
        const bool link = paths == &links && slash == std::string::npos;
        found[name] = {name, link || slash != std::string::npos, link};
      }
    }
    return found;
  }
};

}  // namespace wowlua::test
