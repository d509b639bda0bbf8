#include "commands/workbench.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostBuilds = 8;
constexpr size_t kWorthThreads = 16;  // items of quick work
constexpr auto kFirstProgress = std::chrono::milliseconds(300);
constexpr auto kNextProgress = std::chrono::milliseconds(80);

}  // namespace

Workbench::Workbench(const std::string& root, Shared& shared, bool watching)
    : shared_(shared),
      watcher_(watching ? std::make_optional<Watcher>() : std::nullopt),
      files_(root, watcher()),
      inputs_(graph_, files_) {}

bool Workbench::catch_up() {
  if (watcher_) watcher_->drain();
  const std::set<std::string> changes = files_.monitor().take_changes();
  for (const std::string& path : changes) inputs_.changed(path);
  return !changes.empty();
}

void Workbench::serve(const Session& session) {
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

Build& Workbench::build(const protocol::Request& request) {
  ProjectRequest wanted{.folder_name = std::string(file_name(root())),
                        .profile = request.profile,
                        .flavors = request.flavors,
                        .features = request.features,
                        .default_features = request.default_features};
  if (!request.manifest.empty()) wanted.manifest = file_name(request.manifest);
  const Hash key = digest(wanted);
  const auto found = std::find_if(builds_.begin(), builds_.end(),
                                  [&](const auto& each) { return each.first == key; });
  if (found != builds_.end()) {
    builds_.splice(builds_.begin(), builds_, found);
  } else {
    if (builds_.size() == kMostBuilds) builds_.pop_back();
    builds_.emplace_front(std::piecewise_construct, std::tuple(key),
                          std::forward_as_tuple(graph_, inputs_, shared_.cache, std::move(wanted)));
  }
  return builds_.front().second;
}

Hashed<LoadedProject> Workbench::load(Session& session) {
  Hashed<LoadedProject> loaded = build(session.request()).load();
  if (loaded->project) return loaded;
  session.report(with_excerpts(loaded->diagnostics, inputs_));
  return {};
}

Destination& Workbench::destination(const std::string& folder, const std::string& ledger) {
  return destinations_.try_emplace(folder + '\n' + ledger, folder, ledger, watcher()).first->second;
}

std::string Workbench::dist(const Project& project) const { return join_path(root(), project.out); }

Destination& Workbench::in_dist(const Project& project, const std::string& path) {
  const std::string out = dist(project);
  return destination(join_path(out, path),
                     fmt::format("{}/{}/{}{}", out, kLedgers, path, kLedgerSuffix));
}

WriteOptions Workbench::write_options(const protocol::Request& request, const Build& build) {
  const auto holds_sources = [this, &build](const std::string& real_path) {
    return files_.lies_in(real_path, build.input_paths());
  };
  return {{holds_sources, request.force},
          root(),
          join_path(shared_.home, "backups"),
          request.umask,
          graph_.for_each};
}

}  // namespace wowlua
