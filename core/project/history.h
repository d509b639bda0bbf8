#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/snapshot.h"

// What a build may ask about an addon's surroundings. A question is read like a file, under a name
// that no file has, so whoever asks runs again when the answer changes.
namespace wowlua {

enum class Question : char {
  // Of the last commit of the repository that a file comes from.
  Commit = 'a',
  Author,
  AuthorTime,
  Revision,
  // Of the last commit that changed the file.
  FileCommit,
  FileAuthor,
  FileAuthorTime,
  FileRevision,

  CommitTime,
  Tags,          // those of the last commit, a line each, the newest first
  Description,   // its newest tag, or else its distance from one
  Dirty,         // not empty if a tracked file differs from it
  RootManifest,  // the text of the workspace's manifest

  // Each gives an Origin.
  Origin,      // of an entry of the addon's tree; of a link, where the link itself is
  LinkTarget,  // of what a link leads to

  // These are about a folder that an Origin has named, and give packed texts.
  Tracked,      // the sorted paths in the index of the work tree with that top
  GitSettings,  // for it: not empty with `core.ignoreCase`; then the rules that no folder holds
  IgnoreFiles   // the folder's `.gitignore`, then its `.ignore`
};

// Where an entry of an addon's tree really is. The tree may be put together from several folders.
struct Origin {
  std::string top;       // of its work tree; where there is none, of its project or library
  std::string path;      // from there
  bool merged = false;   // a folder whose entries come from more than one place
  bool outside = false;  // a link's target that is neither in the project nor in the link's library
  std::string way;       // to a link's target, from the link's folder
};

// An answer is one text, so those with several parts have a NUL after each.
std::string pack_texts(const std::vector<std::string>& texts);
std::vector<std::string> unpack_texts(std::string_view packed);
std::string pack_origin(const Origin& origin);
std::optional<Origin> unpack_origin(std::string_view packed);

// Empty where there is no version control. With no `path`, it is about the addon's own repository.
std::string ask(Snapshot& snapshot, Question question, const std::string& path = "");

// For whoever answers: null if `name` is a file's.
std::optional<std::pair<Question, std::string>> as_question(std::string_view name);

}  // namespace wowlua
