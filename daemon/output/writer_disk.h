#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "disk/disk.h"
#include "output/content.h"

namespace wowlua {

// What is at a path. A link is not followed.
struct OnDisk {
  disk::Kind kind = disk::Kind::Missing;
  Hash hash;           // of a file
  bool saved = false;  // this version is in the backups
};

// Every way in which the writer touches an output folder or the backups. Each call does what its
// namesake in disk.h does. Tests override them, to fail one or to act as another program between
// two.
class WriterDisk {
 public:
  using Listing = std::vector<std::pair<std::string, disk::Kind>>;

  static WriterDisk& system();
  virtual ~WriterDisk() = default;

  virtual disk::Status status(const std::string& path);  // of a link itself
  virtual Hash hash(const std::string& path);
  virtual std::optional<std::string> read(const std::string& path);
  virtual Listing list(const std::string& folder);
  virtual disk::Handle lock(const std::string& folder);

  // With the folders above it. False if it was there already.
  virtual bool make_folder(const std::string& path, uint32_t umask);
  virtual Hash create(const std::string& path, const Content& content, const SourceOf& source_of,
                      uint32_t umask);
  virtual void write(const std::string& path, std::string_view bytes, uint32_t umask);
  virtual void append(const std::string& path, std::string_view bytes);
  virtual void copy_tree(const std::string& from, const std::string& to);

  virtual bool rename(const std::string& from, const std::string& to);
  virtual bool exchange(const std::string& one, const std::string& other);
  virtual void replace(const std::string& temporary, const std::string& target);
  virtual void remove_file(const std::string& path);
  virtual bool remove_if_empty(const std::string& folder);

  OnDisk look(const std::string& path);
  // For tidying up after a failure, which another must not hide. It takes no folder.
  void discard(const std::string& temporary);
};

}  // namespace wowlua
