#include "link/trace.h"

#include <zip.h>

#include <algorithm>
#include <format>

#include "commands/handlers.h"
#include "support/path.h"
#include "support/text.h"
#include "workbench/selection.h"

namespace wowlua::commands {
namespace {

constexpr zip_uint64_t kLargestMap = zip_uint64_t{256} << 20;

link::KnownBuild::Read folder_reader(std::string folder) {
  return [folder = std::move(folder)](const std::string& path) {
    return disk::read_file(join_path(folder, path));
  };
}

// `read_shipped` may be empty.
void add_build(std::vector<link::KnownBuild>& builds, const link::KnownBuild::Read& read_map,
               link::KnownBuild::Read read_shipped) {
  const std::optional<std::string> id = read_map(std::string(link::kBuildIdFile));
  std::optional<link::BuildRecord> record =
      link::read_record(read_map(std::string(link::kRecordFile)).value_or(""));
  if (!id || !record) return;
  auto functions = [read = std::move(read_shipped)](const std::string& path) {
    return pipeline::scan(read ? read(path).value_or("") : "").scan.functions;
  };
  builds.push_back({std::string(trim(*id)), std::move(*record), read_map, std::move(functions)});
}

// After `build --out`, the folder beside the maps is that of an older build.
bool holds_build(const std::string& addon, const std::string& maps) {
  const std::string id(trim(disk::read_file(join_path(maps, link::kBuildIdFile)).value_or("")));
  const std::vector<DirEntry> entries = disk::list_folder(addon);
  return std::ranges::any_of(entries, [&](const DirEntry& entry) {
    return has_extension(entry.name, ".toc") &&
           disk::read_file(join_path(addon, entry.name)).value_or("").contains(id);
  });
}

void find_in_dist(std::vector<link::KnownBuild>& builds, const std::string& dist) {
  std::multimap<int64_t, std::pair<std::string, std::string>, std::greater<>> newest_first;
  std::vector<std::string> cells;
  for (const std::string& parent : {dist, join_path(dist, kTargets)}) {
    for (const DirEntry& entry : disk::list_folder(parent))
      cells.push_back(join_path(parent, entry.name));
  }
  for (const std::string& folder : cells) {
    for (const DirEntry& addon : disk::list_folder(join_path(folder, kMaps))) {
      const std::string maps = std::format("{}/{}/{}", folder, kMaps, addon.name);
      newest_first.insert({disk::status(join_path(maps, link::kBuildIdFile)).modified_ns,
                           {maps, join_path(folder, addon.name)}});
    }
  }
  for (const auto& [time, folders] : newest_first) {
    const auto& [maps, addon] = folders;
    add_build(builds, folder_reader(maps),
              holds_build(addon, maps) ? folder_reader(addon) : nullptr);
  }
}

void find_in_archive(std::vector<link::KnownBuild>& builds, const std::string& archive) {
  for (const DirEntry& addon : disk::list_folder(archive)) {
    add_build(builds, folder_reader(join_path(archive, addon.name)), nullptr);
  }
}

void find_in_zip(std::vector<link::KnownBuild>& builds, const std::string& path) {
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr)
    throw Failure{diagnose(E4340, std::format("cannot read {} as a zip", path))};
  const std::shared_ptr<zip_t> zip(opened, zip_discard);
  for (zip_int64_t i = 0; i < zip_get_num_entries(opened, 0); ++i) {
    const char* name = zip_get_name(opened, static_cast<zip_uint64_t>(i), 0);
    if (name == nullptr || file_name(name) != link::kRecordFile) continue;
    const auto read = [zip, folder = std::string(parent_path(name))](
                          const std::string& file) -> std::optional<std::string> {
      zip_stat_t entry;
      if (zip_stat(zip.get(), join_path(folder, file).c_str(), 0, &entry) != 0 ||
          entry.size > kLargestMap) {
        return std::nullopt;
      }
      const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
          zip_fopen_index(zip.get(), entry.index, 0), zip_fclose);
      std::string bytes(entry.size, '\0');
      if (!stream || zip_fread(stream.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
        return std::nullopt;
      }
      return bytes;
    };
    add_build(builds, read, nullptr);
  }
}

}  // namespace

bool run_trace(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const std::string wanted = lowercase(request.tracing.build);
  std::vector<link::KnownBuild> builds;
  if (!request.tracing.maps.empty()) {
    find_in_zip(builds, disk::absolute(request.tracing.maps, request.directory));
  } else {
    // A project that no longer loads may still have the maps of its last good build.
    const Hashed<Workspace> workspace = bench.live_workspace.read(manifest_name(request));
    for (const std::string& out : output_folders(*workspace, bench, request))
      find_in_dist(builds, bench.destinations.dist(out));
    // The archive serves only a build that is asked for by its id.
    const std::string archive = join_path(bench.shared.home, "maps");
    for (const DirEntry& id : disk::list_folder(archive)) {
      if (wanted.empty() ? request.tracing.text.contains(id.name) : id.name.starts_with(wanted)) {
        find_in_archive(builds, join_path(archive, id.name));
      }
    }
  }
  std::set<std::string> matches;
  for (const link::KnownBuild& build : builds) {
    if (!wanted.empty() && build.id.starts_with(wanted)) matches.insert(build.id);
  }
  if (matches.size() > 1) {
    throw Failure{diagnose(E4343, std::format("`{}` starts the id of several builds: {}", wanted,
                                              join({matches.begin(), matches.end()}, ", ")))};
  }

  const link::Traced traced = link::trace(request.tracing.text, builds, wanted);
  session.reply(protocol::Output{traced.text});
  constexpr const char* kHelp =
      "build the same sources again, which gives the same id, or name a zip of its maps with "
      "--maps";
  if (builds.empty()) throw Failure{diagnose(E4343, "there are no maps to trace with", {}, kHelp)};
  for (const std::string& id : traced.unknown_builds) {
    session.report(diagnose(E4343, "there is no map for build " + id, {}, kHelp));
  }
  return traced.unknown_builds.empty();
}

}  // namespace wowlua::commands
