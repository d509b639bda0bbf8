#pragma once

#include <map>
#include <string>
#include <vector>

#include "output/writer_disk.h"

namespace wowlua::output {

// What we have written into one folder.
//
// The folders that we write are not ours alone: an author tries out a fix in the installed file, or
// keeps notes beside it. Names and times cannot tell such a file from one of ours, so the ledger
// holds the hash of every version that we have put at each path. A file whose hash is there can be
// built again, and may be replaced or deleted. Any other is someone's work.
//
// What must stay true:
// - A line is appended before its file is put in place, and dropped only after the file has gone.
//   So after a crash the ledger may list too much, which is harmless, but never too little.
// - It is changed only under the lock of its folder.
// - Cut short at any byte, it still gives its whole lines, and no line leads out of the folder.
// - Later releases read it. After a first line `wowlua ledger 1`, each line is a hash, a space and
//   a path. A save only appends, so its cost does not depend on the number of files.
class Ledger {
 public:
  using Entries = std::vector<std::pair<std::string, Hash>>;

  explicit Ledger(std::string path, WriterDisk& disk = WriterDisk::system())
      : path_(std::move(path)), disk_(disk) {}

  // Reads the file if someone else has changed it, and says whether they had.
  bool refresh();
  // Whether another process has begun or changed it since.
  bool is_stale() const { return disk_.status(path_) != seen_; }

  bool exists() const { return seen_.kind == disk::Kind::File; }
  const std::map<std::string, std::vector<Hash>>& files() const { return files_; }
  bool wrote(const std::string& path, Hash hash) const;

  void add(const Entries& entries, uint32_t umask);
  bool is_bloated() const;
  void rewrite(const Entries& entries, uint32_t umask);
  void erase();

 private:
  const std::string path_;
  WriterDisk& disk_;
  disk::Status seen_;
  std::map<std::string, std::vector<Hash>> files_;
  size_t lines_ = 0;
  bool torn_ = false;  // its end is missing, so it cannot be appended to
};

}  // namespace wowlua::output
