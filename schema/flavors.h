#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What is known of the game's variants. A new flavor or game client is a row in flavors.cpp.
namespace wowlua {

// A row of the flavor table.
using FlavorId = uint8_t;

// One bit for each FlavorId.
using FlavorSet = uint32_t;

constexpr FlavorSet kEveryFlavor = ~FlavorSet{0};

constexpr FlavorSet flavor_bit(size_t flavor) { return FlavorSet{1} << flavor; }
constexpr FlavorId first_flavor(FlavorSet flavors) {
  return static_cast<FlavorId>(std::countr_zero(flavors));
}

constexpr std::string_view kFlavorTableVersion = "2026.10.11";

// A fixed list of names. It does not own them, so only a constant may keep one.
using WordList = std::initializer_list<std::string_view>;

// In any letter case.
bool is_one_of(std::string_view word, WordList words);

// Flavors that can share a TOC: Mainline, or Classic.
struct Family {
  std::string_view name;      // as a game type
  std::string_view variable;  // the value of `[Family]`
  std::string_view suffix;
};

// One version of the game, with its own API and interface numbers: Retail, Mists, Vanilla, …
struct Flavor {
  std::string_view name;  // also its game type
  WordList aliases;
  const Family* family;
  std::string_view variable;  // the value of `[Game]`
  uint32_t interface_number;
  uint32_t first_interface;
  uint32_t last_interface;
  uint32_t project_id;      // WOW_PROJECT_ID
  std::string_view suffix;  // the one that we write
  WordList toc_suffixes;    // those that all its clients read, in search order
  WordList packager_names;  // in `## Interface-<Game>:`, besides its name and aliases
};

// One installable copy of the game, such as Retail's test realm. Each runs one flavor, but those of
// one flavor can differ in what they understand of a TOC.
struct GameClient {
  std::string_view name;
  std::string_view flavor;
  WordList folders;              // in the game's folder
  WordList suffixes;             // of the TOCs that it reads
  WordList game_types;           // besides the families, which every client knows
  bool field_conditions = true;  // reads conditions on `##` lines
};

std::span<const Flavor> flavor_table();
std::span<const GameClient> client_table();
std::span<const std::string_view> text_locales();

std::string_view flavor_name(FlavorId flavor);
// By id or alias, in any letter case.
std::optional<FlavorId> find_flavor(std::string_view name);
// The same for names that are known to be flavors'.
inline FlavorId flavor_id(std::string_view name) { return find_flavor(name).value_or(0); }
FlavorSet named_flavors(const std::vector<std::string>& names);
std::optional<FlavorId> flavor_of_interface(uint32_t number);
// The flavors that a game type stands for; none if it is not in the table.
FlavorSet flavors_of_game_type(std::string_view name);

}  // namespace wowlua
