#include <filesystem>

#include "disk/monitor.h"
#include "output/ledger.h"
#include "protocol.h"
#include "support/diagnostic.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

using namespace wowlua;
using namespace wowlua::test;
namespace fs = std::filesystem;

TEST_CASE("events and the sweep find the same changes", "[daemon][posix]") {
  const std::string root = make_temporary_folder();
  disk::Watcher watcher;
  disk::Monitor monitor(root, GENERATE(true, false) ? &watcher : nullptr);
  const auto sees = [&](const std::string& path, const std::function<void()>& change) {
    watcher.drain();
    monitor.take_changes();
    monitor.look_closely(path);
    change();
    watcher.drain();
    return monitor.take_changes().contains(path);
  };
  CHECK(sees("a/b/c.lua", [&] { put_file(root + "/a/b/c.lua", "x=1"); }));
  CHECK(sees("a/b/c.lua", [&] { put_file(root + "/a/b/c.lua", "x=2"); }));
  CHECK(sees("a/b/c.lua", [&] {
    fs::create_hard_link(root + "/a/b/c.lua", root + "/other");
    put_file(root + "/other", "x=3");
    fs::remove(root + "/other");
  }));
  CHECK(sees("a/b/c.lua", [&] { fs::rename(root + "/a", root + "/z"); }));
  CHECK(sees("a/b/c.lua", [&] { fs::create_directory_symlink("z", root + "/a"); }));
  CHECK(sees("a/b/c.lua", [&] { fs::remove_all(root + "/z"); }));
  CHECK_FALSE(sees("never/there.lua", [] {}));
  fs::remove_all(root);
}

TEST_CASE("a ledger cut at any length keeps its whole lines", "[daemon]") {
  const std::string root = make_temporary_folder();
  const std::string path = root + "/ledger";
  const Hash hash{1, 2};
  const std::string whole =
      "wowlua ledger 1\n" + to_hex(hash) + " a b.lua\n" + to_hex(hash) + " ../outside\n";
  for (size_t size = 0; size <= whole.size(); ++size) {
    put_file(path, whole.substr(0, size));
    output::Ledger ledger(path);
    ledger.refresh();
    ledger.add({{"new\nline.tga", hash}}, 022);
    output::Ledger again(path);
    again.refresh();
    CHECK(again.wrote("new\nline.tga", hash));
    CHECK(again.files().size() == (size > whole.find(".lua\n") + 4 ? 2 : 1));
  }
  put_file(path, "wowlua ledger 2\n");
  CHECK_THROWS_AS(output::Ledger(path).refresh(), Failure);
  fs::remove_all(root);
}

TEST_CASE("a line that is not a request gets an error", "[daemon]") {
  const protocol::Call call = protocol::decode_call(
      R"({"jsonrpc":"2.0","id":"x","method":"build","params":{"flavors":["tbc"]}})");
  CHECK(call.id == "\"x\"");
  CHECK(std::get<protocol::Request>(call.body).choice.flavors == std::vector<std::string>{"tbc"});
  CHECK(std::get<protocol::Request>(call.body).choice.default_features);
  for (const std::string& bad :
       {std::string("{\"method\":"), std::string("[]"), std::string(100000, '['),
        std::string(R"({"method":"build","params":{"jobs":"x"}})")}) {
    CHECK_FALSE(protocol::decode_call(bad).error.empty());
  }
}
