#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <unistd.h>

#include <thread>

#include "connection.h"
#include "tests/support/addons.h"

using namespace wowlua;
using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

constexpr uid_t kNobody = 65534;

sockaddr_un address_of(const Sandbox& box) {
  sockaddr_un address{.sun_family = AF_UNIX};
  system::endpoint(box.at("../home"), client::daemon_program())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// Has another user's identity, while it keeps root's access to files.
template <class Work>
void as_stranger(const Work& work) {
  REQUIRE(seteuid(kNobody) == 0);
  setfsuid(0);
  const int outcome = work();
  REQUIRE(seteuid(0) == 0);
  REQUIRE(outcome == 0);
}

std::string context_switches(int process) {
  std::string counts;
  for (const auto& thread : fs::directory_iterator("/proc/" + std::to_string(process) + "/task")) {
    const std::string status = get_file(thread.path() / "status");
    counts += status.substr(status.find("voluntary_ctxt_switches"));
  }
  return counts;
}

}  // namespace

TEST_CASE("each end refuses another user at the other", "[e2e][daemon]") {
  if (geteuid() != 0) return;  // only root can be two users
  const Sandbox box(tally());
  const sockaddr_un address = address_of(box);
  const auto* place = reinterpret_cast<const sockaddr*>(&address);
  const int stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  client::Connection stranger(stream);

  SECTION("the daemon") {
    REQUIRE(box.wowlua("daemon start").exit == 0);
    as_stranger([&] { return connect(stream, place, sizeof address); });
    stranger.send(R"({"id":1,"method":"daemon/stop"})"
                  "\n");
    CHECK_FALSE(stranger.read_line());
    CHECK(box.wowlua("daemon status").exit == 0);
  }
  SECTION("the client") {
    REQUIRE(bind(stream, place, sizeof address) == 0);
    as_stranger([&] { return listen(stream, 8); });
    const Finished refused = box.wowlua("build");
    unlink(address.sun_path);
    CHECK(refused.exit == 1);
    CHECK(contains(refused.err, "another user's program listens"));
  }
}

TEST_CASE("an idle daemon never wakes, and holds no folder", "[e2e][daemon]") {
  using namespace std::chrono_literals;
  const Sandbox box(tally());
  REQUIRE(Watching(box, "build --watch").next());
  const int daemon = box.daemon_id();
  CHECK(fs::read_symlink("/proc/" + std::to_string(daemon) + "/cwd") == "/");
  // It tidies up first. Then it has to sleep through several of a watch's polls.
  bool slept = false;
  for (int tries = 0; tries < 20 && !slept; ++tries) {
    const std::string before = context_switches(daemon);
    std::this_thread::sleep_for(700ms);
    slept = context_switches(daemon) == before;
  }
#ifndef WOWLUA_SANITIZED  // TSan has a thread of its own, which wakes
  CHECK(slept);
#endif
}
