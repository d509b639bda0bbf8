#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "order/summary.h"
#include "support/diagnostic.h"

// The load order of one flavor, from imports, `build.load-order` and what the files use.
//
// Each of these gives reasons why one file should load before another. The reasons are taken from
// the most binding to the least, and one that would close a cycle is left out and reported. So
// there is always an order, and the same input always gives the same one.
namespace wowlua::order {

struct SortImport {
  uint32_t file = 0;        // an index in SortInput::files
  bool order_only = false;  // `import _`
};

struct SortFile {
  enum class Origin : uint8_t {
    Project,
    Library,     // sorted like the project's files, but gets no warnings
    LuaLibrary,  // no warnings either; the lines of one library stay together and in order
  };

  std::string path;
  std::string module_id;                  // empty for a script
  const UsageSummary* summary = nullptr;  // null if nothing is known
  uint32_t tier = 0;                      // a lower tier always loads first
  std::optional<uint32_t> listed_at;      // in `build.load-order`; counts only with a line
  std::vector<SortImport> imports;
  // For XML, the files that it loads, in document order. They take its place, and have no line.
  std::vector<uint32_t> loads;
  bool own_line = false;  // has a line although some XML loads it
  Origin origin = Origin::Project;
  uint32_t library = 0;  // of a LuaLibrary: the same for all lines of one
};

struct SortInput {
  std::vector<SortFile> files;
  // Parameters marked `@deferred`: a function's path (`Lib.later`, `ns.later`) or a bare name,
  // which stands for every function and method of that name; and a position from 1, `self` not
  // counted.
  std::vector<std::pair<std::string, uint32_t>> deferred;
  bool loads_after_dependencies = false;  // is load-on-demand, and requires other addons
  std::vector<std::string> saved_variables;
  std::string addon_name;
};

// Summaries have no lines, so the diagnostic has only a file. See line_of_mention().
struct OrderProblem {
  Diagnostic diagnostic;
  std::string mention;
};

struct SortedFiles {
  std::vector<uint32_t> order;  // the files that have a line; complete even after an error
  // For each file, the positions in its `imports` of those whose exporter does not load before it.
  std::vector<std::vector<uint32_t>> lazy;
  // Pairs of files with lines, the first of which has to load before the second. One TOC for
  // several flavors must keep those of them all.
  std::vector<std::pair<uint32_t, uint32_t>> constraints;
  std::vector<OrderProblem> problems;
  uint64_t steps = 0;  // the work of following calls
};

SortedFiles sort_files(const SortInput& input);

}  // namespace wowlua::order
