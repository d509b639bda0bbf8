#include <unistd.h>

#include <csignal>

#include "tests/support/addons.h"

using namespace wowlua;
using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("each client has its own folder and umask", "[e2e][daemon]") {
  const Sandbox box(tally());
  const std::string far = "../" + std::string(200, 'x');
  for (const auto& [path, bytes] : tally()) box.write(far + "/" + path, bytes);
  for (const auto& [folder, mask] : Tree{{"ui", "022"}, {far, "077"}}) {
    Launch launch = box.launch("", folder);
    launch.arguments = {"sh", "-c", "umask " + mask + "; \"$0\" build | cat", wowlua_program()};
    CHECK(run(launch).exit == 0);
  }
  CHECK(fs::status(box.at("dist/dev/Tally/Core.lua")).permissions() == fs::perms{0644});
  CHECK(fs::status(box.at("dist/dev/Tally/ui")).permissions() == fs::perms{0755});
  CHECK(fs::status(box.at(far + "/dist/dev/Tally/Core.lua")).permissions() == fs::perms{0600});
}

TEST_CASE("the socket's folder and the home are the user's alone", "[e2e][daemon]") {
  const Sandbox box(tally());
  REQUIRE(box.json("build").ok);
  const fs::path socket = system::endpoint(box.at("../home"), system::program_beside("wowluad"));
  CHECK(fs::is_socket(socket));
  box.wowlua("daemon stop");
  for (const fs::path& folder : {socket.parent_path(), fs::path(box.at("../home"))}) {
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  }
}

TEST_CASE("Ctrl-C ends the client and its watching, and leaves the daemon", "[e2e][daemon]") {
  const Sandbox box(tally());
  const bool with_daemon = GENERATE(true, false);
  Watching watch(box, with_daemon ? "build --watch" : "build --watch --no-daemon");
  REQUIRE(watch.next());
  const int daemon = box.daemon_id();
  kill(watch.process().id(), SIGINT);
  // This also waits for a child of the client's, which shares its standard error.
  CHECK(watch.process().wait().exit == 128 + SIGINT);
  CHECK(box.daemon_id() == daemon);
  box.write("Last.lua", "print('unwatched')");
  CHECK(box.json("build").written == 2);
}
