#pragma once

#include <mutex>
#include <string>

#include "output/backups.h"
#include "output/ledger.h"
#include "support/diagnostic.h"

namespace wowlua::output {

// Replaces and deletes the files of one folder without losing anyone's work.
//
// Looking at a file and then replacing it is not enough, as an editor may save in between. So the
// old file is first renamed out of the editor's reach, and then looked at. If the ledger lists it,
// it is deleted; anything else goes to the backups. A system that cannot swap two names gets the
// next best: a look just before the rename. All paths but the temporaries' start at the folder.
// Thread-safe, while nobody changes the ledger.
class Replacer {
 public:
  Replacer(WriterDisk& disk, const std::string& folder, const Ledger& ledger, std::string backups,
           Diagnostics& notes);

  // Copies a file that is known to be someone else's, so that not even a crash can lose it.
  void save_if_edited(const std::string& path, OnDisk& known);
  // Even after a failure, `temporary` is no longer the caller's to delete.
  void put(const std::string& temporary, const std::string& path, const OnDisk& known);
  // By way of the free name `temporary`. False if no file is there.
  bool take_away(const std::string& temporary, const std::string& path, const OnDisk& known);
  // Moves whatever is there to the backups.
  void move_aside(const std::string& path);

 private:
  bool may_go(const OnDisk& found, const std::string& path, const OnDisk& known) const;
  void dispose(const std::string& displaced, const std::string& path, const OnDisk& known);
  void keep(const std::string& original, const std::string& path);
  void tell_of_edit(const std::string& path, const std::string& backup);

  WriterDisk& disk_;
  const std::string& folder_;
  const Ledger& ledger_;
  std::mutex mutex_;  // for these two
  Backups backups_;
  Diagnostics& notes_;
};

}  // namespace wowlua::output
