#include "workbench/fetching.h"

#include <algorithm>
#include <utility>

namespace wowlua::workbench {
namespace {

// Those of `missing` that have no pin, with the pins that they had in `earlier`.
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

Hashed<Workspace> unfetched_workspace(Workbench& bench, Session& session) {
  Hashed<Workspace> workspace = bench.live_workspace.read(manifest_name(session.request()));
  Findings findings{workspace->diagnostics};
  for (const Diagnostic& each : findings.diagnostics) {
    const bool ours = disk::absolute(each.place.file, bench.root()) != each.place.file;
    findings.excerpts.push_back(ours ? with_excerpts({each}, bench.trees.inputs("")).excerpts[0]
                                     : Excerpt());
  }
  session.report(findings);
  return has_errors(workspace->diagnostics) ? Hashed<Workspace>() : workspace;
}

Hashed<Workspace> fetched_workspace(Workbench& bench, Session& session) {
  const std::string manifest = manifest_name(session.request());
  // A build that failed may have left pins that never reached the lock. They are dropped, so that a
  // lock that has appeared since wins. Where it has no pin they are taken up again, unfetched.
  const Hashed<Workspace> earlier = bench.live_workspace.read(manifest);
  bench.live_workspace.drop_new_pins();
  // A library may name further ones.
  for (Hash before;;) {
    const Hashed<Workspace> workspace = bench.live_workspace.read(manifest);
    if (workspace->missing.empty() || has_errors(workspace->diagnostics))
      return unfetched_workspace(bench, session);
    if (std::exchange(before, workspace.hash()) == workspace.hash()) {
      throw Failure{fetch_error(E4102, workspace->missing[0], "its checkout cannot be read")};
    }
    const std::vector<Fetch> known = pinned_earlier(workspace->missing, *earlier);
    if (!known.empty()) {
      bench.live_workspace.adopt_pins(known);
    } else if (session.request().fetching.locked &&
               std::ranges::contains(workspace->missing, "", &Fetch::pin)) {
      throw Failure{lock_error()};
    } else if (!fetch_libraries(workspace->missing, bench, session)) {
      return {};
    }
  }
}

bool fetch_libraries(const std::vector<Fetch>& libraries, Workbench& bench, Session& session) {
  if (session.request().fetching.offline) {
    for (const Fetch& library : libraries)
      session.report(fetch_error(
          E4105, library, "it is not in the cache, or has changed there, and --offline is set"));
    return false;
  }
  const bool fetched = bench.live_workspace.fetch(libraries, session);
  session.take_obstacle();  // or a watch would ask the server again every second
  bench.catch_up();
  return fetched;
}

}  // namespace wowlua::workbench
