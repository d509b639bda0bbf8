#include "output/installs.h"

#include <algorithm>
#include <format>

#include "disk/disk.h"
#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::output {
namespace {

// Then come five fields for each folder, each ended by a zero byte, which no path holds.
constexpr std::string_view kInstallsTitle = "wowlua installs 1\n";
constexpr size_t kInstallFields = 5;
constexpr uint32_t kOwnerOnly = 077;

std::string record_path(const std::string& home) { return join_path(home, "installs/record"); }

std::vector<Install> parse_installs(std::string_view text) {
  if (!text.starts_with(kInstallsTitle)) return {};
  const std::vector<std::string_view> fields =
      split(text.substr(kInstallsTitle.size()), std::string_view("\0", 1));
  std::vector<Install> installs;
  for (size_t i = 0; i + kInstallFields <= fields.size(); i += kInstallFields) {
    Install each{std::string(fields[i]), std::string(fields[i + 1]), std::string(fields[i + 2]),
                 std::string(fields[i + 3])};
    for (const std::string_view name : split(fields[i + 4], " ")) {
      if (const auto flavor = find_flavor(name)) each.flavors |= flavor_bit(*flavor);
    }
    installs.push_back(std::move(each));
  }
  return installs;
}

std::string format_installs(const std::vector<Install>& installs) {
  std::string text(kInstallsTitle);
  for (const Install& each : installs) {
    std::string flavors = " ";  // no field may be empty
    for (size_t id = 0; id < flavor_table().size(); ++id) {
      if ((each.flavors & flavor_bit(id)) != 0) flavors.append(flavor_table()[id].name) += ' ';
    }
    for (const std::string& field : {each.project, each.folder, each.game, each.client, flavors}) {
      text.append(field) += '\0';
    }
  }
  return text;
}

}  // namespace

std::vector<Install> read_installs(const std::string& home, const std::string& project) {
  std::vector<Install> installs = parse_installs(disk::read_file(record_path(home)).value_or(""));
  std::erase_if(installs, [&](const Install& each) { return each.project != project; });
  return installs;
}

void change_installs(const std::string& home, const std::vector<Install>& added,
                     const std::vector<Install>& removed) {
  if (added.empty() && removed.empty()) return;
  const std::string path = record_path(home);
  const std::string folder(parent_path(path));
  disk::make_folders(folder, kOwnerOnly);
  const disk::Handle lock = disk::lock_folder(folder);
  const std::string text = disk::read_file(path).value_or("");
  if (text.starts_with("wowlua installs ") && !text.starts_with(kInstallsTitle)) {
    throw Failure{diagnose(E4331, path + " was written by a newer wowlua")};
  }
  std::vector<Install> installs = parse_installs(text);
  std::erase_if(installs, [&](const Install& each) {
    return std::ranges::contains(removed, each) ||
           std::ranges::contains(added, each.folder, &Install::folder);
  });
  installs.append_range(added);
  disk::write_file(path, format_installs(installs), kOwnerOnly);
}

}  // namespace wowlua::output
