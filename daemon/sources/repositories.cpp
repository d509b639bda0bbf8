#include "sources/repositories.h"

#include <algorithm>
#include <format>

#include "codec.h"
#include "support/git_index.h"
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
  return *indexes_.get(checkout.own);
}

std::string Repositories::top_of(const std::string& path, const std::string& tree) {
  const Hashed<Checkout> project = checkout("");
  const bool in_project = is_within(path, trees_.root());
  if (tree == trees_.root() && in_project) return project->own.empty() ? tree : project->top;
  const std::string mark = find_mark(path);
  const std::string top(parent_path(mark));
  // As for the project, a repository of the whole home folder has no say in what lies there.
  const bool is_home = is_within(trees_.root(), top) && top != project->top;
  if (file_name(mark) == ".git" && !is_home) return top;
  return is_within(path, tree) ? tree : std::string(parent_path(path));
}

Blob Repositories::read_settings(const std::string& top) {
  const Checkout found = follow_pointers(top);
  // A setting may hold for one branch only.
  if (!read(found.own, "HEAD")) return hashed(std::string());
  read(found.shared, "config");
  settings_changes_.get();
  const GitSettings::Found settings =
      git_settings_.read(Clients(*environment_, is_wanted_), top, found.own);
  // Of two rules, the later one counts.
  const Blob own_rules = read(found.shared, "info/exclude");
  const std::string rules =
      std::format("{}\n{}", settings.excludes, own_rules ? without_bom(*own_rules) : "");
  return hashed(pack_texts({settings.ignore_case ? "ignore case" : "", rules}));
}

std::string Repositories::answer_for_folder(Question question, const std::string& folder) {
  if (question == Question::GitSettings) return *settings_.get(folder);
  if (question == Question::Tracked) return pack_texts(tracked_files(follow_pointers(folder)));
  std::vector<std::string> texts;
  const auto [base, path] = trees_.place_of(folder);
  for (const char* name : {".gitignore", ".ignore"}) {
    // The project's folders are listed already, and most have neither file.
    const bool may_exist = !base.empty() || trees_.inputs("").find(join_path(path, name));
    const Blob text = may_exist ? read(folder, name) : Blob();
    texts.push_back(text ? *text : "");
  }
  return pack_texts(texts);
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
  const Hashed<Checkout> found = checkout(base);
  if (found->top.empty()) return hashed(std::string());
  bool unborn = states_.get(found->top)->unborn;
  // The file may be in a repository of its own.
  for (; folder != found->top && is_within(folder, found->top);
       folder = std::string(parent_path(folder))) {
    const Hashed<State> inner = states_.get(folder);
    unborn = unborn && !inner->is_git;
  }
  if (unborn) return hashed(std::string());
  const Clients clients(*environment_, is_wanted_);
  if (arguments.empty()) {
    std::vector<std::string> paths = tracked_files(*found);
    std::erase_if(paths, [](const std::string& path) { return leaves_root(normalize_path(path)); });
    trees_.inputs(trees_.place_of(found->top).first).follow(paths);
  }
  const ChildResult result = arguments.empty()    ? clients.changes(found->top)
                             : found->own.empty() ? clients.svn(found->top, arguments)
                                                  : clients.git(found->top, arguments);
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

}  // namespace wowlua
