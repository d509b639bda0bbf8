#include <algorithm>
#include <format>
#include <ranges>

#include "commands/handlers.h"
#include "project/project.h"
#include "support/suggest.h"
#include "workbench/fetching.h"

namespace wowlua::commands {
namespace {

std::string shown_pin(const workspace::Fetch& library) {
  constexpr size_t kShortHash = 7;
  return library.remote.svn ? library.pin : library.pin.substr(0, kShortHash);
}

bool is_named(const workspace::Fetch& library, const std::string& name) {
  return library.name == project::library_name(name);
}

// Those that are asked for and have not been looked up yet, without their pins.
std::vector<workspace::Fetch> due(const Workspace& workspace, const protocol::Request& request,
                                  std::set<std::string>& done) {
  std::vector<workspace::Fetch> libraries;
  for (const workspace::Fetch& library : workspace.remotes) {
    const bool named =
        request.fetching.libraries.empty() ||
        std::ranges::any_of(request.fetching.libraries, std::bind_front(is_named, library));
    if (!named || !done.insert(source_text(library.remote)).second) continue;
    libraries.push_back(library);
    libraries.back().pin.clear();
  }
  return libraries;
}

void check_names(const Workspace& workspace, const protocol::Request& request) {
  auto names = std::ranges::to<std::vector>(
      std::views::transform(workspace.remotes, &workspace::Fetch::name));
  for (const std::string& name : request.fetching.libraries) {
    if (std::ranges::count(names, project::library_name(name)) > 0) continue;
    throw Failure{diagnose(E4102, std::format("no library `{}` is fetched from git or svn", name),
                           {}, suggest(name, names))};
  }
}

bool update(Workbench& bench, Session& session) {
  const protocol::Request& request = session.request();
  const auto read = [&] { return bench.live_workspace.read(manifest_name(request)); };
  std::map<std::string, std::string> before;
  std::set<std::string> done;
  // A library's new version may bring libraries of its own.
  for (Hashed<Workspace> workspace = read(); !has_errors(workspace->diagnostics);
       workspace = read()) {
    for (const workspace::Fetch& library : workspace->remotes)
      before.try_emplace(source_text(library.remote), shown_pin(library));
    std::vector<workspace::Fetch> libraries = due(*workspace, request, done);
    if (libraries.empty()) libraries = workspace->missing;
    if (libraries.empty()) break;
    if (!fetch_libraries(libraries, bench, session)) return false;
  }
  const Hashed<Workspace> workspace = unfetched_workspace(bench, session);
  if (!workspace) return false;
  check_names(*workspace, request);
  if (request.fetching.locked && workspace->new_lock) throw Failure{workspace::lock_error()};
  bench.live_workspace.write_lock(*workspace, request.umask);
  for (const workspace::Fetch& library : workspace->remotes) {
    const std::string& old = before[source_text(library.remote)];
    if (old == shown_pin(library)) continue;
    session.status("Updated",
                   std::format("{} {}to {}", library.name, old.empty() ? "" : "from " + old + ' ',
                               shown_pin(library)));
  }
  if (!workspace->new_lock) session.status("Unchanged", "every pin is current");
  return true;
}

}  // namespace

bool run_update(Workbench& bench, Session& session) {
  // No later build may go on with half of an update.
  bench.live_workspace.drop_new_pins();
  const bool updated = session.attempt([&] { return update(bench, session); });
  bench.live_workspace.drop_new_pins();
  return updated;
}

}  // namespace wowlua::commands
