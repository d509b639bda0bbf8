#include "link/trace.h"

#include <fmt/core.h>
#include <minizip/unzip.h>

#include <algorithm>
#include <array>

#include "commands/commands.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr uint64_t kLargestMap = uint64_t{256} << 20;

KnownBuild::Read folder_reader(std::string folder) {
  return [folder = std::move(folder)](const std::string& path) {
    return disk::read_file(join_path(folder, path));
  };
}

// `read_shipped` may be empty.
void add_build(std::vector<KnownBuild>& builds, const KnownBuild::Read& read_map,
               KnownBuild::Read read_shipped) {
  const std::optional<std::string> id = read_map(std::string(kBuildIdFile));
  std::optional<BuildRecord> record = read_record(read_map(std::string(kRecordFile)).value_or(""));
  if (!id || !record) return;
  auto functions = [read = std::move(read_shipped)](const std::string& path) {
    return scan(read ? read(path).value_or("") : "").scan.functions;
  };
  builds.push_back({std::string(trim(*id)), std::move(*record), read_map, std::move(functions)});
}

// After `build --out`, the folder beside the maps is that of an older build.
bool holds_build(const std::string& addon, const std::string& maps) {
  const std::string id(trim(disk::read_file(join_path(maps, kBuildIdFile)).value_or("")));
  const std::vector<DirEntry> entries = disk::list_folder(addon);
  return std::any_of(entries.begin(), entries.end(), [&](const DirEntry& entry) {
    return has_extension(entry.name, ".toc") &&
           disk::read_file(join_path(addon, entry.name)).value_or("").find(id) != std::string::npos;
  });
}

void find_in_dist(std::vector<KnownBuild>& builds, const std::string& dist) {
  std::multimap<int64_t, std::pair<std::string, std::string>, std::greater<>> newest_first;
  for (const DirEntry& profile : disk::list_folder(dist)) {
    const std::string folder = join_path(dist, profile.name);
    for (const DirEntry& addon : disk::list_folder(join_path(folder, kMaps))) {
      const std::string maps = fmt::format("{}/{}/{}", folder, kMaps, addon.name);
      newest_first.insert({disk::status(join_path(maps, kBuildIdFile)).modified_ns,
                           {maps, join_path(folder, addon.name)}});
    }
  }
  for (const auto& [time, folders] : newest_first) {
    const auto& [maps, addon] = folders;
    add_build(builds, folder_reader(maps),
              holds_build(addon, maps) ? folder_reader(addon) : nullptr);
  }
}

void find_in_archive(std::vector<KnownBuild>& builds, const std::string& archive) {
  for (const DirEntry& addon : disk::list_folder(archive)) {
    add_build(builds, folder_reader(join_path(archive, addon.name)), nullptr);
  }
}

std::optional<std::string> read_entry(unzFile zip, const std::string& name) {
  unz_file_info64 entry;
  if (unzLocateFile(zip, name.c_str(), 1) != UNZ_OK ||
      unzGetCurrentFileInfo64(zip, &entry, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      entry.uncompressed_size > kLargestMap || unzOpenCurrentFile(zip) != UNZ_OK) {
    return std::nullopt;
  }
  std::string bytes(entry.uncompressed_size, '\0');
  const int count = unzReadCurrentFile(zip, bytes.data(), static_cast<unsigned>(bytes.size()));
  // Closing checks the CRC.
  if (unzCloseCurrentFile(zip) != UNZ_OK || count != std::ssize(bytes)) return std::nullopt;
  return bytes;
}

void find_in_zip(std::vector<KnownBuild>& builds, const std::string& path) {
  const std::shared_ptr<void> zip(unzOpen64(path.c_str()), unzClose);
  if (!zip) throw Failure{error("E4340", fmt::format("cannot read {} as a zip", path))};
  std::vector<std::string> folders;
  for (int at = unzGoToFirstFile(zip.get()); at == UNZ_OK; at = unzGoToNextFile(zip.get())) {
    std::array<char, 1024> name{};
    unzGetCurrentFileInfo64(zip.get(), nullptr, name.data(), name.size() - 1, nullptr, 0, nullptr,
                            0);
    if (file_name(name.data()) == kRecordFile) folders.emplace_back(parent_path(name.data()));
  }
  for (const std::string& folder : folders) {
    const auto read = [zip, folder](const std::string& file) {
      return read_entry(zip.get(), join_path(folder, file));
    };
    add_build(builds, read, nullptr);
  }
}

}  // namespace

bool run_trace(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const std::string wanted = lowercase(request.build);
  std::vector<KnownBuild> builds;
  if (!request.maps.empty()) {
    find_in_zip(builds, disk::absolute(request.maps, request.directory));
  } else {
    // A project that no longer loads may still have the maps of its last good build.
    const Hashed<LoadedProject> loaded = bench.build(request).load();
    find_in_dist(builds, bench.dist(loaded->project.value_or(Project{})));
    // The archive serves only a build that is asked for by its id.
    const std::string archive = join_path(bench.shared().home, "maps");
    for (const DirEntry& id : disk::list_folder(archive)) {
      if (wanted.empty() ? request.text.find(id.name) != std::string::npos
                         : id.name.starts_with(wanted)) {
        find_in_archive(builds, join_path(archive, id.name));
      }
    }
  }
  std::set<std::string> matches;
  for (const KnownBuild& build : builds) {
    if (!wanted.empty() && build.id.starts_with(wanted)) matches.insert(build.id);
  }
  if (matches.size() > 1) {
    throw Failure{error("E4343", fmt::format("`{}` starts the id of several builds: {}", wanted,
                                             join({matches.begin(), matches.end()}, ", ")))};
  }

  const Traced traced = trace(request.text, builds, wanted);
  session.reply(protocol::Output{traced.text});
  constexpr const char* kHelp =
      "build the same sources again, which gives the same id, or name a zip of its maps with "
      "--maps";
  if (builds.empty()) throw Failure{error("E4343", "there are no maps to trace with", {}, kHelp)};
  for (const std::string& id : traced.unknown_builds) {
    session.report(error("E4343", "there is no map for build " + id, {}, kHelp));
  }
  return traced.unknown_builds.empty();
}

}  // namespace wowlua
