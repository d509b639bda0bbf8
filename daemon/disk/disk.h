#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "endpoint.h"
#include "hash.h"
#include "support/snapshot.h"

// The operating system's files. Paths are absolute. Failures throw Failure, naming the file.
namespace wowlua::disk {

enum class Kind : uint8_t { Missing, File, Folder, Link, Other };

struct Status {
  Kind kind = Kind::Missing;
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  uint64_t names = 0;       // hard links
  int64_t modified_ns = 0;  // since 1970
  int64_t changed_ns = 0;   // unlike `modified_ns`, no program can set it

  bool operator==(const Status&) const = default;
  bool is_same_file(const Status& other) const {
    return kind == other.kind && device == other.device && inode == other.inode;
  }
};

[[noreturn]] void fail(std::string_view verb, const std::string& path, int error_number);
[[noreturn]] void fail(std::string_view verb, const std::string& path, std::error_code reason);

Status status(const std::string& path);       // of a link's target
Status link_status(const std::string& path);  // of the link itself
bool is_absolute(const std::string& path);
// Of a path as the user typed it in `directory`.
std::string absolute(const std::string& path, const std::string& directory);
// With all links resolved, as far as the path exists.
std::string real_path(const std::string& path);

// These three find nothing where there is no plain file.
std::optional<std::string> read_file(const std::string& path);
Hash hash_file(const std::string& path);
bool read_in_parts(const std::string& path, const std::function<void(std::string_view)>& take);
// Only files and folders, and links to them. Empty if there is no folder. `before_following` is
// told the name of each link, a broken one too.
std::vector<DirEntry> list_folder(
    const std::string& path, const std::function<void(std::string_view)>& before_following = {});
std::optional<DirEntry> folder_entry(const std::string& path);

using Visit = std::function<void(std::string_view, Kind)>;
// Gives each name in a folder, and what it is itself.
void each_entry(const std::string& folder, const Visit& visit);
// Gives each path below a folder, and a folder before its content. It goes through no link.
void walk(const std::string& folder, const Visit& visit);

// An open file or folder.
class Handle {
 public:
  Handle(system::Native native, std::string path) : native_(native), path_(std::move(path)) {}
  Handle(const Handle&) = delete;
  ~Handle();

  Status status() const;
  size_t read(char* buffer, size_t size) const;  // 0 at the end
  void write(std::string_view bytes) const;
  void sync() const;  // returns once a power cut would leave what was written
  // For a file that was written: a network drive may tell only now that it took none of it.
  void close();

 private:
  system::Native native_;
  std::string path_;
};

Handle open_file(const std::string& path);  // its status says if there is none
// `umask` is the client's: the daemon's own keeps all else private.
Handle create_file(const std::string& path, uint32_t umask);  // which must not exist
Handle append_to_file(const std::string& path);
void make_folders(const std::string& path, uint32_t umask);
// In one that exists. False if it was there already.
bool make_folder(const std::string& path, uint32_t umask);
// Makes the names in a folder outlast a power cut, where the system needs to be told.
void sync_folder(const std::string& path);
// Waits for any other process that holds it.
Handle lock_folder(const std::string& path);

// A start for the names of files under construction, which no other call or process gets.
std::string new_temporary_prefix();
bool is_temporary(std::string_view name);
// Atomically puts `temporary` in the place of `target`.
void replace(const std::string& temporary, const std::string& target);
// Atomically gives each the other's name. False if one is missing, or the system cannot.
bool exchange(const std::string& one, const std::string& other);
// Replaces nothing. False if `from` is missing, or `to` is taken or on another drive.
bool rename(const std::string& from, const std::string& to);
// By way of a temporary file, making its folders.
void write_file(const std::string& path, std::string_view bytes, uint32_t umask);

void remove_file(const std::string& path);  // or link; it may be gone already
void remove_tree(const std::string& path);
// Likewise, for tidying up after a failure, which another must not hide.
void discard(const std::string& path);
bool remove_if_empty(const std::string& folder);

// A link on Windows is a junction wherever it can be, since anyone may make those.
std::error_code make_link(const std::string& target, const std::string& link);
std::string read_link(const std::string& link);  // empty if it is none

// Returns once the copy would outlast a power cut. `to` must not exist. A link is taken as it is,
// and never followed.
void copy_tree(const std::string& from, const std::string& to);
void move_tree(const std::string& from, const std::string& to);  // on one drive

enum class Drive : uint8_t {
  Local,
  Remote,  // others can write to it without this system knowing
  Wsl,     // likewise, and Windows cannot follow the links that we make on it
};
Drive drive_of(const std::string& folder);

}  // namespace wowlua::disk
