#include "workspace/repositories.h"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "codec.h"
#include "support/git_ignore.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// Not watched, as the folders above a project can be busy.
std::string find_mark(std::string folder) {
  for (; folder != parent_path(folder) && !folder.empty();
       folder = std::string(parent_path(folder))) {
    for (const char* name : {".git", ".svn"}) {
      std::string mark = join_path(folder, name);
      if (disk::link_status(mark).kind != disk::Kind::Missing) return mark;
    }
  }
  return "";
}

// What follows `key` in a file of one line.
std::string pointer_in(const Blob& file, std::string_view key) {
  return file && file->starts_with(key)
             ? std::string(trim(std::string_view(*file).substr(key.size())))
             : "";
}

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

std::vector<std::string> submodule_paths(const Blob& gitmodules) {
  std::vector<std::string> paths;
  for (const std::string_view line :
       split(gitmodules ? std::string_view(*gitmodules) : "", "\r\n")) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos || trim(line.substr(0, equals)) != "path") continue;
    std::string path(trim(line.substr(equals + 1)));
    std::erase(path, '"');
    path = normalize_path(path);
    if (!path.empty() && !leaves_root(path)) paths.push_back(std::move(path));
  }
  return paths;
}

bool is_of_file(Question question) {
  return question >= Question::FileCommit && question <= Question::FileRevision;
}

}  // namespace

Repositories::Repositories(Graph& graph, Trees& trees)
    : trees_(trees),
      checkouts_(graph, "", std::bind_front(&Repositories::find_checkout, this)),
      states_(graph, "", std::bind_front(&Repositories::read_state, this)),
      outputs_(graph, "asking git", std::bind_front(&Repositories::run, this)) {}

bool Repositories::catch_up() {
  bool any = false;
  for (auto& [base, mark] : marks_) {
    const auto node = checkouts_.find(base);
    if (!node) continue;
    const std::string now = find_mark(trees_.absolute(base));
    if (std::exchange(mark, now) == now) continue;
    node->invalidate(".git");
    any = true;
  }
  return any;
}

Blob Repositories::read(const std::string& folder, const std::string& path) {
  const auto [base, start] = trees_.place_of(folder);
  return trees_.inputs(base).bytes(join_path(start, path));
}

// Of a work tree or a submodule, `.git` is a file that says where the rest is.
Repositories::Checkout Repositories::follow_pointers(const std::string& top) {
  const auto follow = [](const std::string& path, const std::string& from,
                         const std::string& otherwise) {
    return path.empty() ? otherwise : disk::real_path(disk::absolute(path, from));
  };
  const std::string own =
      follow(pointer_in(read(top, ".git"), "gitdir:"), top, join_path(top, ".git"));
  return {top, own, follow(pointer_in(read(own, "commondir"), ""), own, own)};
}

Hashed<Repositories::Checkout> Repositories::find_checkout(const std::string& base) {
  const std::string folder = trees_.absolute(base);
  const std::string mark = find_mark(folder);
  {
    const std::lock_guard lock(mutex_);
    marks_[base] = mark;
  }
  const std::string top(parent_path(mark));
  if (file_name(mark) != ".git") return hashed(Checkout{top});
  Checkout found = follow_pointers(top);
  if (found.top == folder) return hashed(std::move(found));
  // A repository that tracks nothing here, such as one of a whole home folder, is not the addon's.
  const std::string prefix = relative_path(folder, found.top);
  const bool tracks_it = std::ranges::any_of(
      tracked_files(found), [&](const std::string& path) { return is_within(path, prefix); });
  return hashed(tracks_it ? std::move(found) : Checkout());
}

std::vector<std::string> Repositories::tracked_files(const Checkout& checkout) {
  return read_git_index([&](const std::string& name) { return read(checkout.own, name).shared(); });
}

Hashed<Hash> Repositories::read_state(const std::string& top) {
  const Checkout found = follow_pointers(top);
  const Blob head = read(found.own, "HEAD");
  if (!head) return hashed(digest(read(top, ".svn/wc.db")));
  const std::string branch = normalize_path(pointer_in(head, "ref:"));
  const auto [base, folder] = trees_.place_of(found.shared);
  Hash state = digest(head, branch.starts_with("refs/") ? read(found.shared, branch) : Blob(),
                      read(found.shared, "packed-refs"), read(found.shared, "shallow"),
                      read(found.shared, "reftable/tables.list"),
                      trees_.inputs(base).hash_folder(join_path(folder, "refs/tags")));
  for (const std::string& path : submodule_paths(read(top, ".gitmodules"))) {
    state = digest(state, states_.get(join_path(top, path)));
  }
  return hashed(state);
}

Blob Repositories::run(const std::string& query) {
  auto [base, arguments, folder] = decode<Query>(query);
  const Hashed<Checkout> found = checkout(base);
  if (found->top.empty()) return hashed(std::string());
  states_.get(found->top);
  // The file may be in a repository of its own.
  for (; folder != found->top && is_within(folder, found->top);
       folder = std::string(parent_path(folder))) {
    states_.get(folder);
  }
  const Clients clients(*environment_);
  if (arguments.empty()) {
    std::vector<std::string> paths = tracked_files(*found);
    std::erase_if(paths, [](const std::string& path) { return leaves_root(normalize_path(path)); });
    trees_.inputs(trees_.place_of(found->top).first).follow(paths);
  }
  const ChildResult result = arguments.empty()    ? clients.changes(found->top)
                             : found->own.empty() ? clients.svn(found->top, arguments)
                                                  : clients.git(found->top, arguments);
  if (!result.ok) check_client(*found, clients);
  if (arguments.empty()) return hashed(std::string(result.ok && result.out.empty() ? "" : "dirty"));
  return hashed(std::string(result.ok ? trim(result.out) : ""));
}

// To fail is also how git says that there is no commit or tag.
void Repositories::check_client(const Checkout& checkout, const Clients& clients) {
  const ChildResult result = checkout.own.empty()
                                 ? clients.svn(checkout.top, {"info"})
                                 : clients.git(checkout.top, {"rev-parse", "--git-dir"});
  if (result.ok) return;
  GraphNode::doubt();
  const std::lock_guard lock(mutex_);
  trouble_ = line_of(result.err, 0);
}

std::string Repositories::output(const Query& query) {
  const auto node = outputs_.cells({encode(query)})[0];
  const Blob text = Cell<std::string>::get(node);
  const std::lock_guard lock(mutex_);
  kept_.insert(node);
  return *text;
}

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
  std::string name = line_of(ask_git(base, Tags, ""), 0);
  if (name.empty())
    name = git({"describe", "--tags", "--abbrev=7", "--exclude=*[Aa][Ll][Pp][Hh][Aa]*"});
  return name.empty() ? git({"describe", "--tags", "--abbrev=7", "--always"}) : name;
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
  if (question == Question::GitPrefix)
    return found->own.empty() ? "" : relative_path(absolute, found->top);
  const std::string file = is_of_file(question) ? absolute : "";
  return found->own.empty() ? ask_svn(base, question, file) : ask_git(base, question, file);
}

}  // namespace wowlua
