#pragma once

#include <string>
#include <string_view>

#include "support/snapshot.h"

// Common questions to a Snapshot.
namespace wowlua {

// One folder of a tree, as a tree.
class Subfolder final : public Snapshot {
 public:
  Subfolder(Snapshot& tree, std::string folder) : tree_(tree), folder_(std::move(folder)) {}

  std::shared_ptr<const std::string> read(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder, Filter keep) override;
  std::optional<std::string> find(const std::string& path) override;

 private:
  Snapshot& tree_;
  std::string folder_;
};

// A text file's bytes; null if it is absent. One in UTF-16 throws Failure with `code`.
std::shared_ptr<const std::string> read_text(Snapshot& snapshot, const std::string& path,
                                             Code code);

// Hidden entries, and what editors put beside a file while they save it.
bool is_transient(std::string_view name);
bool has_files(Snapshot& tree, const std::string& folder);

// A folder's spelling on disk, found ignoring letter case.
std::optional<std::string> find_folder(Snapshot& snapshot, const std::string& path);
// `path` with those of its folders that exist spelled as they are on disk.
std::string spell_as_on_disk(Snapshot& tree, const std::string& path);
// Whether `path` is `folder` or lies below it, on a disk that ignores letter case.
bool is_within_any_case(std::string_view path, std::string_view folder);

}  // namespace wowlua
