#pragma once

#include <map>
#include <string>
#include <vector>

#include "order/order.h"
#include "order/sort.h"
#include "order/summary.h"
#include "support/value.h"

// Tree shaking and sorting for one flavor, from what is known of each file.
namespace wowlua::order {

// What settles where a TOC line goes: it is a library's and comes first, the author has listed it,
// or only what the files use can tell.
enum class Position : uint8_t { Dependency, Listed, Free };

// With its UsageSummary, all of a file that the order depends on. It has no line numbers.
struct Outline {
  enum class Owner : uint8_t { Project, LuaLibrary, Package };  // the last: ships only if imported
  struct Import {
    std::string file;
    bool order_only = false;
  };

  Owner owner = Owner::Project;
  std::string id;  // empty for XML
  bool is_module = false;
  bool side_effect_free = false;
  bool has_claims = false;            // registers something with the standard library
  std::vector<Import> imports;        // those that survive
  std::vector<std::string> slices;    // the parts of the runtime that it needs
  std::vector<ValuePath> meta_reads;  // the settings that it reads as it runs
};

struct OutlinedFile {
  const Outline& outline;
  const UsageSummary& usage;
};

struct ArrangeOptions {
  bool drop_dead_modules = false;
  std::vector<std::string> keep;  // ids
  std::vector<std::pair<std::string, uint32_t>> deferred;
  bool loads_after_dependencies = false;
  std::vector<std::string> saved_variables;
  std::string addon_name;
  std::vector<std::string> library_folders;
};

using FilePairs = std::vector<std::pair<std::string, std::string>>;

// One flavor's files, sorted.
struct Arranged {
  OrderInput input;             // its entries in load order
  std::vector<uint32_t> tiers;  // of each entry: a lower one always comes first
  // Positions in `input.entries`, of which the first has to come before the second.
  std::vector<std::pair<uint32_t, uint32_t>> constraints;
  FilePairs lazy;                 // importer, and an exporter that does not load before it
  FilePairs absent;               // importer, and a file that this flavor does not have
  std::vector<std::string> kept;  // sorted
  std::vector<std::string> dead;  // modules that nothing uses
  std::vector<OrderProblem> problems;
};

// `outlines` has the files that `input` reaches, and those that may be added if they are imported.
Arranged arrange(const OrderInput& input, const std::vector<Position>& positions,
                 const std::map<std::string, OutlinedFile>& outlines,
                 const ArrangeOptions& options);

// Each flavor's entries, in orders that one TOC can hold if their constraints allow that.
std::vector<std::vector<Reference>> harmonize(const std::vector<const Arranged*>& flavors);

}  // namespace wowlua::order
