#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua {

// A row of the flavor table.
using FlavorId = uint8_t;

// One bit for each FlavorId.
using FlavorSet = uint32_t;

constexpr FlavorSet flavor_bit(size_t flavor) { return FlavorSet{1} << flavor; }

constexpr std::string_view kFlavorTableVersion = "2026.10.11";

// The lists in these tables are words between spaces.
struct Family {
  std::string_view name;      // as a game type
  std::string_view variable;  // the value of `[Family]`
  std::string_view suffix;
};

struct Flavor {
  std::string_view name;  // also its game type
  std::string_view aliases;
  const Family* family;
  std::string_view variable;  // the value of `[Game]`
  uint32_t interface_number;
  uint32_t first_interface;
  uint32_t last_interface;
  uint32_t project_id;              // WOW_PROJECT_ID
  std::string_view suffix;          // the one that we write
  std::string_view toc_suffixes;    // those that all its clients read, in search order
  std::string_view packager_names;  // in `## Interface-<Game>:`, besides its name and aliases
};

struct GameClient {
  std::string_view name;
  std::string_view flavor;
  std::string_view folders;
  std::string_view suffixes;
  std::string_view game_types;   // besides the families, which every client knows
  bool field_conditions = true;  // reads conditions on `##` lines
};

std::span<const Flavor> flavor_table();
std::span<const GameClient> client_table();
std::span<const std::string_view> text_locales();

// Whether `word` is in one of the tables' lists, in any letter case.
bool has_word(std::string_view list, std::string_view word);

std::string_view flavor_name(FlavorId flavor);
// By id or alias, in any letter case.
std::optional<FlavorId> find_flavor(std::string_view name);
std::optional<FlavorId> flavor_of_interface(uint32_t number);
// The flavors that a game type stands for; none if it is not in the table.
FlavorSet flavors_of_game_type(std::string_view name);

}  // namespace wowlua
