#pragma once

#include <string>
#include <vector>

namespace wowlua {

// A command as completion needs it. An option also counts in the commands below its own.
struct CommandOutline {
  struct Option {
    std::vector<std::string> names;  // with their dashes
    std::string help;
    std::string value;  // as the help shows it: nothing, `DIR`, or choices between bars
  };

  std::string name;
  std::string help;
  std::vector<Option> options;  // one with no names is an argument
  std::vector<CommandOutline> commands;
};

// For bash, zsh, fish or powershell.
std::string completion_script(const CommandOutline& program, const std::string& shell);

}  // namespace wowlua
