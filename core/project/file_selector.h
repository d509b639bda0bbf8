#pragma once

#include "project/files.h"
#include "support/glob.h"

namespace wowlua {

// What a file is to the project, or what a folder may hold.
using Roles = unsigned;
constexpr Roles kSource = 1;
constexpr Roles kAsset = 2;
constexpr Roles kPlainCopy = 4;
constexpr Roles kBindings = 8;
constexpr Roles kLicense = 16;  // a library's
constexpr Roles kAnyRole = 31;

// Judges paths by the rules alone, so that a listing's filter can own it.
class FileSelector {
 public:
  explicit FileSelector(const FileRules& rules);

  Roles judge(const std::string& folder, const DirEntry& entry, bool all_assets) const;
  bool is_for_sources(const std::string& folder) const;
  bool takes_whole(const std::string& folder) const;
  bool is_excluded(const std::string& path) const { return excluded_.covers(path); }

 private:
  bool is_library_top(std::string_view folder) const;
  bool in_sources(std::string_view path) const;
  Roles judge_folder(const std::string& path, bool all_assets) const;
  Roles judge_file(const std::string& path, bool all_assets) const;

  FileRules rules_;
  GlobSet assets_;
  GlobSet excluded_;
  GlobSet plain_;
};

}  // namespace wowlua
