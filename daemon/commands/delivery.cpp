#include "commands/delivery.h"

#include <format>

#include "output/game.h"
#include "support/path.h"

namespace wowlua {
namespace {

using disk::Kind;

class Delivery {
 public:
  // Checks every place.
  Delivery(Workbench& bench, const protocol::Request& request, const Selected& cell,
           WriteOptions options, Delivered& result)
      : bench_(bench),
        request_(request),
        build_(cell.build()),
        loaded_(build_.load()),
        project_(*loaded_->project),
        options_(std::move(options)),
        result_(result),
        own_(request.out.empty()
                 ? bench.in_dist(project_.out, join_path(cell.folder, project_.name))
                 : with_ledger_inside(
                       disk::real_path(disk::absolute(request.out, request.directory)))),
        maps_(bench.in_dist(project_.out,
                            std::format("{}/{}/{}", cell.folder, kMaps, project_.name))) {
    result_.folders.push_back(own_.folder());
    if (request_.command == "install" || request_.command == "dev") clients_ = find_clients();
    for (Destination* client : clients_) {
      if (!is_linked(*client)) client->check(build_.addon(), options_);
    }
    own_.check(build_.addon(), options_);
    maps_.check(build_.maps(), options_);
  }

  void copy_to_game() {
    for (Destination* client : clients_) {
      const size_t before = changes();
      if (!request_.link) copy(*client);
      if (changes() != before) result_.renewed.insert(client->folder());
    }
  }

  void write_own() {
    const size_t before = changes();
    own_.write(build_.addon(), options_, result_.work);
    Written uncounted;
    maps_.write(build_.maps(), options_, uncounted);
    append(result_.work.notes, uncounted.notes);
    for (Destination* client : clients_) {
      if (request_.link) link(*client);
      if (request_.link && changes() != before) result_.renewed.insert(client->folder());
    }
  }

  const std::string& out() const { return project_.out; }

 private:
  size_t changes() const { return result_.work.written + result_.work.removed; }

  Destination& with_ledger_inside(const std::string& folder) {
    return bench_.destination(folder, join_path(folder, kInstallLedger));
  }

  std::vector<Destination*> find_clients() {
    std::vector<Destination*> clients;
    for (const std::string& addons : find_addon_folders(request_, *loaded_, result_.standing)) {
      const std::string folder = join_path(addons, project_.name);
      if (request_.command == "dev" && options_.guard.is_protected(folder)) {
        result_.standing.push_back(note(std::format(
            "not installing to {}, which is, holds or links to the sources or a git repository",
            folder)));
        continue;
      }
      clients.push_back(&with_ledger_inside(folder));
      result_.installed.push_back(folder);
    }
    return clients;
  }

  bool is_linked(const Destination& client) const {
    return is_our_link(client.folder(), bench_.dist(project_.out));
  }

  void copy(Destination& client) {
    if (is_linked(client)) {
      disk::remove_file(client.folder());
      client.check(build_.addon(), options_);
    }
    client.write(build_.addon(), options_, result_.work);
  }

  void link(Destination& client) {
    const std::string& folder = client.folder();
    if (is_linked(client)) {
      if (disk::read_link(folder) == own_.folder()) return;
      disk::remove_file(folder);
    }
    const std::string addons(parent_path(folder));
    disk::make_folders(addons, request_.umask);
    if (disk::drive_of(addons) == disk::Drive::Wsl) {
      return fall_back(client, "the game cannot follow a link that is made under WSL");
    }
    if (!client.make_way(options_, result_.work)) {
      return fall_back(client, "it holds files that wowlua did not write");
    }
    const std::error_code failure = disk::make_link(own_.folder(), folder);
    if (failure) fall_back(client, failure.message());
  }

  void fall_back(Destination& client, const std::string& reason) {
    result_.standing.push_back(
        warning("W4309", std::format("{} is a copy and not a link: {}", client.folder(), reason)));
    client.check(build_.addon(), options_);
    copy(client);
  }

  Workbench& bench_;
  const protocol::Request& request_;
  Build& build_;
  const Hashed<LoadedProject> loaded_;
  const Project& project_;
  const WriteOptions options_;
  Delivered& result_;
  Destination& own_;
  Destination& maps_;
  std::vector<Destination*> clients_;
};

}  // namespace

void deliver(Workbench& bench, const protocol::Request& request, const Selection& selection,
             Delivered& result) {
  const std::vector<LiveBuild*> builds = selection.builds();
  std::vector<Delivery> deliveries;
  deliveries.reserve(selection.cells.size());
  for (const Selected& cell : selection.cells) {
    deliveries.emplace_back(bench, request, cell,
                            bench.write_options(request, *selection.workspace, builds, cell.live),
                            result);
  }
  // The game comes first: that is what the author is waiting for.
  for (Delivery& delivery : deliveries) delivery.copy_to_game();
  std::set<std::string> outs;
  for (Delivery& delivery : deliveries) {
    delivery.write_own();
    outs.insert(delivery.out());
  }
  for (const std::string& out : outs) {
    const std::string ignore = join_path(bench.dist(out), ".gitignore");
    if (disk::link_status(ignore).kind == Kind::Missing)
      disk::write_file(ignore, kDistIgnore, request.umask);
  }
}

bool is_our_link(const std::string& path, const std::string& dist) {
  return disk::link_status(path).kind == Kind::Link && is_within(disk::read_link(path), dist);
}

}  // namespace wowlua
