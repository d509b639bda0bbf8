#include "protocol.h"

#include "connection.h"
#include "retries.h"
#include "tests/support/addons.h"

using namespace wowlua;
using namespace wowlua::test;

namespace {

std::unique_ptr<client::Connection> connect(const Sandbox& box) {
  REQUIRE(box.wowlua("daemon start").exit == 0);
  return client::Connection::find(box.at("../home"));
}

std::string build_request(const Sandbox& box, const std::string& more = "") {
  return R"({"jsonrpc":"2.0","id":7,"method":"build","params":{"directory":")" + box.at("ui") +
         '"' + more + "}}\n";
}

// Passes over notifications. Empty at the end.
std::string next_response(client::Connection& connection) {
  while (const std::optional<std::string> line = connection.read_line()) {
    if (line->starts_with(R"({"jsonrpc":"2.0","id":)")) return *line;
  }
  return "";
}

const std::string kSuccess = R"({"jsonrpc":"2.0","id":7,"result":{"exit":0}})";

}  // namespace

TEST_CASE("an editor builds with one line, and may go on after a bad one", "[e2e][protocol]") {
  const Sandbox box(tally());
  const auto editor = connect(box);
  editor->send("nonsense\n");
  CHECK(contains(next_response(*editor), R"("id":null,"error")"));
  editor->send(R"({"id":1,"method":"bild"})"
               "\n");
  CHECK(contains(next_response(*editor), "no such method"));
  std::string wide = R"({"id":1,"method":"build","params":{"x":[)";
  for (int i = 0; i < 200000; ++i) wide += "{},";
  editor->send(wide + "{}]}}\n");
  CHECK(contains(next_response(*editor), "too many values"));

  editor->send(build_request(box));
  CHECK(next_response(*editor) == kSuccess);
  CHECK(box.play("dist/dev/Tally/Tally.toc") == kTallyPrints);
}

TEST_CASE("each kind of bad message gets its own code", "[e2e][protocol]") {
  const Sandbox box(tally());
  const auto editor = connect(box);
  const auto answer = [&](const std::string& line) {
    editor->send(line + "\n");
    const std::string response = editor->read_line().value();
    const size_t id = response.find(R"("id":)");
    return response.substr(id, response.find(R"(,"message")") - id);
  };
  const auto fault = [](const std::string& id, int code) {
    return R"("id":)" + id + R"(,"error":{"code":)" + std::to_string(code);
  };
  for (const char* line : {R"({"id":1,"method":)", "", "\xff"})
    CHECK(answer(line) == fault("null", -32700));
  for (const char* line : {"[]", "7", "{}", R"({"method":1})", R"({"id":{},"method":"build"})",
                           R"([{"id":1,"method":"daemon/status"}])"}) {
    CHECK(answer(line) == fault("null", -32600));
  }
  CHECK(answer(R"({"jsonrpc":"1.0","id":1,"method":"build"})") == fault("1", -32600));
  CHECK(answer(R"({"id":2,"method":"build","params":7})") == fault("2", -32600));
  CHECK(answer(R"({"id":"a","method":"bild","params":{"jobs":"x"}})") == fault("\"a\"", -32601));
  CHECK(answer(R"({"id":null,"method":"bild"})") == fault("null", -32601));
  for (const std::string params :
       {"[]", R"({"jobs":"x"})", R"({"jobs":-1})", R"({"jobs":4294967296})"}) {
    CHECK(answer(R"({"id":3,"method":"daemon/status","params":)" + params + "}") ==
          fault("3", -32602));
  }
  CHECK(answer(R"({"id":4,"method":"build","params":{"directory":"."}})") == fault("4", -32602));
}

TEST_CASE("a notification is carried out, and never answered", "[e2e][protocol]") {
  const Sandbox box(tally());
  const auto editor = connect(box);
  editor->send("{\"method\":\"bild\"}\n{\"method\":\"build\",\"params\":{\"jobs\":\"x\"}}\n");
  editor->send(replaced(build_request(box), R"("id":7,)", "") + build_request(box));
  CHECK(contains(editor->read_line().value(), R"("written":0)"));
  CHECK(editor->read_line() == kSuccess);
}

