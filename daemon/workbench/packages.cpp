#include "workbench/packages.h"

#include <format>
#include <utility>

#include "support/path.h"

namespace wowlua::workbench {
namespace {

Hash key_of(const Archive& archive) {
  Hash key = digest(tool_identity(), std::string("zip"), Zipper::libraries(), archive.time);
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

Packages::Packages(const Selection& selection, Workbench& bench, Session& session)
    : selection_(selection),
      bench_(bench),
      session_(session),
      archives_(plan_archives(selection, bench, session.request())),
      out_(selection.cells[0].build().load()->project->out),
      folder_(join_path(bench.destinations.dist(out_), kPackages)),
      options_(bench.destinations.write_options(session.request(), *selection.workspace,
                                                selection.builds())),
      ledger_(bench.destinations.ledger_in_dist(out_, std::string(kPackages))),
      zipper_(bench.graph.for_each) {
  if (options_.guard.is_protected(folder_)) throw Failure{protected_error(folder_)};
  if (disk::link_status(folder_).kind == disk::Kind::Link) {
    throw Failure{
        diagnose(E4331, std::format("{} is a link, and wowlua writes through none", folder_))};
  }
  require_way_to(folder_);
  ledger_.refresh();
  for (const Archive& archive : archives_) {
    const std::string path = join_path(folder_, archive.name);
    Zip& zip = zips_.emplace_back(Zip{.found = WriterDisk::system().look(path)});
    if (zip.found.kind != disk::Kind::File && zip.found.kind != disk::Kind::Missing) {
      options_.guard.allow_moving(path);
    }
    // The cache knows what a zip of these files hashes to, so one that is right is not made again.
    zip.wanted = *bench.shared.cache.get(key_of(archive), [&] {
      return hash_bytes(zip.bytes = zipper_.zip(archive.files, archive.time));
    });
    if (zip.found.hash != zip.wanted) zipper_.deflate_new(archive.files);
    // Only the first zip waits in memory. The others are put together again from their compressed
    // files when they are written, so that memory does not grow with their number.
    if (zips_.size() > 1) std::string().swap(zip.bytes);
  }
}

void Packages::write(Written& result) {
  WriterDisk& disk = WriterDisk::system();
  disk.make_folder(folder_, options_.umask);
  const disk::Handle lock = disk.lock(folder_);
  const bool others_wrote = ledger_.refresh();
  Replacer replacer(disk, folder_, ledger_, options_.backups, result.notes);
  std::vector<std::string> paths;
  for (size_t i = 0; i < archives_.size(); ++i) {
    const Archive& archive = archives_[i];
    Zip& zip = zips_[i];
    const std::string path = join_path(folder_, archive.name);
    if (others_wrote) zip.found = disk.look(path);
    const bool current = zip.found.hash == zip.wanted;
    if (!current && zip.bytes.empty()) {
      zip.wanted = hash_bytes(zip.bytes = zipper_.zip(archive.files, archive.time));
    }
    if (!ledger_.wrote(archive.name, zip.wanted)) {
      ledger_.add({{archive.name, zip.wanted}}, options_.umask);
    }
    if (!current) {
      const std::string temporary = join_path(folder_, disk::new_temporary_prefix());
      replacer.save_if_edited(archive.name, zip.found);
      disk.write(temporary, std::exchange(zip.bytes, {}), options_.umask);
      replacer.put(temporary, archive.name, zip.found);
      ++result.written;
    }
    session_.status(current ? "Unchanged" : "Packaged", relative_path(path, bench_.root()));
    paths.push_back(join_path(kPackages, archive.name));
  }
  ignore_outputs(bench_.destinations.dist(out_), paths, options_.umask);
  for (const Selected& cell : selection_.cells) {
    if (!cell.shares) archive_maps(cell, bench_.shared.home, options_.umask);
  }
}

}  // namespace wowlua::workbench
