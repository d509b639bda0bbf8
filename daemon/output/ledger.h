#pragma once

#include <map>
#include <string>
#include <vector>

#include "disk/disk.h"

namespace wowlua {

// What we have written into one folder. After a first line `wowlua ledger 1`, each line is a hash,
// a space and a path. A line is appended before its file is put in place, so a crash never leaves a
// file of ours unrecorded, and a save does not rewrite the ledger.
class Ledger {
 public:
  using Entries = std::vector<std::pair<std::string, Hash>>;

  explicit Ledger(std::string path) : path_(std::move(path)) {}

  // Reads the file if someone else has changed it, and says whether they had.
  bool refresh();

  bool exists() const { return seen_.kind == disk::Kind::File; }
  const std::map<std::string, std::vector<Hash>>& files() const { return files_; }
  bool wrote(const std::string& path, Hash hash) const;

  void add(const Entries& entries, uint32_t umask);
  bool is_bloated() const;
  void rewrite(const Entries& entries, uint32_t umask);
  void erase();

 private:
  const std::string path_;
  disk::Status seen_;
  std::map<std::string, std::vector<Hash>> files_;
  size_t lines_ = 0;
  bool torn_ = false;  // its end is missing, so it cannot be appended to
};

}  // namespace wowlua
