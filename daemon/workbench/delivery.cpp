#include "workbench/delivery.h"

#include <algorithm>
#include <format>
#include <map>

#include "output/game.h"
#include "support/path.h"
#include "workbench/leftovers.h"

namespace wowlua::workbench {
namespace {

using disk::Kind;

// What a folder holds now, as files to be copied from it.
pipeline::Image image_of_folder(const std::string& folder) {
  pipeline::Image image;
  disk::walk(folder, [&](std::string_view absolute, disk::Kind kind) {
    if (kind != disk::Kind::File || disk::is_temporary(file_name(absolute))) return;
    const std::string path(absolute);
    image.files[relative_path(path, folder)] = {.copy_of = path, .hash = disk::hash_file(path)};
  });
  return image;
}

// Writes one cell to all its folders: its own, that of its maps, and one for each game client.
class Delivery {
 public:
  struct Target {
    AddonsFolder addons;
    Destination* destination;
  };

  // Throws Failure if any of them may not be written. Changes nothing.
  Delivery(Workbench& bench, const protocol::Request& request, const Selected& cell,
           WriteOptions options, session::WatchState& state, Delivered& result)
      : bench_(bench),
        request_(request),
        cell_(cell),
        build_(cell.build()),
        loaded_(build_.load()),
        project_(*loaded_->project),
        options_(std::move(options)),
        state_(state),
        result_(result),
        own_(own_destination(cell, bench, request)),
        maps_(bench.destinations.in_dist(
            project_.out, std::format("{}/{}/{}", cell.folder, kMaps, project_.name))) {
    for (const FlavorPlan& flavor : project_.flavors) flavors_ |= flavor_bit(flavor.id);
    result_.folders.push_back(own_.folder());
    if (result_.installing != Installing::No) find_targets();
    for (const Target& target : targets_) {
      if (!is_linked(target)) check(target);
    }
    own_.check(build_.addon(), options_, flavors_);
    maps_.check(build_.maps(), options_);
  }

  void copy_to_game() {
    for (const Target& target : targets_) {
      const size_t before = changes();
      if (!request_.writing.link) copy(target);
      if (changes() != before) result_.renewed.insert(target.destination->folder());
    }
  }

  void write_own() {
    if ((cell_.member->flavors & ~flavors_) != 0) unlink_other_flavors();
    const size_t before = changes();
    own_.write(build_.addon(), options_, result_.work);
    Written uncounted;
    maps_.write(build_.maps(), options_, uncounted);
    result_.work.notes.append_range(uncounted.notes);
    for (const Target& target : targets_) {
      if (request_.writing.link) link(target);
      if (request_.writing.link && changes() != before)
        result_.renewed.insert(target.destination->folder());
    }
  }

  std::string dist() const { return bench_.destinations.dist(project_.out); }
  // The paths in dist() of its folders there.
  void add_own_paths(std::vector<std::string>& paths) const {
    if (request_.writing.out.empty()) paths.push_back(join_path(cell_.folder, project_.name));
    paths.push_back(relative_path(maps_.folder(), dist()));
  }
  const std::vector<Target>& targets() const { return targets_; }
  bool found_client() const { return found_client_; }
  const WriteOptions& options() const { return options_; }

 private:
  size_t changes() const { return result_.work.written + result_.work.removed; }

  void find_targets() {
    for (AddonsFolder& addons : find_addon_folders(request_, *loaded_, result_.standing)) {
      found_client_ = true;
      Destination& destination =
          bench_.destinations.with_ledger_inside(join_path(addons.path, project_.name));
      if (result_.installing == Installing::Continually &&
          destination.is_protected(options_.guard)) {
        result_.standing.push_back(note(std::format(
            "not installing to {}, which is, holds or links to the sources or a git repository",
            destination.folder())));
        continue;
      }
      targets_.push_back({std::move(addons), &destination});
      result_.installed.push_back(destination.folder());
    }
  }

  bool is_linked(const Target& target) const {
    return is_our_link(target.destination->folder(), dist());
  }

  void check(const Target& target) {
    target.destination->check(build_.addon(), options_, target.addons.flavors);
  }

  void copy(const Target& target) {
    if (is_linked(target)) {
      disk::remove_file(target.destination->folder());
      check(target);
    }
    target.destination->write(build_.addon(), options_, result_.work);
  }

  void link(const Target& target) {
    const std::string& folder = target.destination->folder();
    if (is_linked(target)) {
      if (disk::read_link(folder) == own_.folder()) {
        state_.linked.insert(folder);
        return;
      }
      disk::remove_file(folder);
    } else if (state_.linked.contains(folder) &&
               disk::link_status(folder).kind == disk::Kind::Folder) {
      // Another command has turned our link into a copy. If we made it a link again, the two would
      // undo each other, and copy the whole addon at every save.
      return fall_back(target, "another build has needed " + own_.folder());
    }
    disk::make_folders(target.addons.path, request_.umask);
    if (disk::drive_of(target.addons.path) == disk::Drive::Wsl) {
      return fall_back(target, "the game cannot follow a link that is made under WSL");
    }
    if (!target.destination->make_way(options_, result_.work)) {
      return fall_back(target, "it holds files that wowlua did not write");
    }
    if (const std::error_code failure = disk::make_link(own_.folder(), folder)) {
      return fall_back(target, failure.message());
    }
    state_.linked.insert(folder);
  }

  void fall_back(const Target& target, const std::string& reason) {
    result_.standing.push_back(diagnose(W4309, std::format("{} is a copy and not a link: {}",
                                                           target.destination->folder(), reason)));
    check(target);
    copy(target);
  }

