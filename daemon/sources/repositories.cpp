#include "sources/repositories.h"

#include <algorithm>
#include <charconv>
#include <format>

#include "codec.h"
#include "support/git_index.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::sources {
namespace {

// A lock that is older was left by a crash, or belongs to a commit that waits for its message.
constexpr std::chrono::seconds kLongestCheckout{30};
// A file's times come from a coarser clock than ours.
constexpr std::chrono::milliseconds kClockTick{20};

// The nearest `.git` or `.svn` in or above `folder`. Not watched, as the folders above a project
// can be busy.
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

}  // namespace

Repositories::Repositories(Graph& graph, Trees& trees)
    : trees_(trees),
      checkouts_(graph, "", std::bind_front(&Repositories::find_checkout, this)),
      states_(graph, "", std::bind_front(&Repositories::read_state, this)),
      outputs_(graph, "asking git", std::bind_front(&Repositories::run, this)),
      settings_changes_(graph, [this] { return hashed(++settings_count_); }),
      settings_(graph, "asking git", std::bind_front(&Repositories::read_settings, this)),
      indexes_(graph, "reading", [this](const std::string& own) {
        return hashed(
            read_git_index([&](const std::string& name) { return read(own, name).shared(); }));
      }) {}

void Repositories::use(const std::vector<std::string>& environment) {
  environment_ = &environment;
  if (git_settings_.use(environment)) settings_changes_.invalidate("git's settings");
}

bool Repositories::catch_up() {
  bool any = git_settings_.catch_up();
  if (any) settings_changes_.invalidate("git's settings");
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

// git holds `index.lock` for as long as it changes files, and then renames it to `index`.
bool Repositories::git_was_at_work(std::chrono::system_clock::time_point since) try {
  const std::string git = checkouts_.get("")->own;
  if (git.empty()) return false;
  const disk::Status lock = disk::status(join_path(git, "index.lock"));
  const std::chrono::nanoseconds indexed(disk::status(join_path(git, "index")).changed_ns);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto lock_age = std::chrono::abs(now - std::chrono::nanoseconds(lock.modified_ns));
  return (lock.kind == disk::Kind::File && lock_age < kLongestCheckout) ||
         (indexed >= since.time_since_epoch() - kClockTick && indexed <= now + kClockTick);
} catch (const Failure&) {
  return false;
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
      *indexes_.get(found.own), [&](const std::string& path) { return is_within(path, prefix); });
  return hashed(tracks_it ? std::move(found) : Checkout());
}

std::vector<std::string> Repositories::tracked(const std::string& top) {
  return *indexes_.get(follow_pointers(top).own);
}

std::string Repositories::top_of(const std::string& path, const std::string& tree) {
  const Hashed<Checkout> project = checkouts_.get("");
  const bool in_project = is_within(path, trees_.root());
  if (tree == trees_.root() && in_project) return project->own.empty() ? tree : project->top;
  const std::string mark = find_mark(path);
  std::string top(parent_path(mark));
  // As for the project, a repository of the whole home folder has no say in what lies there.
  const bool is_home = is_within(trees_.root(), top) && top != project->top;
  if (file_name(mark) == ".git" && !is_home) return top;
  return is_within(path, tree) ? tree : std::string(parent_path(path));
}

Hashed<IgnoreSettings> Repositories::read_settings(const std::string& top) {
  const Checkout found = follow_pointers(top);
  // A setting may hold for one branch only.
  if (!read(found.own, "HEAD")) return hashed(IgnoreSettings{});
  // Git reads these itself. Reading them here makes this node run again when they change.
  read(found.shared, "config");
  settings_changes_.get();
  IgnoreSettings settings =
      git_settings_.read(vcs::VcsPrograms(*environment_, is_wanted_), top, found.own);
  // Of two rules, the later one counts.
  const Blob own_rules = read(found.shared, "info/exclude");
  settings.excludes += std::format("\n{}", own_rules ? without_bom(*own_rules) : "");
  return hashed(std::move(settings));
}

Hashed<Repositories::State> Repositories::read_state(const std::string& top) {
  const Checkout found = follow_pointers(top);
  const Blob head = read(found.own, "HEAD");
  if (!head) return hashed(State{digest(read(top, ".svn/wc.db"))});
  const std::string branch = normalize_path(pointer_in(head, "ref:"));
  const Blob loose = branch.starts_with("refs/") ? read(found.shared, branch) : Blob();
  const Blob packed = read(found.shared, "packed-refs");
  const Blob tables = read(found.shared, "reftable/tables.list");
  const auto [base, folder] = trees_.place_of(found.shared);
  // With reftable, HEAD never changes, and a linked work tree keeps the real one in its own tables.
  State state{digest(head, loose, packed, tables, read(found.own, "reftable/tables.list"),
                     read(found.shared, "shallow"), read(found.shared, "config"),
                     trees_.inputs(base).hash_folder(join_path(folder, "refs/tags"))),
              !branch.empty() && !loose && !tables &&
                  (!packed || packed->find(' ' + branch + '\n') == std::string::npos),
              true};
  for (const std::string& path : submodule_paths(read(top, ".gitmodules"))) {
    const std::string inner = join_path(disk::real_path(top), path);
    // A link is no submodule, and might lead back here.
    if (equal_ignoring_case(disk::real_path(inner), inner))
      state.files = digest(state.files, states_.get(inner));
  }
  return hashed(state);
}

