#include "output/replacer.h"

#include <format>
#include <utility>

#include "support/path.h"

namespace wowlua::output {

using disk::Kind;

Replacer::Replacer(WriterDisk& disk, const std::string& folder, const Ledger& ledger,
                   std::string backups, Diagnostics& notes)
    : disk_(disk),
      folder_(folder),
      ledger_(ledger),
      backups_(std::move(backups), file_name(folder), disk),
      notes_(notes) {}

void Replacer::save_if_edited(const std::string& path, OnDisk& known) {
  if (known.kind != disk::Kind::File || known.saved || ledger_.wrote(path, known.hash)) return;
  const std::string original = join_path(folder_, path);
  if (disk_.status(original).kind != disk::Kind::File) return;
  const std::lock_guard lock(mutex_);
  const std::string backup = backups_.copy(original, path);
  tell_of_edit(path, backup);
  known = {disk::Kind::File, disk_.hash(backup), true};  // it may have been edited again
}

void Replacer::put(const std::string& temporary, const std::string& path, const OnDisk& known) {
  const std::string target = join_path(folder_, path);
  try {
    if (known.kind != disk::Kind::File && disk_.rename(temporary, target)) return;
    if (!disk_.exchange(temporary, target)) {
      if (!may_go(disk_.look(target), path, known)) keep(target, path);
      return disk_.replace(temporary, target);
    }
  } catch (const Failure&) {
    disk_.discard(temporary);
    throw;
  }
  dispose(temporary, path, known);
}

bool Replacer::take_away(const std::string& temporary, const std::string& path,
                         const OnDisk& known) {
  const std::string target = join_path(folder_, path);
  if (disk_.status(target).kind != disk::Kind::File) return false;
  if (!disk_.rename(target, temporary)) {
    if (disk_.status(target).kind == disk::Kind::Missing) return false;
    disk::fail("delete", target, std::make_error_code(std::errc::file_exists));
  }
  dispose(temporary, path, known);
  return true;
}

void Replacer::move_aside(const std::string& path) {
  const std::string original = join_path(folder_, path);
  const std::lock_guard lock(mutex_);
  notes_.push_back(note(std::format("moved {} to {}", original, backups_.move(original, path))));
}

bool Replacer::may_go(const OnDisk& found, const std::string& path, const OnDisk& known) const {
  if (found.kind != disk::Kind::File) return found.kind == disk::Kind::Missing;
  return ledger_.wrote(path, found.hash) || (known.saved && found.hash == known.hash);
}

void Replacer::dispose(const std::string& displaced, const std::string& path, const OnDisk& known) {
  bool ours = false;
  try {
    ours = may_go(disk_.look(displaced), path, known);
  } catch (const Failure&) {
    ours = false;  // what cannot be read may still be moved
  }
  if (ours) return disk_.remove_file(displaced);
  try {
    keep(displaced, path);
  } catch (Failure& failure) {
    // Under its present name, the next build would take it for a leftover of ours.
    const std::string beside = join_path(folder_, path) + disk::new_temporary_prefix() + "kept";
    failure.diagnostic.notes.push_back(
        std::format("what someone else had put at {} is now {}", join_path(folder_, path),
                    disk_.rename(displaced, beside) ? beside : displaced));
    throw;
  }
}

void Replacer::keep(const std::string& original, const std::string& path) {
  const std::lock_guard lock(mutex_);
  tell_of_edit(path, backups_.move(original, path));
}

void Replacer::tell_of_edit(const std::string& path, const std::string& backup) {
  notes_.push_back(note(std::format("{} was changed by someone else; that version is now {}",
                                    join_path(folder_, path), backup)));
}

}  // namespace wowlua::output
