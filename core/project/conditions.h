#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

// Bracket groups such as `[AllowLoadGameType tbc]`, in TOC lines and XML references.
namespace wowlua {

struct Condition {
  std::string_view text;  // with its brackets; a part of the line
  std::string_view name;
  std::string_view values;
};

std::vector<Condition> find_conditions(std::string_view line);
std::string without_conditions(std::string_view line, const std::vector<Condition>& conditions);

// The flavors that a game-type condition or directive admits. Null for any other name, or if it
// lists no game type that we know.
std::optional<FlavorSet> admitted_flavors(std::string_view name, std::string_view values);

// The line without the conditions that the flavor decides; null if one of them rules it out.
std::optional<std::string> decide_conditions(std::string_view line, FlavorId flavor);

// Takes every condition out of a line.
LoadEntry split_conditions(std::string_view line);
// The path and then its conditions.
std::string entry_text(const LoadEntry& entry);

bool has_variables(std::string_view path);

}  // namespace wowlua
