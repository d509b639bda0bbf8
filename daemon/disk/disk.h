#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

Status status(const std::string& path);       // of a link's target
Status link_status(const std::string& path);  // of the link itself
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

// An open file or folder.
class Handle {
 public:
  Handle(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  Handle(const Handle&) = delete;
  ~Handle();

  void write(std::string_view bytes) const;

 private:
  int descriptor_;
  std::string path_;
};

// `umask` is the client's: the daemon's own keeps all else private.
Handle create_file(const std::string& path, uint32_t umask);  // which must not exist
Handle append_to_file(const std::string& path);
void make_folders(const std::string& path, uint32_t umask);
// Waits for any other process that holds it.
Handle lock_folder(const std::string& path);

// A start for the names of files under construction, which no other call or process gets.
std::string new_temporary_prefix();
bool is_temporary(std::string_view name);
// Atomically puts `temporary` in the place of `target`. `target_is_file` allows a faster way.
void replace(const std::string& temporary, const std::string& target, bool target_is_file);
// By way of a temporary file, making its folders.
void write_file(const std::string& path, std::string_view bytes, uint32_t umask);

void remove_file(const std::string& path);  // or link; it may be gone already
bool remove_if_empty(const std::string& folder);

}  // namespace wowlua::disk
