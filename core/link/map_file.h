#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lower/prologue.h"
#include "support/source_map.h"

namespace wowlua::link {

// One source's share of a shipped Lua file.
struct MappedText {
  std::string_view source;       // its path
  std::string_view text;         // as it ships
  const FileMap* map = nullptr;  // null if its lines are the source's own
  const std::vector<FunctionSpan>* functions = nullptr;
  lower::Prologue prologue;  // which `map` counts in its source's columns
  uint32_t line = 0;         // where `text` starts in the shipped file, from 0
  uint32_t column = 0;
};

// A Source Map v3 file. Beyond the standard it has `x_generated`, the shipped spelling of each of
// `names`, and `x_functions`, each source's named functions as name, first line, last line, ….
std::string write_map_file(const std::vector<MappedText>& parts);

struct MapFile {
  std::vector<std::string> sources;
  std::vector<Rename> names;
  std::vector<std::vector<FunctionSpan>> functions;  // for each source
  std::vector<Mapping> mappings;                     // in output order, every index valid
};

std::optional<MapFile> read_map_file(std::string_view text);

// Says of each Lua file of a build how its lines lead back to a source.
struct BuildRecord {
  struct File {
    std::string path;
    std::string same_lines_as;  // its source, if it needs no map
    std::string map;            // or else where that is, if the build has maps
  };

  std::string addon;
  std::string profile;
  std::vector<File> files;
};

// In a build's maps folder. The id is a file of its own, so that a save rewrites eight bytes.
constexpr std::string_view kRecordFile = "build.json";
constexpr std::string_view kBuildIdFile = "build-id";

std::string write_record(const BuildRecord& record);
std::optional<BuildRecord> read_record(std::string_view text);

}  // namespace wowlua::link
