#include "commands/workbench.h"

#include <algorithm>
#include <format>
#include <set>

#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kRoundsKept = 8;
constexpr size_t kWorthThreads = 16;  // items of quick work
constexpr auto kFirstProgress = std::chrono::milliseconds(300);
constexpr auto kNextProgress = std::chrono::milliseconds(80);

std::vector<Fetch> pinned_earlier(const std::vector<Fetch>& missing, const Workspace& earlier) {
  std::vector<Fetch> known;
  for (const Fetch& library : earlier.remotes) {
    const auto lacks_it = [&](const Fetch& each) {
      return each.pin.empty() && source_text(each.remote) == source_text(library.remote);
    };
    if (!library.pin.empty() && std::ranges::any_of(missing, lacks_it)) known.push_back(library);
  }
  return known;
}

}  // namespace

Workbench::Workbench(const std::string& root, Shared& shared, bool watching)
    : shared_(shared),
      watcher_(watching ? std::make_optional<Watcher>() : std::nullopt),
      trees_(root, graph_, watcher()),
      repositories_(graph_, trees_),
      workspace_(graph_, trees_, shared.home) {}

bool Workbench::catch_up() {
  if (watcher_) watcher_->drain();
  const bool moved = repositories_.catch_up();
  return trees_.catch_up() || moved;
}

void Workbench::serve(const Session& session) {
  forget_old_builds();
  repositories_.use(session.request().environment);
  const auto due = std::make_shared<std::atomic<Clock::time_point>>(Clock::now() + kFirstProgress);
  graph_.for_each = [this, &session, due](std::string_view what, size_t count, const auto& work) {
    const size_t jobs = what.empty() && count < kWorthThreads ? 1 : session.request().jobs;
    if (!session.request().progress || count < kWorthThreads) {
      return shared_.workers.for_each(jobs, count, work);
    }
    shared_.workers.for_each(jobs, count, [&](size_t index) {
      Clock::time_point next = *due;
      if (Clock::now() > next && due->compare_exchange_strong(next, Clock::now() + kNextProgress)) {
        session.progress({what.empty() ? "writing" : std::string(what), index, count});
      }
      work(index);
    });
  };
}

void Workbench::forget_old_builds() {
  if (!std::exchange(has_new_builds_, false)) return;
  ++round_;
  std::erase_if(builds_, [&](const auto& each) { return each.second.used + kRoundsKept < round_; });
  std::erase_if(views_, [](const auto& each) { return each.second.expired(); });
}

Hashed<Workspace> Workbench::unfetched_workspace(Session& session) {
  Hashed<Workspace> workspace = workspace_.read(manifest_name(session.request()));
  Findings findings{workspace->diagnostics};
  for (const Diagnostic& each : findings.diagnostics) {
    const bool ours = disk::absolute(each.place.file, root()) != each.place.file;
    findings.excerpts.push_back(ours ? with_excerpts({each}, trees_.inputs("")).excerpts[0]
                                     : Excerpt());
  }
  session.report(findings);
  return has_errors(workspace->diagnostics) ? Hashed<Workspace>() : workspace;
}

Hashed<Workspace> Workbench::workspace(Session& session) {
  const std::string manifest = manifest_name(session.request());
  // Pins that a failed build has left yield to a lock that has come since, but spare a second
  // fetch.
  const Hashed<Workspace> earlier = workspace_.read(manifest);
  if (session.request().command != "update") workspace_.drop_new_pins();
  // A library may name further ones.
  for (Hash before;;) {
    const Hashed<Workspace> workspace = workspace_.read(manifest);
    if (workspace->missing.empty() || has_errors(workspace->diagnostics))
      return unfetched_workspace(session);
    if (std::exchange(before, workspace.hash()) == workspace.hash()) {
      throw Failure{fetch_error("E4102", workspace->missing[0], "its checkout cannot be read")};
    }
    const std::vector<Fetch> known = pinned_earlier(workspace->missing, *earlier);
    if (!known.empty()) workspace_.adopt_pins(known);
    if (known.empty() && !fetch(workspace->missing, session)) return {};
  }
}

