#include "command.h"

namespace wowlua {

const Command* find_command(std::string_view name) {
  using enum Command::Trait;
  static constexpr Command kCommands[] = {
#define COMMAND(scope, function, name, traits, ...) {name, Command::Scope::scope, traits},
#include "command_table.h"
  };
  for (const Command& command : kCommands) {
    if (command.name == name) return &command;
  }
  return nullptr;
}

}  // namespace wowlua
