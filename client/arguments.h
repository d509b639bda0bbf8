#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol.h"

namespace CLI {
class App;
}

namespace wowlua::client {

enum class MessageFormat : uint8_t { Human, Short, Json, Github };

// The command line. What the daemon needs of it is in `request`, and the rest is the client's own.
struct Arguments {
  // Where the client gets the text that it sends along.
  struct Input {
    bool is_wanted = false;
    std::string file;  // empty for standard input
    bool clipboard = false;
  };

  struct NewPackage {
    std::string path;
    std::string kind = "addon";
    std::string name;  // empty for the folder's
    std::vector<std::string> flavors;
    std::string ci;
    bool no_git = false;
  };

  protocol::Request request;
  std::string format_name = "human";  // as it was typed
  MessageFormat format = MessageFormat::Human;
  std::string color = "auto";
  bool quiet = false;
  bool verbose = false;
  bool no_daemon = false;
  bool no_cache = false;
  std::string subject;  // the code to explain, or the shell to complete for
  Input input;
  NewPackage package;
};

// Gives an exit status instead if the command line has been answered: with help, or an error.
std::optional<int> parse_arguments(int count, char** values, Arguments& arguments);
// Teaches `program` every command and option. Parsing with it would fill in `arguments`.
void define_all_commands(CLI::App& program, Arguments& arguments);

}  // namespace wowlua::client
