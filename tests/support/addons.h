#pragma once

#include "tests/support/sandbox.h"
#include "tests/support/test.h"

namespace wowlua::test {

inline const std::string kRetail = "## Interface: 120100\n";
inline const std::string kInstalled = "../game/_retail_/Interface/AddOns/Tally";

// A small addon with a library, XML of both kinds, and an asset.
inline Tree tally() {
  return {
      {"Tally.toc", kRetail + "## Title: Tally\nembeds.xml\nCore.lua\nui\\Frame.xml\nLast.lua\n"},
      {"embeds.xml", R"(<Ui><Script file="Libs\Coins\Coins.lua"/></Ui>)"},
      {"Libs/Coins/Coins.lua", "-- Copyright Ola. MIT license.\nCoins = { gold = 10000 }\n"},
      {"Core.lua",
       "local name, ns = ...\n-- Counts.\nfunction ns.total(n)\n  return n * Coins.gold\nend\n"
       "print(name)\n"},
      {"ui/Frame.xml", R"(<Ui><Script file="Frame.lua"/><Frame name="TallyFrame"/></Ui>)"},
      {"ui/Frame.lua", "print('frame code')\n"},
      {"Last.lua", "local _, ns = ...\nprint(ns.total(2))\n"},
      {"Media/coin.tga", "pixels"},
  };
}

inline const std::string kTallyPrints = "Tally\nframe code\nframe TallyFrame\n20000\n";

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace wowlua::test
