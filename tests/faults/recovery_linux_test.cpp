// Troubles that pass, most of them with no event to say so.
#include <linux/capability.h>
#include <sys/prctl.h>

#include <thread>

#include "connection.h"
#include "tests/faults/faults.h"
#include "tests/support/repository.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

const Tree kPackage = {{"wowlua.json", manifest_with("")}, {"src/ui/a.lua", "x = 1"}};

// Even if the tests run as root. What a thread gives up binds only it and what it starts.
void start_bound_by_permissions(const Sandbox& box) {
  std::thread([&] {
    for (const int right : {CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH}) prctl(PR_CAPBSET_DROP, right);
    box.wowlua("daemon start");
  }).join();
}

bool is_alpha(const Sandbox& box) { return contains(box.wowlua("toc --release").out, "-alpha"); }

}  // namespace

TEST_CASE("what could not be read is read once it can be", "[e2e][faults]") {
  for (const char* path : {"src/ui", "src/ui/a.lua", "wowlua.json", ".gitignore"}) {
    INFO(path);
    const Sandbox box(kPackage);
    box.write(".gitignore", "*.bak");
    start_bound_by_permissions(box);
    for (int round = 0; round < 2; ++round) {  // on a new daemon, and on a warm one
      fs::permissions(box.at(path), round == 0 ? fs::perms::none : fs::perms::owner_write);
      CHECK(box.json("build").codes == Words{"E4340"});
      fs::permissions(box.at(path), fs::perms::owner_all);
      CHECK(box.json("build").ok);
    }
  }
}

TEST_CASE("git is asked again after it could not be run", "[e2e][faults]") {
  const Sandbox box;
  commit(box, ".", kPackage, "v1.2.0");
  const Finished without = run(after_shell("PATH=/nowhere", box.launch("build --release")));
  CHECK((without.exit == 0 && contains(without.err, "git is not installed")));
  CHECK_FALSE(is_alpha(box));

  const std::string head = commit(box, ".").substr(0, 7);
  fs::rename(box.at(".git/objects/" + head.substr(0, 2)), box.at("../objects"));
  CHECK(contains(box.json("build").diagnostics, "gave no answer"));
  fs::rename(box.at("../objects"), box.at(".git/objects/" + head.substr(0, 2)));
  CHECK(contains(box.wowlua("toc").out, head));
}

TEST_CASE("having no commit or no tag is no failure of git", "[e2e][faults]") {
  const Sandbox box({{"A.toc", kRetail + "## Version: @project-version@\na.lua"}, {"a.lua", ""}});
  run_in(box, ".", {"git", "init"});
  CHECK_FALSE(contains(box.json("build --release").diagnostics, "gave no answer"));
  const std::string head = commit(box, ".").substr(0, 7);
  CHECK(box.json("build --release").diagnostics.empty());
  CHECK(contains(box.wowlua("toc --release").out, "## Version: " + head));
}

TEST_CASE("an edit that cannot be replaced is backed up once", "[e2e][faults]") {
  const Sandbox box(tally());
  start_bound_by_permissions(box);
  box.json("build");
  box.write("dist/dev/Tally/Last.lua", "mine");
  fs::permissions(box.at("dist/.wowlua/dev/Tally.ledger"), fs::perms::owner_read);
  for (int i = 0; i < 2; ++i) CHECK(box.json("build").codes == Words{"E4340"});
  CHECK(box.names("../home/backups").size() == 1);
}

TEST_CASE("git is asked again when a submodule moves", "[e2e][faults]") {
  const Sandbox box;
  commit(box, "../part", {{"b.lua", "hash = '@file-hash@'"}});
  commit(box, ".", kPackage);
  run_in(box, ".",
         {"git", "-c", "protocol.file.allow=always", "submodule", "add", box.at("../part"),
          "src/part"});
  commit(box, ".", {}, "v1.2.0");
  CHECK_FALSE(is_alpha(box));
  commit(box, "src/part");
  CHECK(is_alpha(box));

  box.write("src/part/b.lua", "hash = '@file-hash@' ");
  box.json("build --release");
  const std::string moved = commit(box, "src/part");
  CHECK(contains(box.read(box.json("build --release").path + "/Tally.lua"), moved));
}