  // A client that is linked to our folder, and whose flavor this build leaves out, would get an
  // addon that is not for it. It keeps what it has now, as a copy.
  void unlink_other_flavors() {
    for (const Install& install : read_installs(bench_.shared.home, project_of(bench_, request_))) {
      if ((install.flavors & ~flavors_) == 0 ||
          std::ranges::contains(result_.installed, install.folder) ||
          disk::read_link(install.folder) != own_.folder()) {
        continue;
      }
      const pipeline::Image image = image_of_folder(own_.folder());
      WriteOptions options = options_;
      options.source_of = [](const std::string& absolute) { return absolute; };
      disk::remove_file(install.folder);
      Destination copy(install.folder, join_path(install.folder, kInstallLedger), nullptr);
      Written uncounted;
      copy.check(image, options);
      copy.write(image, options, uncounted);
      result_.work.notes.push_back(note(std::format(
          "{} is now a copy and not a link, as this build is not for its client", install.folder)));
    }
  }

  Workbench& bench_;
  const protocol::Request& request_;
  const Selected& cell_;
  pipeline::Build& build_;
  const Hashed<LoadedProject> loaded_;
  const Project& project_;
  const WriteOptions options_;
  session::WatchState& state_;
  Delivered& result_;
  Destination& own_;
  Destination& maps_;
  FlavorSet flavors_ = 0;
  std::vector<Target> targets_;
  bool found_client_ = false;
};

void report_no_client(Delivered& result) {
  Diagnostic problem = diagnose(E4342, "nothing is installed, as there is no client to install to");
  for (const Diagnostic& reason : std::exchange(result.standing, {})) {
    if (!std::ranges::contains(problem.notes, reason.message))
      problem.notes.push_back(reason.message);
    problem.help = reason.help;
  }
  if (result.installing == Installing::Once) throw Failure{problem};
  problem.severity = Severity::Warning;
  problem.code = W4350;
  result.standing.push_back(std::move(problem));
}

// Adds this build's folders to the record of installs. Gives those that it should not have.
std::vector<Install> record_installs(const std::vector<Delivery>& deliveries, Workbench& bench,
                                     const protocol::Request& request, const Workspace& workspace) {
  const std::string project = project_of(bench, request);
  const std::string game = disk::real_path(find_game(request));
  std::vector<Install> known = read_installs(bench.shared.home, project);
  std::vector<Install> added;
  for (const Delivery& delivery : deliveries) {
    for (const auto& [addons, destination] : delivery.targets()) {
      const Install now{project, destination->folder(), game, addons.client, addons.flavors};
      if (!std::ranges::contains(known, now)) added.push_back(now);
      std::erase_if(known, [&](const Install& each) { return each.folder == now.folder; });
    }
  }
  change_installs(bench.shared.home, added, {});
  std::erase_if(known, [&](const Install& each) {
    return !is_in_reach(each, request, game) || !is_leftover(each, workspace);
  });
  return known;
}

void remove_leftovers(const std::vector<Install>& leftovers, const Delivery& any, Workbench& bench,
                      Delivered& result) {
  for (const Install& each : leftovers) {
    const disk::Status found = disk::link_status(each.folder);
    // Where the disk ignores case, an addon's old name may lead to its new folder.
    const auto is_it = [&](const std::string& folder) {
      return disk::link_status(folder).is_same_file(found);
    };
    if (found.kind == disk::Kind::Missing || std::ranges::any_of(result.installed, is_it)) continue;
    if (remove_install(each.folder, any.dist(), bench, any.options(), result.work)) {
      result.work.notes.push_back(
          note(std::format("removed {}, which this project no longer builds", each.folder)));
    }
  }
  change_installs(bench.shared.home, {}, leftovers);
}

}  // namespace

void deliver(Workbench& bench, Session& session, const Selection& selection, Delivered& result) {
  const protocol::Request& request = session.request();
  session::WatchState& state = session.watch;
  const bool goes_to_game = result.installing != Installing::No;
  const std::vector<LiveBuild*> builds = selection.builds();
  std::vector<Delivery> deliveries;
  deliveries.reserve(selection.cells.size());
  for (const Selected& cell : selection.cells) {
    deliveries.emplace_back(
        bench, request, cell,
        bench.destinations.write_options(request, *selection.workspace, builds, cell.live), state,
        result);
  }
  if (goes_to_game && std::ranges::none_of(deliveries, &Delivery::found_client)) {
    report_no_client(result);
  }
  // The record is read only when the folders or the workspace have changed, so not at a save.
  const Hash installs = digest(result.installed, selection.workspace.hash());
  std::vector<Install> leftovers;
  if (goes_to_game && state.installs != installs) {
    try {
      leftovers = record_installs(deliveries, bench, request, *selection.workspace);
    } catch (const Failure& failure) {
      result.standing.push_back(note("an addon that is renamed or dropped will stay in the game: " +
                                     failure.diagnostic.message));
    }
  }
  // The game comes first: that is what the author is waiting for.
  for (Delivery& delivery : deliveries) delivery.copy_to_game();
  std::map<std::string, std::vector<std::string>> own_paths;
  for (Delivery& delivery : deliveries) {
    delivery.write_own();
    delivery.add_own_paths(own_paths[delivery.dist()]);
  }
  for (const auto& [dist, paths] : own_paths) ignore_outputs(dist, paths, request.umask);
  remove_leftovers(leftovers, deliveries[0], bench, result);
  state.installs = installs;
}

}  // namespace wowlua::workbench
