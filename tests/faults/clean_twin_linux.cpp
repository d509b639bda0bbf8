#include "tests/faults/clean_twin.h"

#include <algorithm>
#include <array>
#include <set>

#include "support/text.h"
#include "tests/faults/faults.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

const std::string kTwin = "../twin";  // as deep as the project, for paths that lead out of it

// Makes `to` the same as `from`, less `dist`. Writing only what differs makes a step much cheaper.
void mirror(const fs::path& from, const fs::path& to) {
  std::map<std::string, fs::file_type> present;
  const auto type_of = [](const fs::directory_entry& entry) {
    return entry.is_symlink()     ? fs::file_type::symlink
           : entry.is_directory() ? fs::file_type::directory
                                  : fs::file_type::regular;
  };
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(to))
    present.emplace(entry.path().filename(), type_of(entry));
  for (const auto& entry : fs::directory_iterator(from)) {
    const std::string name = entry.path().filename();
    if (name == "dist") continue;
    const fs::path copy = to / name;
    const auto before = present.extract(name);
    // git's objects never change, so the two can share them.
    if (name == "objects") {
      if (!before) fs::create_directory_symlink(entry, copy);
      continue;
    }
    const fs::file_type type = type_of(entry);
    const bool kept = before && before.mapped() == type && type != fs::file_type::symlink;
    if (before && !kept) fs::remove_all(copy);
    if (type == fs::file_type::symlink) {
      fs::copy_symlink(entry, copy);
    } else if (type == fs::file_type::directory) {
      mirror(entry, copy);
    } else if (const size_t size = entry.file_size(); size >= kPastTheLimit) {
      put_file(copy, "");
      fs::resize_file(copy, size);
    } else if (const std::string bytes = get_file(entry.path());
               !kept || fs::file_size(copy) != size || get_file(copy) != bytes) {
      put_file(copy, bytes);
    }
  }
  for (const auto& [name, type] : present) fs::remove_all(to / name);
}

// Without the notes on backups, the game and the watcher, which a clean build has no cause for.
Words findings(const Built& built) {
  constexpr std::array kOfTheSurroundings = {"someone else", "polled", "no client", "/backups/",
                                             "no longer builds"};
  Words lines;
  for (const std::string_view line : split(built.diagnostics, "\n")) {
    const auto is_in_line = [&](const char* words) { return contains(line, words); };
    if (std::ranges::any_of(kOfTheSurroundings, is_in_line)) continue;
    lines.emplace_back(line);
    while (contains(lines.back(), "/twin/"))
      lines.back() = replaced(lines.back(), "/twin/", "/checkout/");
  }
  return lines;
}

// The AddOn folder, maps folder or zip that a file of `dist` belongs to.
std::string output_of(std::string_view path) {
  size_t end = 0;
  const int depth = 2 + (path.starts_with("targets/") ? 1 : 0) + (path.contains("/.maps/") ? 1 : 0);
  for (int i = 0; i < depth && end != std::string_view::npos; ++i) end = path.find('/', end + 1);
  return std::string(path.substr(0, end));
}

void expect_tree(const Tree& found, const Tree& wanted, const std::string& folder) {
  if (found == wanted) return;
  const auto [a, b] = std::ranges::mismatch(found, wanted);
  FAIL(folder << " has " << (a == found.end() ? "no more" : a->first + ":\n" + a->second)
              << "\nand a clean build has "
              << (b == wanted.end() ? "no more" : b->first + ":\n" + b->second));
}

}  // namespace

Built CleanTwin::expect_same(const std::string& command) const {
  // Before the build, as that may write the lock.
  mirror(box_.at(), box_.at(kTwin));
  const bool installs = command.starts_with("install");
  Built built = box_.json(command);
  const Built clean = box_.json(
      (installs ? replaced(command, "install", "build") : command) + " --no-daemon --no-cache",
      kTwin);
  REQUIRE(findings(built) == findings(clean));
  REQUIRE(built.exit == clean.exit);
  REQUIRE(built.exit <= 1);
  REQUIRE(built.id == clean.id);
  REQUIRE(box_.read("wowlua.lock") == box_.read(kTwin + "/wowlua.lock"));
  if (!built.ok) return built;

  std::map<std::string, Tree> outputs;
  for (auto& [path, bytes] : box_.tree(kTwin + "/dist")) {
    if (path.starts_with('.') || path.ends_with(".gitignore")) continue;
    const std::string output = output_of(path);
    if (output == path) {
      expect_tree({{path, box_.read("dist/" + path)}}, {{path, bytes}}, "dist");
    } else {
      outputs[output][path.substr(output.size() + 1)] = std::move(bytes);
    }
  }
  REQUIRE(!outputs.empty());
  for (const auto& [output, files] : outputs) {
    expect_tree(box_.tree("dist/" + output), files, output);
    if (!installs || output.contains("/.maps/")) continue;
    const std::string folder = fs::path(kInstalled).replace_filename(fs::path(output).filename());
    expect_tree(installed(box_, folder), files, folder);
  }
  return built;
}

}  // namespace wowlua::test
