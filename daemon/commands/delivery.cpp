#include "commands/delivery.h"

#include <fmt/core.h>

#include <filesystem>

#include "output/game.h"
#include "support/path.h"

namespace wowlua {
namespace {

using disk::Kind;

class Delivery {
 public:
  Delivery(Workbench& bench, const protocol::Request& request, Build& build, Delivered& result)
      : bench_(bench),
        request_(request),
        build_(build),
        loaded_(build.load()),
        project_(*loaded_->project),
        options_(bench.write_options(request, build)),
        result_(result) {}

  void run() {
    const std::string profile = project_.profile.name;
    Destination& own =
        request_.out.empty()
            ? bench_.in_dist(project_, join_path(profile, project_.name))
            : with_ledger_inside(disk::real_path(disk::absolute(request_.out, request_.directory)));
    Destination& maps =
        bench_.in_dist(project_, fmt::format("{}/{}/{}", profile, kMaps, project_.name));
    result_.folder = own.folder();
    std::vector<Destination*> clients;
    if (request_.command != "build") clients = find_clients();

    for (Destination* client : clients) {
      if (!is_linked(*client)) client->check(build_.addon(), options_);
    }
    own.check(build_.addon(), options_);
    maps.check(build_.maps(), options_);

    // The game comes first: that is what the author is waiting for.
    for (Destination* client : clients) {
      if (!request_.link) copy(*client);
    }
    own.write(build_.addon(), options_, result_.work);
    Written uncounted;
    maps.write(build_.maps(), options_, uncounted);
    append(result_.work.notes, uncounted.notes);
    for (Destination* client : clients) {
      if (request_.link) link(*client);
    }

    const std::string ignore = join_path(bench_.dist(project_), ".gitignore");
    if (disk::link_status(ignore).kind == Kind::Missing) {
      disk::write_file(ignore, kDistIgnore, request_.umask);
    }
    if (loaded_->new_lock) {
      disk::write_file(join_path(bench_.root(), kLockFile), *loaded_->new_lock, request_.umask);
    }
  }

 private:
  Destination& with_ledger_inside(const std::string& folder) {
    return bench_.destination(folder, join_path(folder, kInstallLedger));
  }

  std::vector<Destination*> find_clients() {
    std::vector<Destination*> clients;
    for (const std::string& addons : find_addon_folders(request_, *loaded_, result_.standing)) {
      const std::string folder = join_path(addons, project_.name);
      if (request_.command == "dev" && options_.guard.is_protected(folder)) {
        result_.standing.push_back(note(fmt::format(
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
    return is_our_link(client.folder(), bench_.dist(project_));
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
      if (std::filesystem::read_symlink(folder) == result_.folder) return;
      disk::remove_file(folder);
    }
    if (!client.make_way(options_, result_.work)) {
      return fall_back(client, "it holds files that wowlua did not write");
    }
    disk::make_folders(std::string(parent_path(folder)), request_.umask);
    std::error_code failure;
    std::filesystem::create_directory_symlink(result_.folder, folder, failure);
    if (failure) fall_back(client, failure.message());
  }

  void fall_back(Destination& client, const std::string& reason) {
    result_.standing.push_back(
        warning("W4309", fmt::format("{} is a copy and not a link: {}", client.folder(), reason)));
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
};

}  // namespace

void deliver(Workbench& bench, const protocol::Request& request, Build& build, Delivered& result) {
  Delivery(bench, request, build, result).run();
}

bool is_our_link(const std::string& path, const std::string& dist) {
  return disk::link_status(path).kind == Kind::Link &&
         is_within(std::filesystem::read_symlink(path).string(), dist);
}

}  // namespace wowlua
