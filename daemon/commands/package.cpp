#include "commands/package.h"

#include <format>

#include "support/path.h"

namespace wowlua {
namespace {

constexpr const char* kPackages = "packages";

Hash key_of(const Archive& archive) {
  Hash key = digest(tool_identity(), std::string("zip"), archive.time);
  for (const auto& [path, content] : archive.files) key = digest(key, path, content.hash);
  return key;
}

void archive_maps(const Selected& cell, const std::string& home, uint32_t umask) {
  const std::string folder =
      std::format("{}/maps/{}/{}", home, cell.build().id(), cell.build().load()->project->name);
  for (const auto& [path, content] : cell.build().maps().files) {
    const std::string file = join_path(folder, path);
    if (disk::hash_file(file) != content.hash)
      disk::write_file(file, content.pieces[0].bytes(), umask);
  }
}

}  // namespace

void write_packages(const Selection& selection, const std::vector<Archive>& archives,
                    Workbench& bench, Session& session, Written& result) {
  const uint32_t umask = session.request().umask;
  const std::string out = selection.cells[0].build().load()->project->out;
  const std::string folder = join_path(bench.dist(out), kPackages);
  const WriteOptions options =
      bench.write_options(session.request(), *selection.workspace, selection.builds(), nullptr);
  if (options.guard.is_protected(folder)) throw Failure{protected_error(folder)};
  if (disk::link_status(folder).kind == disk::Kind::Link) {
    throw Failure{
        error("E4331", std::format("{} is a link, and wowlua writes through none", folder))};
  }
  disk::make_folders(folder, umask);
  const disk::Handle lock = disk::lock_folder(folder);
  Ledger ledger(bench.ledger_in_dist(out, kPackages));
  ledger.refresh();
  Backups backups(options.backups, kPackages);
  Zipper zipper(bench.for_each());
  for (const Archive& archive : archives) {
    const std::string path = join_path(folder, archive.name);
    std::string bytes;
    const auto make = [&] { return hash_bytes(bytes = zipper.zip(archive.files, archive.time)); };
    // The cache knows what a zip of these files hashes to, so one that is right is not made again.
    Hash wanted = *bench.shared().cache.get(key_of(archive), make);
    const Hash found = disk::hash_file(path);
    if (found != wanted && bytes.empty()) wanted = make();
    if (found != wanted && found != Hash{} && !ledger.wrote(archive.name, found)) {
      result.notes.push_back(
          note(std::format("{} was not written by wowlua; that version is now {}", path,
                           backups.copy(path, archive.name))));
    }
    if (!ledger.wrote(archive.name, wanted)) ledger.add({{archive.name, wanted}}, umask);
    if (found != wanted) {
      disk::write_file(path, bytes, umask);
      ++result.written;
    }
    session.status(found == wanted ? "Unchanged" : "Packaged", relative_path(path, bench.root()));
  }
  for (const Selected& cell : selection.cells) {
    if (!cell.shares) archive_maps(cell, bench.shared().home, umask);
  }
}

}  // namespace wowlua