TEST_CASE("a split git index tracks the same files", "[e2e][faults]") {
  const Sandbox box;
  commit(box, ".", kPackage, "v1.2.0");
  run_in(box, ".", {"git", "update-index", "--split-index"});
  box.write(".git/info/exclude", "a.lua");
  CHECK(contains(box.wowlua("toc").out, "a.lua"));
  CHECK_FALSE(is_alpha(box));
  box.write("src/ui/a.lua", "x = 2");
  CHECK(is_alpha(box));
}

TEST_CASE("dev delivers a save once the game is back", "[e2e][faults]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../game/_retail_"));
  Watching dev(box, "dev");
  REQUIRE(dev.next());
  fs::rename(box.at("../game"), box.at("../away"));
  box.write("Last.lua", "print(1)");
  CHECK(contains(dev.next().value().diagnostics, "E4342"));
  // It tries again in silence. The first failure may have come before the save.
  CHECK_FALSE((dev.next(1500) && dev.next(1500)));
  fs::rename(box.at("../away"), box.at("../game"));
  CHECK(dev.delivers(kInstalled + "/Last.lua", "print(1)"));
}

TEST_CASE("a daemon that has lost its socket holds up no other", "[e2e][faults]") {
  const Sandbox box(tally());
  box.json("build");
  const int lost = box.daemon_id();
  fs::remove(wowlua::system::endpoint(box.at("../home"), wowlua::client::daemon_program()));
  CHECK(box.json("build").ok);
  const int current = box.daemon_id();
  kill_daemon(lost, SIGTERM);
  CHECK(box.daemon_id() == current);
}

TEST_CASE("a damaged library is fetched again, and kept in the backups", "[e2e][faults]") {
  const Sandbox box;
  commit(box, "../queue", {{"Q.lua", "print(1)"}});
  box.write("wowlua.json", manifest_with("'dependencies': {'queue': {'git': '../queue', 'kind': "
                                         "'lua-library', 'files': ['Q.lua']}}"));
  REQUIRE(box.json("build").ok);
  const Tree expected = box.tree("dist/dev");
  const fs::path checkout = *fs::directory_iterator(box.at("../home/cache"));
  put_file(checkout / ".DS_Store", "");
  CHECK(box.json("build --offline").ok);
  put_file(checkout / "Q.lua", "mended");
  CHECK(box.json("build --offline").codes == Words{"E4105"});
  CHECK(box.json("build").ok);
  CHECK(box.tree("dist/dev") == expected);
  CHECK(get_file(fs::directory_iterator(box.at("../home/backups"))->path() / checkout.filename() /
                 "Q.lua") == "mended");
}

// Hidden from the quick run, as not every system lets a user mount a disk.
TEST_CASE("a disk that is really full is named, and then used again", "[.][faults]") {
  const Sandbox box(tally());
  fs::create_directories(box.at("../game"));
  Launch launch = box.launch("install --no-daemon");
  launch.environment[2] = "WOWLUA_HOME=" + box.at("../game/home");
  launch.arguments.insert(launch.arguments.begin(), {"unshare", "-rm", "sh", "-ec", R"(
    mount -t tmpfs -o size=1m none ../game; mkdir ../game/_retail_
    installed=../game/_retail_/Interface/AddOns/Tally
    "$@"; cp -r $installed ../before
    cat /dev/zero >../game/filler 2>&- || true
    echo 'print(1)' >Last.lua
    "$@" && exit 1
    diff -r ../before $installed
    rm ../game/filler; "$@"; cat $installed/Last.lua)",
                                                     "sh"});
  const Finished finished = run(launch);
  CHECK(contains(finished.err, "No space left on device"));
  CHECK(finished.out == "print(1)\n");
}
