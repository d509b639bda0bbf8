#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "disk/disk.h"
#include "pipeline/image.h"

namespace wowlua::output {

// Where a file that is copied is on disk.
using SourceOf = std::function<std::string(const std::string&)>;

// What is at a path. A link is not followed.
struct OnDisk {
  disk::Kind kind = disk::Kind::Missing;
  Hash hash;           // of a file
  bool saved = false;  // this version is in the backups
};

// Every way in which the writer touches an output folder or the backups. Tests override the calls,
// to fail one or to act as another program between two.
class WriterDisk {
 public:
  using Listing = std::vector<std::pair<std::string, disk::Kind>>;

  static WriterDisk& system();
  virtual ~WriterDisk() = default;

  virtual disk::Status status(const std::string& path) { return disk::link_status(path); }
  virtual Hash hash(const std::string& path) { return disk::hash_file(path); }
  virtual std::optional<std::string> read(const std::string& path) { return disk::read_file(path); }
  virtual Listing list(const std::string& folder);
  virtual disk::Handle lock(const std::string& folder) { return disk::lock_folder(folder); }

  // With the folders above it. False if it was there already.
  virtual bool make_folder(const std::string& path, uint32_t umask);
  // Makes a new file. Gives the hash of what it wrote, which for a copy may be newer than the
  // build's.
  virtual Hash create(const std::string& path, const pipeline::Content& content,
                      const SourceOf& source_of, uint32_t umask);
  virtual void write(const std::string& path, std::string_view bytes, uint32_t umask) {
    disk::write_file(path, bytes, umask);
  }
  virtual void append(const std::string& path, std::string_view bytes);
  virtual void copy_tree(const std::string& from, const std::string& to) {
    disk::copy_tree(from, to);
  }

  virtual bool rename(const std::string& from, const std::string& to) {
    return disk::rename(from, to);
  }
  virtual bool exchange(const std::string& one, const std::string& other) {
    return disk::exchange(one, other);
  }
  virtual void replace(const std::string& temporary, const std::string& target) {
    disk::replace(temporary, target);
  }
  virtual void remove_file(const std::string& path) { disk::remove_file(path); }
  virtual bool remove_if_empty(const std::string& folder) { return disk::remove_if_empty(folder); }

  OnDisk look(const std::string& path);
  // For tidying up after a failure, which another must not hide. It takes no folder.
  void discard(const std::string& temporary);
};

}  // namespace wowlua::output
