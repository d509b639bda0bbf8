#pragma once

#include <optional>
#include <string>

#include "completions.h"
#include "protocol.h"
#include "scaffold.h"

namespace wowlua {

enum class MessageFormat : uint8_t { Human, Short, Json, Github };

struct Arguments {
  protocol::Request request;
  MessageFormat format = MessageFormat::Human;
  std::string color = "auto";
  bool quiet = false;
  bool verbose = false;
  bool no_daemon = false;
  bool no_cache = false;
  std::string code;        // for `explain`
  std::string shell;       // for `completions`
  std::string trace_file;  // empty for standard input
  bool clipboard = false;
  NewPackage package;
};

// Gives an exit status instead if the command line has been answered: with help, or an error.
std::optional<int> parse_arguments(int count, char** values, Arguments& arguments);
// All commands and options that it knows.
CommandOutline outline_program();

}  // namespace wowlua
