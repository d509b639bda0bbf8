#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flavors.h"

// What a TOC line or an XML reference may hold besides a path: conditions such as
// `[AllowLoadGameType tbc]`, and variables such as `[Game]`. A build decides those that depend only
// on the flavor, and leaves the rest to the client.
namespace wowlua::toc {

// One step of a flavor's load order.
struct LoadEntry {
  // Normalized, but in the author's letter case and not yet known to exist. It may hold `[Game]`,
  // `[Family]` and `[TextLocale]`, or lead into another addon (`../Other/File.lua`).
  std::string path;
  std::string conditions;  // those that only the client can decide: `[AllowLoadTextLocale deDE]`
  // Found under `build.src` or by a glob, not named by the author: if an XML file loads it, that
  // is its only place.
  bool discovered = false;
  bool unlisted = false;    // no list gives its position, so only what it uses decides that
  bool dependency = false;  // an embedded library's, which loads ahead of the package

  bool operator==(const LoadEntry&) const = default;
};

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

// The files that a TOC line or XML reference with variables stands for.
struct Expansion {
  std::string path;
  bool required = true;  // false for a language that no condition promises
};

// A TOC file line, or the text of an XML `file` attribute, as one flavor reads it. Null if a
// game-type condition rules it out. The path is normalized and relative to wherever the line
// stands.
std::optional<LoadEntry> read_reference(std::string_view line, FlavorId flavor);
std::vector<Expansion> expand_variables(const LoadEntry& entry, FlavorId flavor);
// Every path that it stands for in some flavor and language.
std::vector<std::string> expand_for_all_flavors(const std::string& path);

}  // namespace wowlua::toc