Blob Repositories::run(const std::string& query) {
  auto [base, arguments, folder] = decode<Query>(query);
  const Hashed<Checkout> found = checkouts_.get(base);
  if (found->top.empty()) return hashed(std::string());
  bool unborn = states_.get(found->top)->unborn;
  // The file may be in a repository of its own.
  for (; folder != found->top && is_within(folder, found->top);
       folder = std::string(parent_path(folder))) {
    const Hashed<State> inner = states_.get(folder);
    unborn = unborn && !inner->is_git;
  }
  if (unborn) return hashed(std::string());
  const vcs::VcsPrograms programs(*environment_, is_wanted_);
  if (arguments.empty()) {
    std::vector<std::string> paths = tracked(found->top);
    std::erase_if(paths, [](const std::string& path) { return leaves_root(normalize_path(path)); });
    trees_.inputs(trees_.place_of(found->top).first).follow(paths);
  }
  const system::ChildResult result = arguments.empty()    ? programs.changes(found->top)
                                     : found->own.empty() ? programs.svn(found->top, arguments)
                                                          : programs.git(found->top, arguments);
  if (!result.ok) {
    GraphNode::doubt();
    const std::lock_guard lock(mutex_);
    std::string_view reason = result.err;
    trouble_ = reason.empty() ? "it was interrupted" : take_line(reason);
  }
  if (arguments.empty()) return hashed(std::string(result.ok && result.out.empty() ? "" : "dirty"));
  return hashed(std::string(result.ok ? trim(result.out) : ""));
}

std::string Repositories::output(const Query& query) {
  const auto node = outputs_.node(encode(query));
  const Blob text = ValueNode<std::string>::get(node);
  const std::lock_guard lock(mutex_);
  kept_.insert(node);
  return *text;
}

std::string Repositories::ask_git(const std::string& base, History what, const std::string& file) {
  // From the file's own folder, which may be a submodule's.
  const auto git = [&](vcs::CommandLine arguments) {
    if (!file.empty())
      arguments.insert(arguments.begin(),
                       {"--literal-pathspecs", "-C", std::string(parent_path(file))});
    return output({base, std::move(arguments), std::string(parent_path(file))});
  };
  const auto last_commit = [&](int line) {
    vcs::CommandLine log{
        "log", "-1", "--no-follow", "--encoding=UTF-8", "--format=%H%n%at%n%ct%n%an", "HEAD", "--"};
    if (!file.empty()) log.emplace_back(file_name(file));
    return line_of(git(std::move(log)), line);
  };
  using enum History;
  switch (what) {
    case Commit: return last_commit(0);
    case AuthorTime: return last_commit(1);
    case CommitTime: return last_commit(2);
    case Author: return last_commit(3);
    case Revision: {
      const std::string commit = file.empty() ? "HEAD" : last_commit(0);
      return commit.empty() ? "" : git({"rev-list", "--count", commit, "--"});
    }
    case Tags:
      return git({"for-each-ref", "--points-at=HEAD", "--sort=-version:refname",
                  "--sort=-creatordate", "--format=%(refname:strip=2)", "refs/tags"});
    case Description: break;
  }
  // The packager's way: an alpha tag names its own commit alone.
  if (std::string tag = line_of(ask_git(base, Tags, ""), 0); !tag.empty()) return tag;
  const std::string name =
      git({"describe", "--tags", "--abbrev=7", "--always", "--exclude=*[Aa][Ll][Pp][Hh][Aa]*"});
  return last_commit(0).starts_with(name) ? git({"describe", "--tags", "--abbrev=7", "--always"})
                                          : name;
}

std::string Repositories::ask_svn(const std::string& base, History what, const std::string& file) {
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
  using enum History;
  switch (what) {
    case Author: return item("last-changed-author");
    case AuthorTime:
    case CommitTime: return seconds_of(item("last-changed-date"));
    case Revision: return item("last-changed-revision");
    case Tags: return tag();
    case Description: {
      const std::string revision = item("last-changed-revision");
      return !tag().empty() || revision.empty() ? tag() : 'r' + revision;
    }
    default: return "";
  }
}

std::string Repositories::history(const std::string& base, const HistoryQuestion& question) {
  const Hashed<Checkout> found = checkouts_.get(base);
  if (found->top.empty()) return "";
  const std::string file = question.of_file ? trees_.absolute(base, question.path) : "";
  return found->own.empty() ? ask_svn(base, question.what, file)
                            : ask_git(base, question.what, file);
}

bool Repositories::is_dirty(const std::string& base) {
  return !checkouts_.get(base)->own.empty() && !output({base}).empty();
}

}  // namespace wowlua::sources
