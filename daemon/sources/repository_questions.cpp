// The part of Repositories that words each question for git and for svn.
#include <charconv>
#include <chrono>

#include "sources/repositories.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

std::string line_of(std::string_view text, int index) {
  for (; index > 0; --index) take_line(text);
  return std::string(take_line(text));
}

// Of `2027-03-09T18:05:00.000000Z`.
std::string seconds_of(std::string_view time) {
  std::vector<int> parts;
  for (const std::string_view part : split(time, "-T:.")) {
    std::from_chars(part.data(), part.data() + part.size(), parts.emplace_back());
  }
  if (parts.size() < 6) return "";
  using namespace std::chrono;
  const sys_seconds moment = sys_days(year(parts[0]) / parts[1] / parts[2]) + hours(parts[3]) +
                             minutes(parts[4]) + seconds(parts[5]);
  return std::to_string(moment.time_since_epoch().count());
}

bool is_of_file(Question question) {
  return question >= Question::FileCommit && question <= Question::FileRevision;
}

}  // namespace

std::string Repositories::ask_git(const std::string& base, Question question,
                                  const std::string& file) {
  // From the file's own folder, which may be a submodule's.
  const auto git = [&](CommandLine arguments) {
    if (!file.empty())
      arguments.insert(arguments.begin(),
                       {"--literal-pathspecs", "-C", std::string(parent_path(file))});
    return output({base, std::move(arguments), std::string(parent_path(file))});
  };
  const auto last_commit = [&](int line) {
    CommandLine log{"log",  "-1", "--no-follow", "--encoding=UTF-8", "--format=%H%n%at%n%ct%n%an",
                    "HEAD", "--"};
    if (!file.empty()) log.emplace_back(file_name(file));
    return line_of(git(std::move(log)), line);
  };
  using enum Question;
  switch (question) {
    case Commit:
    case FileCommit: return last_commit(0);
    case AuthorTime:
    case FileAuthorTime: return last_commit(1);
    case CommitTime: return last_commit(2);
    case Author:
    case FileAuthor: return last_commit(3);
    case Revision: return git({"rev-list", "--count", "HEAD", "--"});
    case FileRevision:
      return last_commit(0).empty() ? "" : git({"rev-list", "--count", last_commit(0), "--"});
    case Tags:
      return git({"for-each-ref", "--points-at=HEAD", "--sort=-version:refname",
                  "--sort=-creatordate", "--format=%(refname:strip=2)", "refs/tags"});
    case Dirty: return output({base});
    default: break;
  }
  // The packager's way: an alpha tag names its own commit alone.
  if (std::string tag = line_of(ask_git(base, Tags, ""), 0); !tag.empty()) return tag;
  const std::string name =
      git({"describe", "--tags", "--abbrev=7", "--always", "--exclude=*[Aa][Ll][Pp][Hh][Aa]*"});
  return last_commit(0).starts_with(name) ? git({"describe", "--tags", "--abbrev=7", "--always"})
                                          : name;
}

std::string Repositories::ask_svn(const std::string& base, Question question,
                                  const std::string& file) {
  const auto item = [&](const char* name) {
    return output({base, {"info", "--show-item", name, "--", (file.empty() ? "." : file) + '@'}});
  };
  const auto tag = [&] {
    constexpr std::string_view kTags = "/tags/";
    const std::string url = item("relative-url") + '/';
    const size_t at = url.find(kTags);
    const size_t start = at == std::string::npos ? url.size() : at + kTags.size();
    return url.substr(start, url.find('/', start) - start);
  };
  using enum Question;
  switch (question) {
    case Author:
    case FileAuthor: return item("last-changed-author");
    case AuthorTime:
    case FileAuthorTime:
    case CommitTime: return seconds_of(item("last-changed-date"));
    case Revision:
    case FileRevision: return item("last-changed-revision");
    case Tags: return tag();
    case Description: {
      const std::string revision = item("last-changed-revision");
      return !tag().empty() || revision.empty() ? tag() : 'r' + revision;
    }
    default: return "";
  }
}

std::string Repositories::answer(const std::string& base, Question question,
                                 const std::string& path) {
  const Hashed<Checkout> found = checkout(base);
  if (found->top.empty()) return "";
  const std::string absolute = trees_.absolute(base, path);
  const std::string file = is_of_file(question) ? absolute : "";
  return found->own.empty() ? ask_svn(base, question, file) : ask_git(base, question, file);
}

}  // namespace wowlua
