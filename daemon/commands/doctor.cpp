#include <algorithm>
#include <format>

#include "commands/handlers.h"
#include "output/game.h"
#include "own_process.h"
#include "support/text.h"
#include "version.h"

namespace wowlua::commands {

using namespace output;

namespace {

std::string describe_daemon(const Shared& shared) {
  return shared.is_daemon ? std::format("running as process {}", system::process_id())
                          : "not running; it starts when it is needed";
}

std::string describe_cache(Store* store) try {
  if (store == nullptr) return "not in use";
  const Store::Stats stats = store->stats();
  return std::format("{}, {} entries, {} of {} MiB", store->options().path, stats.entries,
                     stats.bytes >> 20, store->options().limit_bytes >> 20);
} catch (const DatabaseError& failure) {
  return std::format("{} cannot be used, and is safe to delete: {}", store->options().path,
                     failure.what());
}

std::string describe_watcher(const std::string& folder) {
  struct Deaf : disk::Watcher::Listener {
    void on_event(const std::string& /*path*/, disk::Watcher::Event /*event*/) override {}
  } listener;
  disk::Watcher watcher;
  if (const auto watch = watcher.add(folder, listener, "")) {
    watcher.remove(*watch, listener, "");
    return disk::Watcher::kName;
  }
  return watcher.shortfall().empty() ? "polling" : "polling, as " + watcher.shortfall();
}

std::string describe_clients(const std::string& game) {
  std::vector<std::string> clients;
  for (const DirEntry& entry : disk::list_folder(game)) {
    if (entry.folder && entry.name.starts_with('_') && entry.name.ends_with('_'))
      clients.push_back(entry.name);
  }
  std::ranges::sort(clients);
  return clients.empty() ? "none" : join(clients, ", ");
}

}  // namespace

bool run_doctor(Shared& shared, Session& session) {
  const protocol::Request& request = session.request();
  std::string text;
  std::vector<protocol::Field> fields = {{"type", std::string("doctor")}};
  const auto show = [&](const char* name, const std::string& value) {
    text += std::format("{:9}{}\n", std::string(name) + ':', value);
    fields.emplace_back(name, value);
  };
  show("version", std::string(tool_version()));
  show("daemon", describe_daemon(shared));
  show("cache", describe_cache(shared.store.get()));
  show("watcher", describe_watcher(request.directory));
  try {
    const std::string game = find_game(request);
    show("game", game);
    show("clients", describe_clients(game));
  } catch (const Failure& failure) {
    const Diagnostic& problem = failure.diagnostic;
    show("game", problem.message + (problem.help.empty() ? "" : "; " + problem.help));
  }
  session.reply(protocol::Output{text, protocol::record(fields) + "\n"});
  return true;
}

}  // namespace wowlua::commands
