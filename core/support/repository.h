#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wowlua {

// What can be asked about the last commit. Times are in seconds since 1970.
enum class History : uint8_t {
  Commit,
  Author,
  AuthorTime,
  CommitTime,
  Revision,    // its number
  Tags,        // a line each, the newest first
  Description  // its newest tag, or else its distance from one
};

struct HistoryQuestion {
  History what = History::Commit;
  // A file of the addon's tree, which picks the repository: a library may have its own. Empty is
  // the addon's.
  std::string path;
  bool of_file = false;  // about the last commit that changed that file
};

// Where an entry of an addon's tree really is. The tree may be put together from several folders.
struct Origin {
  std::string top;       // of its work tree; where there is none, of its project or library
  std::string path;      // from there
  bool merged = false;   // a folder whose entries come from more than one place
  bool outside = false;  // a link's target that is neither in the project nor in the link's library
  std::string way;       // to a link's target, from the link's folder
};

// What git's configuration adds to the ignore files of a work tree.
struct IgnoreSettings {
  bool ignore_case = false;
  std::string excludes;  // rules, as in `.gitignore`
};

// The texts of one folder's ignore files.
struct IgnoreFiles {
  std::string git;    // `.gitignore`
  std::string tools;  // `.ignore`
};

// What a build may ask about the surroundings of an addon's files, which is mostly what git or svn
// know. `core` starts no program and sees no disk, so the daemon answers.
//
// As with a Snapshot, whoever asks runs again when the answer changes, and only then: each answer
// has to come from a node of the graph. The answers given here are those of a lone folder with no
// version control.
class Repository {
 public:
  virtual ~Repository() = default;

  // Empty if no commit gives an answer.
  virtual std::string history(const HistoryQuestion& /*question*/) { return ""; }
  // Whether a tracked file differs from the last commit.
  virtual bool is_dirty() { return false; }

  // For a link, the first says where the link itself is, and the second where it leads.
  virtual std::optional<Origin> origin(const std::string& /*path*/) { return std::nullopt; }
  virtual std::optional<Origin> link_target(const std::string& /*path*/) { return std::nullopt; }

  // These take a folder that an Origin has named. The tracked paths are sorted.
  virtual std::vector<std::string> tracked(const std::string& /*top*/) { return {}; }
  virtual IgnoreSettings ignore_settings(const std::string& /*top*/) { return {}; }
  virtual IgnoreFiles ignore_files(const std::string& /*folder*/) { return {}; }
};

inline Repository& no_repository() {
  static Repository none;
  return none;
}

}  // namespace wowlua
