#include "server/service.h"

#include <ranges>

#include "cache_tables.h"
#include "commands/handlers.h"
#include "own_process.h"
#include "support/path.h"
#include "vcs/programs.h"

namespace wowlua::server {
namespace {

using Clock = std::chrono::steady_clock;

// Each holds its sources in memory, and one of the user's few file watchers.
constexpr size_t kMostIdleProjects = 8;

}  // namespace

Service::Service(const ServiceOptions& options)
    : shared_{.home = options.home,
              .is_daemon = options.is_daemon,
              .endpoint = options.endpoint,
              .store = options.use_cache ? std::make_unique<Store>(Store::Options{
                                               join_path(options.home, "cache.db"),
                                               std::string(kCacheTables), kCacheVersion})
                                         : nullptr,
              .project_roots =
                  [this] { return std::ranges::to<std::vector>(std::views::keys(projects_)); },
              .forget_idle_projects = [this] { let_go({}); }} {}

void Service::handle(const Command& command, const std::shared_ptr<Session>& session) {
  LiveProject* project = nullptr;
  const bool succeeded = session->attempt([&] {
#define SERVICE_COMMAND(function, its_name, ...) \
  if (command.name == (its_name)) return commands::function(shared_, *session);
#include "command_table.h"
    project = &project_for(session->request());
    return true;
  });
  if (project != nullptr) return project->submit(session);
  session->finish(succeeded);
}

LiveProject& Service::project_for(const protocol::Request& request) {
  const std::string root = roots_.find(request);
  if (!projects_.contains(root)) {
    std::multimap<Clock::time_point, std::string> idle;
    for (const auto& [path, entry] : projects_) {
      if (entry.project->is_idle()) idle.emplace(entry.used, path);
    }
    for (; idle.size() >= kMostIdleProjects; idle.erase(idle.begin())) {
      projects_.erase(idle.begin()->second);
    }
    auto project = std::make_unique<LiveProject>(root, shared_, shared_.is_daemon || request.watch);
    projects_[root].project = std::move(project);
  }
  projects_[root].used = Clock::now();
  return *projects_[root].project;
}

void Service::let_go(std::chrono::seconds age) {
  const Clock::time_point limit = Clock::now() - age;
  const size_t freed = std::erase_if(projects_, [&](const auto& each) {
    return each.second.used <= limit && each.second.project->is_idle();
  });
  if (freed == 0) return;
  shared_.cache.trim(0);
  system::release_free_memory();
}

void Service::shut_down(bool dismiss_watchers) {
  vcs::VcsPrograms::stop_all();
  for (auto& [root, entry] : projects_) {
    if (dismiss_watchers) entry.project->dismiss_watchers();
    // Freeing a project's graph takes time, and the process is about to end.
    entry.project->finish();
  }
  if (shared_.store) shared_.store->close();
}

}  // namespace wowlua::server
