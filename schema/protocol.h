#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Newline-delimited JSON-RPC 2.0 between a client and the daemon. A command is a request; what it
// has to say comes as notifications; the response holds its exit status.
namespace wowlua::protocol {

constexpr size_t kLargestMessage = size_t{16} << 20;

enum Exit : uint8_t { kSuccess = 0, kUserError = 1, kUsageError = 2, kInternalError = 101 };

// The methods that are about the connection. Each of the others is a command of command_table.h.
constexpr std::string_view kHelloMethod = "hello";
constexpr std::string_view kStopMethod = "daemon/stop";

// A command, with its options and all that matters of the client's surroundings. One daemon serves
// many terminals, so it never consults its own directory, environment or umask.
//
// The options are grouped by the step that reads them. On the wire they are all members of one
// object, so a name must be unique across the groups. protocol.cpp lists them once more.
struct Request {
  // Which addons to build, and how.
  struct Choice {
    std::string package;                // one member of a workspace
    std::vector<std::string> profiles;  // none is `dev`
    bool matrix = false;
    std::vector<std::string> targets;
    std::vector<std::string> flavors;
    std::vector<std::string> features;
    bool default_features = true;
  };

  struct Fetching {
    std::vector<std::string> libraries;  // those whose pins are to move
    bool locked = false;
    bool offline = false;
  };

  struct Compiling {
    bool deny_warnings = false;
    int64_t time = -1;  // SOURCE_DATE_EPOCH
    bool reproducible = false;
  };

  struct Writing {
    std::string out;
    bool force = false;
    bool link = false;
    bool dry_run = false;
  };

  struct Game {
    std::string wow;  // its folder
    std::vector<std::string> clients;
  };

  // What to tell about a build besides its summary.
  struct Insight {
    bool stats = false;
    bool why = false;
    std::string report;
  };

  struct Tracing {
    std::string text;  // the error from the game
    std::string build;
    std::string maps;
  };

  std::string command;    // the method
  std::string directory;  // absolute; other paths may be relative to it
  std::string manifest;
  std::string user_home;
  std::vector<std::string> environment;  // `NAME=value`, for git and svn
  uint32_t umask = 022;
  uint32_t jobs = 0;  // 0 is the default
  bool progress = false;
  bool watch = false;

  Choice choice;
  Fetching fetching;
  Compiling compiling;
  Writing writing;
  Game game;
  Insight insight;
  Tracing tracing;
};

// A client's optional first message. Its form never changes, so that any two versions can find out
// that they differ: the daemon then exits without an answer, and the client starts its own.
struct Hello {
  std::string binary;
};

struct Diagnostic {
  std::string severity;
  std::string code;
  std::string message;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_column = 0;
  std::string help;
  std::vector<std::string> notes;
  std::string source_line;  // or a part of it, which starts at source_column
  uint32_t source_column = 0;
};

// A line about the work, for people.
struct Status {
  std::string verb;
  std::string text;
};

// A command's result, for standard output.
struct Output {
  std::string text;
  std::string json;  // the same as one record, where there is one
};

struct Progress {
  std::string what;
  uint64_t done = 0;
  uint64_t total = 0;
};

// Ends every build.
struct Summary {
  struct Addon {
    std::string addon;
    std::string profile;
    std::string target;  // empty if it is for none
    std::string build;
    std::string path;
  };
  struct PassCount {
    std::string pass;
    uint64_t ran = 0;
    uint64_t reused = 0;
  };

  bool ok = false;
  double ms = 0;
  uint64_t written = 0;
  uint64_t removed = 0;
  std::vector<Addon> outputs;
  std::vector<PassCount> passes;
};

struct Done {
  uint32_t exit = kSuccess;
};

// The last line from a daemon that ends on purpose. A connection that closes without it was lost
// to a crash or a kill.
struct Goodbye {
  std::string reason;
};

using Reply = std::variant<Diagnostic, Status, Output, Progress, Summary, Goodbye, Done>;

// JSON-RPC's error codes. The last is from the range that it leaves to servers.
enum class Fault : int16_t {
  Parse = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParams = -32602,
  Busy = -32000,
};

// What the daemon made of a line. `id` is JSON text, and empty for a notification.
struct Call {
  std::string id = "null";
  std::string method;
  std::variant<std::monostate, Hello, Request> body;
  std::string error;  // with no body
  Fault fault = Fault::InvalidRequest;
};

// Each gives one line, with its break.
std::string encode(const Hello& hello);
std::string encode(const Request& request);
std::string encode(const Reply& reply, std::string_view id);
std::string encode_error(std::string_view text, std::string_view id,
                         Fault fault = Fault::InvalidRequest);

Call decode_call(std::string_view line);
// Throws std::runtime_error for an error response or a line that is not a reply.
Reply decode_reply(std::string_view line);

// The records of `--message-format json`.
std::string record(const Diagnostic& diagnostic);
std::string record(const Summary& summary);
using Field = std::pair<const char*, std::variant<std::string, int64_t, bool>>;
std::string record(const std::vector<Field>& fields);

// `config.json` in the home folder.
struct Config {
  std::string wow_path;
  uint32_t jobs = 0;
  bool link = false;
};

// Throws std::runtime_error.
Config decode_config(std::string_view text);

}  // namespace wowlua::protocol
