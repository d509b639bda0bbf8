#pragma once

#include <chrono>
#include <map>

#include "command.h"
#include "server/live_project.h"
#include "sources/root.h"

namespace wowlua::server {

struct ServiceOptions {
  std::string home;
  bool is_daemon = true;
  bool use_cache = true;
  std::string endpoint;  // a daemon's
};

// Answers requests: those about the daemon itself, and the rest by way of their project. For one
// thread at a time.
class Service {
 public:
  explicit Service(const ServiceOptions& options);

  void handle(const Command& command, const std::shared_ptr<Session>& session);

  // Frees the projects that no one has used for `age`.
  void let_go(std::chrono::seconds age);
  // Ends every command that is under way, and writes out the cache.
  void shut_down(bool dismiss_watchers);

 private:
  struct Entry {
    std::unique_ptr<LiveProject> project;
    std::chrono::steady_clock::time_point used;
  };

  LiveProject& project_for(const protocol::Request& request);

  workbench::Shared shared_;
  sources::RootFinder roots_;
  std::map<std::string, Entry> projects_;
};

}  // namespace wowlua::server