TEST_CASE("a daemon that ends on purpose says goodbye", "[e2e][protocol]") {
  const Sandbox box;
  const auto editor = connect(box);
  box.wowlua("daemon stop");
  CHECK(contains(editor->read_line().value(), R"("method":"goodbye")"));
  CHECK_FALSE(editor->read_line());
}

TEST_CASE("a request carries any bytes", "[protocol]") {
  for (const std::string text :
       {"caf\xe9", "caf\xc3\xa9", "\xf4\x8f\xbf\xa9", "\xed\xa0\x80", "\xc0\x80",
        "\xf4\x90\x80\x80", "\xf4\x8f", "\x80\xff\xe0\x9f\xbf", "\xf0\x9f\x90\x89"}) {
    const protocol::Request sent{
        .command = "build", .directory = text, .environment = {"A=" + text}};
    const protocol::Call call = protocol::decode_call(protocol::encode(sent));
    CHECK(std::get<protocol::Request>(call.body).directory == text);
    CHECK(std::get<protocol::Request>(call.body).environment == sent.environment);
  }
  CHECK(contains(protocol::encode(protocol::Request{.directory = "caf\xc3\xa9"}), "caf\xc3\xa9"));
}

TEST_CASE("half a message, or one over the limit, affects nobody else", "[e2e][protocol]") {
  const Sandbox box(tally());
  const std::string request = build_request(box);
  const auto slow = connect(box);
  const int daemon = box.daemon_id();
  slow->send(request.substr(0, 30));
  connect(box)->send(request.substr(0, 30));
  connect(box)->send(request);

  const auto large = connect(box);
  large->send(std::string(protocol::kLargestMessage + 1, ' '));
  CHECK(contains(next_response(*large), "over the limit of 16 MiB"));
  CHECK(next_response(*large).empty());

  CHECK(box.json("build").ok);
  slow->send(request.substr(30));
  CHECK(next_response(*slow) == kSuccess);
  CHECK(box.daemon_id() == daemon);
}

TEST_CASE("a client that does not read is dropped before it fills the memory", "[e2e][protocol]") {
  constexpr int kSent = 24;
  const Sandbox box(tally());
  const auto deaf = connect(box);
  const int daemon = box.daemon_id();
  // The answer repeats the id.
  const std::string line = R"({"method":"none","id":")" + std::string(1 << 20, 'x') + "\"}\n";
  deaf->send(line);
  CHECK(box.json("build").ok);
  for (int i = 1; i < kSent; ++i) deaf->send(line);
  int answers = 0;
  while (answers < kSent && deaf->read_line()) ++answers;
  CHECK(answers < kSent);
  CHECK(box.daemon_id() == daemon);
}

TEST_CASE("a client may have only so many requests under way", "[e2e][protocol]") {
  const Sandbox box(tally());
  const auto greedy = connect(box);
  for (int i = 0; i < 17; ++i) greedy->send(build_request(box, R"(,"watch":true)"));
  CHECK(contains(next_response(*greedy), "too many requests"));
  CHECK(box.json("build").ok);
}

TEST_CASE("a daemon that keeps dying does not become a loop", "[e2e][protocol]") {
  const Sandbox box(tally());
  Watching watch(box, "build --watch");
  int builds = 0;
  for (; builds < 20 && watch.next(); ++builds) kill_process(box.daemon_id());
  REQUIRE(builds == 12);
  const Finished finished = watch.process().wait();
  CHECK(finished.exit == protocol::kInternalError);
  CHECK(contains(finished.err, "keeps ending"));
  CHECK(contains(finished.err, "W4360"));
}

TEST_CASE("how often a daemon is started again depends on how far it got", "[client]") {
  const auto tries = [](size_t builds) {
    int count = 1;
    for (client::Retries retries; count < 100 && retries.allow_another(builds);) ++count;
    return count;
  };
  CHECK(tries(0) == 3);
  CHECK(tries(1) == 12);
  CHECK(tries(2) == 100);
}
