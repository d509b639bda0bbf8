#include <algorithm>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "command.h"
#include "connection.h"
#include "protocol.h"
#include "tests/support/addons.h"

using namespace wowlua;
using namespace wowlua::test;

TEST_CASE("the help, the completions and the daemon know each row of the table",
          "[e2e][protocol]") {
  const std::vector<std::pair<std::string, std::string>> rows = {
#define COMMAND(scope, function, name, traits, help, ...) {name, help},
#include "command_table.h"
  };
  const Sandbox box(tally());
  const std::string script = box.wowlua("completions bash").out;
  REQUIRE(box.wowlua("daemon start").exit == 0);
  const auto editor = client::Connection::find(box.at("../home"));
  for (const auto& [name, help] : rows) {
    INFO(name);
    std::string typed = name;
    std::ranges::replace(typed, '/', ' ');
    CHECK(contains(box.wowlua(typed + " --help").out, help));
    CHECK(contains(script, "'wowlua " + typed + "'"));

    // With a bad parameter nothing is run, and the error tells whether the method is known.
    editor->send(std::format(R"({{"id":1,"method":"{}","params":{{"jobs":-1}}}})", name) + "\n");
    const bool known =
        find_command(name)->scope != Command::Scope::Client || name == protocol::kStopMethod;
    CHECK(contains(editor->read_line().value(), known ? "-32602" : "-32601"));
  }
}

TEST_CASE("the options of a request are members of one object on the wire", "[protocol]") {
  const protocol::Request sent{.command = "build",
                               .choice = {.profiles = {"release"}, .default_features = false},
                               .compiling = {.time = 7},
                               .game = {.wow = "caf\xe9"}};
  const std::string line = protocol::encode(sent);
  CHECK(contains(line,
                 R"("params":{"profiles":["release"],"default_features":false,"time":7,"wow")"));
  const auto received = std::get<protocol::Request>(protocol::decode_call(line).body);
  CHECK(received.game.wow == sent.game.wow);
  CHECK(protocol::encode(received) == line);
}