bool Workbench::fetch(const std::vector<Fetch>& libraries, Session& session) {
  const protocol::Request& request = session.request();
  if (request.locked && request.command != "update" &&
      std::ranges::count(libraries, "", &Fetch::pin) > 0)
    throw Failure{lock_error()};
  if (request.offline) {
    for (const Fetch& library : libraries)
      session.report(fetch_error(
          "E4105", library, "it is not in the cache, or has changed there, and --offline is set"));
    return false;
  }
  const bool fetched = workspace_.fetch(libraries, session);
  session.take_obstacle();  // no watch is to ask a server every second
  catch_up();
  return fetched;
}

std::string Workbench::folder_name(const Member& member) const {
  return std::string(file_name(trees_.absolute(member.base, member.folder)));
}

LiveBuild& Workbench::build(const Member& member, ProjectRequest wanted,
                            const protocol::Request& request) {
  const std::string manifest = manifest_name(request);
  const Hash view_key =
      digest(member.base, member.folder, member.layers, member.membership.inherits, manifest);
  wanted.manifest = member.manifest;
  wanted.default_features = request.default_features;
  const Hash key = digest(view_key, wanted, member.membership);
  auto found = builds_.find(key);
  if (found == builds_.end()) {
    wanted.folder_name = folder_name(member);
    wanted.membership = member.membership;
    std::shared_ptr<AddonView> view = views_[view_key].lock();
    if (!view)
      views_[view_key] = view =
          std::make_shared<AddonView>(graph_, trees_, repositories_, member, manifest);
    found =
        builds_.try_emplace(key, graph_, std::move(view), shared_.cache, std::move(wanted)).first;
    has_new_builds_ = true;
  }
  found->second.used = round_;
  return found->second;
}

Destination& Workbench::destination(const std::string& folder, const std::string& ledger) {
  return destinations_.try_emplace(folder + '\n' + ledger, folder, ledger, watcher()).first->second;
}

Destination& Workbench::with_ledger_inside(const std::string& folder) {
  return destination(folder, join_path(folder, kInstallLedger));
}

std::string Workbench::dist(const std::string& out) const { return join_path(root(), out); }

std::string Workbench::ledger_in_dist(const std::string& out, const std::string& path) const {
  return std::format("{}/{}/{}{}", dist(out), kLedgers, path, kLedgerSuffix);
}

Destination& Workbench::in_dist(const std::string& out, const std::string& path) {
  return destination(join_path(dist(out), path), ledger_in_dist(out, path));
}

WriteOptions Workbench::write_options(const protocol::Request& request, const Workspace& workspace,
                                      const std::vector<LiveBuild*>& builds, const LiveBuild* own) {
  const auto holds_sources = [this, &workspace, builds](const std::string& real_path) {
    const auto holds_member = [&](const Member& member) {
      return is_within(trees_.absolute(member.base, member.folder), real_path);
    };
    const auto holds_inputs = [&](const LiveBuild* live) {
      const AddonFiles& files = live->view->files;
      return files.lies_in(real_path, live->build.input_paths()) ||
             files.lies_in(real_path, live->build.load()->unbuilt);
    };
    return std::ranges::any_of(workspace.members, holds_member) ||
           std::ranges::any_of(builds, holds_inputs);
  };
  const auto source_folders = [this, &workspace, builds] {
    std::set<std::string> folders;
    for (const Member& member : workspace.members) {
      folders.insert(trees_.absolute(member.base, member.folder));
    }
    for (const LiveBuild* live : builds) {
      const Hashed<LoadedProject> loaded = live->build.load();
      std::set<std::string_view> seen;
      for (const auto* paths : {&live->build.input_paths(), &loaded->unbuilt}) {
        for (const std::string& path : *paths) {
          if (!seen.insert(parent_path(path)).second) continue;
          folders.emplace(parent_path(live->view->files.absolute(path)));
        }
      }
    }
    return folders;
  };
  return {{holds_sources, source_folders, request.force},
          [own](const std::string& path) { return own->view->files.absolute(path); },
          join_path(shared_.home, "backups"),
          request.umask,
          graph_.for_each};
}

std::string manifest_name(const protocol::Request& request) {
  return request.manifest.empty()
             ? ProjectRequest().manifest
             : std::string(file_name(disk::absolute(request.manifest, request.directory)));
}

}  // namespace wowlua
