#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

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
  Tags,         // those of the last commit, a line each, the newest first
  Description,  // its newest tag, or else its distance from one
  Dirty,        // not empty if a tracked file differs from it
  GitPrefix,    // the addon's folder in its work tree
  RootManifest  // the text of the workspace's manifest
};

// Empty where there is no version control. With no `path`, it is about the addon's own repository.
std::string ask(Snapshot& snapshot, Question question, const std::string& path = "");

// For whoever answers: null if `name` is a file's.
std::optional<std::pair<Question, std::string>> as_question(std::string_view name);

}  // namespace wowlua
