#include "server/service.h"

#include <algorithm>
#include <format>

#include "cache_tables.h"
#include "server/doctor.h"
#include "support/path.h"
#include "system/process.h"
#include "vcs/clients.h"
#include "version.h"

namespace wowlua {
namespace {

using Clock = std::chrono::steady_clock;

// Each holds its sources in memory, and one of the user's few file watchers.
constexpr size_t kMostIdleProjects = 8;

}  // namespace

Service::Service(const ServiceOptions& options)
    : store_(options.use_cache
                 ? std::make_unique<Store>(Store::Options{join_path(options.home, "cache.db"),
                                                          std::string(kCacheTables), kCacheVersion})
                 : nullptr),
      cache_(store_.get()),
      shared_{options.home, store_.get(), cache_, workers_, options.is_daemon},
      endpoint_(options.endpoint) {}

bool Service::knows(std::string_view command) {
  return command == "daemon/status" || command == "cache/stats" || command == "cache/clear" ||
         command == "doctor" || LiveProject::knows(command);
}

void Service::handle(const std::shared_ptr<Session>& session) {
  const std::string& command = session->request().command;
  LiveProject* project = nullptr;
  const uint32_t exit = session->attempt([&] {
    if (command == "daemon/status") {
      report_status(*session);
    } else if (command == "doctor") {
      run_doctor(shared_, *session);
    } else if (command.starts_with("cache/")) {
      manage_cache(*session);
    } else {
      project = &project_for(session->request());
    }
    return true;
  });
  if (project != nullptr) return project->submit(session);
  session->finish(exit);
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

void Service::report_status(Session& session) const {
  std::string text = std::format("wowlua {} is running as process {}\nhome: {}\n", tool_version(),
                                 process_id(), shared_.home);
  for (const auto& [root, entry] : projects_) text += std::format("project: {}\n", root);
  const std::string json = protocol::record({{"type", std::string("daemon")},
                                             {"running", true},
                                             {"pid", process_id()},
                                             {"version", std::string(tool_version())},
                                             {"home", shared_.home},
                                             {"projects", std::ssize(projects_)},
                                             {"endpoint", endpoint_}});
  session.reply(protocol::Output{text, json + "\n"});
}

void Service::manage_cache(Session& session) try {
  if (!store_) throw Failure{error("", "there is no cache with --no-cache")};
  const Store::Options& options = store_->options();
  if (session.request().command == "cache/clear") {
    let_go({});
    store_->clear();
    cache_.trim(0);
    return session.status("Cleared", options.path);
  }
  const Store::Stats stats = store_->stats();
  const auto mebibytes = [](int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  session.reply(protocol::Output{
      std::format("{}\n{} entries, {:.1f} of {:.0f} MiB\n", options.path, stats.entries,
                  mebibytes(stats.bytes), mebibytes(options.limit_bytes)),
      protocol::record({{"type", std::string("cache")},
                        {"path", options.path},
                        {"entries", stats.entries},
                        {"bytes", stats.bytes},
                        {"limit", options.limit_bytes}}) +
          "\n"});
} catch (const DatabaseError& failure) {
  throw Failure{error("E4340",
                      std::format("cannot use {}: {}", store_->options().path, failure.what()), {},
                      "it is safe to delete")};
}

void Service::let_go(std::chrono::seconds age) {
  const Clock::time_point limit = Clock::now() - age;
  const size_t freed = std::erase_if(projects_, [&](const auto& each) {
    return each.second.used <= limit && each.second.project->is_idle();
  });
  if (freed == 0) return;
  cache_.trim(0);
  release_free_memory();
}

void Service::shut_down(bool dismiss_watchers) {
  Clients::stop_all();
  for (auto& [root, entry] : projects_) {
    if (dismiss_watchers) entry.project->dismiss_watchers();
    // Freeing a project's graph takes time, and the process is about to end.
    entry.project->finish();
  }
  if (store_) store_->close();
}

}  // namespace wowlua
