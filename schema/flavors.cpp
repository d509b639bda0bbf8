#include "flavors.h"

#include <algorithm>

namespace wowlua {
namespace {

constexpr Family kMainline{"mainline", "Mainline", "_Mainline"};
constexpr Family kClassic{"classic", "Classic", "_Classic"};

constexpr WordList kFourTypes = {"cata", "wrath", "tbc", "vanilla"};
constexpr WordList kFiveTypes = {"mists", "cata", "wrath", "tbc", "vanilla"};
constexpr WordList kAllTypes = {"standard", "camelot", "mists", "cata", "wrath", "tbc", "vanilla"};

// clang-format off
constexpr Flavor kFlavors[] = {
  {"standard", {"retail", "mainline"}, &kMainline, "Standard", 120100, 60000, 999999, 1,
   "_Standard", {"_Mainline", "-Mainline"}, {}},
  {"camelot", {"forever"}, &kMainline, "Camelot", 16001, 16000, 19999, 18,
   "_Camelot", {"_Camelot", "-Camelot", "_Forever", "-Forever", "_Mainline"}, {}},
  {"mists", {}, &kClassic, "Mists", 50504, 50000, 59999, 19,
   "_Mists", {"_Mists", "-Mists", "_Classic"}, {}},
  {"cata", {}, &kClassic, "Cata", 40402, 40000, 49999, 14,
   "_Cata", {"_Cata", "-Cata", "_Classic"}, {}},
  {"wrath", {"titan"}, &kClassic, "Wrath", 38002, 30000, 39999, 11,
   "_Wrath", {"_Wrath", "-Wrath", "-WOTLKC", "_WOTLKC", "_Classic"}, {"wotlkc"}},
  {"tbc", {"anniversary"}, &kClassic, "TBC", 20506, 20000, 29999, 5,
   "_TBC", {"_TBC", "-TBC", "-BCC", "_BCC", "_Classic"}, {"bcc"}},
  {"vanilla", {"classic-era"}, &kClassic, "Vanilla", 11509, 10000, 15999, 2,
   "_Vanilla", {"_Vanilla", "-Vanilla", "_Classic", "-Classic"}, {"classic"}},
};

constexpr GameClient kClients[] = {
  {"retail",          "standard", {"_retail_"},                           {"_Mainline"},                         kAllTypes},
  {"retail-ptr",      "standard", {"_ptr_"},                              {"_Mainline"},                         kAllTypes},
  {"retail-xptr",     "standard", {"_xptr_"},                             {"_Standard", "_Mainline"},            kAllTypes},
  {"retail-beta",     "standard", {"_beta_"},                             {"_Mainline"},                         kFiveTypes, false},
  {"forever",         "camelot",  {"_forever_", "_classic_beta_"},        {"_Camelot", "_Forever", "_Mainline"}, kAllTypes},
  {"mists-classic",   "mists",    {"_classic_", "_classic_ptr_"},         {"_Mists", "_Classic"},                kFiveTypes},
  {"cata-classic",    "cata",     {},                                     {"_Cata", "_Classic"},                 kFourTypes},
  {"wrath-classic",   "wrath",    {},                                     {"_Wrath", "_Classic"},                kFourTypes},
  {"titan-reforged",  "wrath",    {"_classic_titan_"},                    {"_Wrath", "_Classic"},                kFiveTypes},
  {"tbc-anniversary", "tbc",      {"_anniversary_", "_classic_era_ptr_"}, {"_TBC", "_Classic"},                  kFiveTypes},
  {"classic-era",     "vanilla",  {"_classic_era_"},                      {"_Vanilla", "_Classic"},              kFiveTypes},
};
// clang-format on

constexpr std::string_view kLocales[] = {"enUS", "enGB", "deDE", "esES", "esMX", "frFR",
                                         "itIT", "koKR", "ptBR", "ruRU", "zhCN", "zhTW"};

}  // namespace

std::span<const Flavor> flavor_table() { return kFlavors; }
std::span<const GameClient> client_table() { return kClients; }
std::span<const std::string_view> text_locales() { return kLocales; }

bool is_one_of(std::string_view word, WordList words) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::any_of(words, [&](std::string_view each) {
    return std::ranges::equal(each, word, {}, lower, lower);
  });
}

std::string_view flavor_name(FlavorId flavor) { return kFlavors[flavor].name; }

std::optional<FlavorId> find_flavor(std::string_view name) {
  for (const Flavor& flavor : kFlavors) {
    if (is_one_of(name, {flavor.name}) || is_one_of(name, flavor.aliases)) {
      return static_cast<FlavorId>(&flavor - kFlavors);
    }
  }
  return std::nullopt;
}

FlavorSet named_flavors(const std::vector<std::string>& names) {
  FlavorSet flavors = 0;
  for (const std::string& name : names) flavors |= flavor_bit(flavor_id(name));
  return flavors;
}

std::optional<FlavorId> flavor_of_interface(uint32_t number) {
  for (const Flavor& flavor : kFlavors) {
    if (number >= flavor.first_interface && number <= flavor.last_interface) {
      return static_cast<FlavorId>(&flavor - kFlavors);
    }
  }
  return std::nullopt;
}

FlavorSet flavors_of_game_type(std::string_view name) {
  FlavorSet found = 0;
  for (size_t id = 0; id < std::size(kFlavors); ++id) {
    if (is_one_of(name, {kFlavors[id].name, kFlavors[id].family->name})) {
      found |= flavor_bit(id);
    }
  }
  return found;
}

}  // namespace wowlua
