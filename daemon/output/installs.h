#pragma once

#include <string>
#include <vector>

#include "flavors.h"

// Which project last installed each folder in the game. A ledger says only that wowlua wrote its
// folder; without this record, an addon that has since been renamed or dropped could not be told
// from another project's. It is kept in the home folder, so it outlasts `clean`.
namespace wowlua::output {

struct Install {
  std::string project;  // the path of its manifest, which need not exist
  std::string folder;
  std::string game;
  std::string client;  // the name of its folder in the game's
  FlavorSet flavors = 0;

  bool operator==(const Install&) const = default;
};

std::vector<Install> read_installs(const std::string& home, const std::string& project);
// Each of `added` takes its folder from whichever project had it. Throws Failure.
void change_installs(const std::string& home, const std::vector<Install>& added,
                     const std::vector<Install>& removed);

}  // namespace wowlua::output
