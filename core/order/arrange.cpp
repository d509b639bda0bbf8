#include "order/arrange.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "support/digraph.h"
#include "support/path.h"

namespace wowlua::order {
namespace {

using Owner = Outline::Owner;

using Outlines = std::map<std::string, OutlinedFile>;

enum Tier : uint8_t { kDependencies, kPackages, kProject };

// Follows imports from the files that have to load.
class Shaker {
 public:
  Shaker(const Outlines& outlines, Arranged& result) : outlines_(outlines), result_(result) {
    for (const auto& [path, file] : outlines) by_id_.emplace(file.outline.id, path);
  }

  void keep(const std::string& path) {
    for (pending_.push_back(path); !pending_.empty();) {
      const auto file = outlines_.find(std::string(pending_.back()));
      pending_.pop_back();
      if (file == outlines_.end() || !kept.insert(file->first).second) continue;
      for (const Outline::Import& each : file->second.outline.imports) {
        if (!outlines_.contains(each.file)) result_.absent.emplace_back(file->first, each.file);
        pending_.push_back(each.file);
      }
      for (const std::string& id : file->second.usage.required_ids) {
        if (const auto found = by_id_.find(id); found != by_id_.end())
          pending_.push_back(found->second);
      }
    }
  }

  void keep_id(const std::string& id) {
    if (const auto found = by_id_.find(id); found != by_id_.end()) keep(std::string(found->second));
  }

  std::set<std::string> kept;

 private:
  const Outlines& outlines_;
  Arranged& result_;
  std::unordered_map<std::string_view, std::string_view> by_id_;
  std::vector<std::string_view> pending_;
};

std::set<std::string> shake(const OrderInput& input, const Outlines& outlines,
                            const ArrangeOptions& options, Arranged& result) {
  Shaker shaker(outlines, result);
  const auto keep_all = [&](const std::vector<Reference>& references) {
    for (const Reference& reference : references) {
      for (const std::string& file : reference.files) shaker.keep(file);
    }
  };
  std::vector<std::string> doubtful;
  for (const Reference& entry : input.entries) {
    const Outline* outline = entry.is_plain() ? &outlines.at(entry.path).outline : nullptr;
    if (options.drop_dead_modules && outline != nullptr && outline->is_module &&
        outline->side_effect_free) {
      doubtful.push_back(entry.path);
    } else {
      keep_all({entry});
    }
  }
  keep_all(input.unlisted);
  for (const auto& [path, xml] : input.xml) keep_all(xml.references);
  for (const std::string& id : options.keep) shaker.keep_id(id);
  std::erase_if(doubtful, [&](const std::string& path) { return shaker.kept.contains(path); });
  result.dead = std::move(doubtful);
  return std::move(shaker.kept);
}

// The sort's view: a node for each file, and one for each line that is not simply one file.
class SortPlan {
 public:
  SortPlan(const OrderInput& input, const std::vector<Position>& positions,
           const Outlines& outlines, const std::vector<std::string>& kept) {
    for (const std::string& path : kept) {
      const auto& [outline, usage] = outlines.at(path);
      index_.emplace(path, sort.files.size());
      sort.files.push_back({.path = path,
                            .module_id = outline.is_module ? outline.id : "",
                            .summary = &usage,
                            .tier = outline.owner == Owner::Package ? kPackages : kProject,
                            .origin = outline.owner == Owner::Project ? SortFile::Origin::Project
                                                                      : SortFile::Origin::Library});
      lines.push_back({path, {}, {path}});
    }
    for (const std::string& path : kept) {
      for (const Outline::Import& each : outlines.at(path).outline.imports) {
        if (index_.contains(each.file))
          file(path).imports.push_back({index_[each.file], each.order_only});
      }
    }
    for (const auto& [path, xml] : input.xml) {
      for (const Reference& reference : xml.references) add_loads(index_.at(path), reference);
    }
    for (uint32_t i = 0; i < input.entries.size(); ++i) add_line(input.entries[i], positions[i], i);
    // What a dependency's XML loads is part of that library, and loads as early.
    for (uint32_t head = 0; head < sort.files.size(); ++head) {
      if (sort.files[head].origin != SortFile::Origin::LuaLibrary) continue;
      for (std::vector<uint32_t> pending = sort.files[head].loads; !pending.empty();) {
        SortFile& loaded = sort.files[pending.back()];
        pending.pop_back();
        if (loaded.own_line || std::exchange(loaded.tier, kDependencies) == kDependencies) continue;
        pending.append_range(loaded.loads);
      }
    }
    // What only another addon's TOC loads hangs from a line that is then left out.
    if (input.unlisted.empty()) return;
    hidden = add_node({}, {});
    for (const Reference& reference : input.unlisted) add_loads(*hidden, reference);
  }

  SortInput sort;
  std::vector<Reference> lines;  // for each of sort.files
  std::optional<uint32_t> hidden;

 private:
  SortFile& file(const std::string& path) { return sort.files[index_.at(path)]; }

  uint32_t add_node(const Reference& line, std::string path) {
    sort.files.push_back({.path = std::move(path), .tier = kProject});
    lines.push_back(line);
    return static_cast<uint32_t>(lines.size() - 1);
  }

  void add_loads(uint32_t loader, const Reference& reference) {
    for (const std::string& path : reference.files)
      sort.files[loader].loads.push_back(index_.at(path));
  }

  void add_line(const Reference& line, Position position, uint32_t number) {
    if (line.is_plain() && (!index_.contains(line.path) || file(line.path).own_line)) return;
    const uint32_t node = line.is_plain() ? index_[line.path] : add_node(line, line.path);
    if (!line.is_plain()) add_loads(node, line);
    SortFile& placed = sort.files[node];
    placed.own_line = true;
    if (position != Position::Free) placed.listed_at = number;
    if (position == Position::Dependency) {
      placed.tier = kDependencies;
      placed.origin = SortFile::Origin::LuaLibrary;
    }
  }

  std::unordered_map<std::string_view, uint32_t> index_;
};

}  // namespace

Arranged arrange(const OrderInput& input, const std::vector<Position>& positions,
                 const Outlines& outlines, const ArrangeOptions& options) {
  Arranged result{{{}, input.unlisted, input.xml, input.flatten}};
  const std::set<std::string> kept = shake(input, outlines, options, result);
  result.kept = {kept.begin(), kept.end()};
  SortPlan plan(input, positions, outlines, result.kept);
  plan.sort.deferred = options.deferred;
  plan.sort.loads_after_dependencies = options.loads_after_dependencies;
  plan.sort.saved_variables = options.saved_variables;
  plan.sort.addon_name = options.addon_name;
  for (SortFile& file : plan.sort.files) {
    if (file.origin != SortFile::Origin::LuaLibrary) continue;
    // One library may be installed inside another's folder.
    size_t longest = 0;
    for (uint32_t i = 0; i < options.library_folders.size(); ++i) {
      const std::string& folder = options.library_folders[i];
      if (folder.size() <= longest || !is_within(file.path, folder)) continue;
      longest = folder.size();
      file.library = i + 1;
    }
  }
  SortedFiles sorted = sort_files(plan.sort);
  result.problems = std::move(sorted.problems);

  // The position of the line that first loads each file.
  constexpr uint32_t kNowhere = UINT32_MAX;
  const std::vector<SortFile>& files = plan.sort.files;
  std::vector<uint32_t> position(files.size(), kNowhere);
  for (const uint32_t node : sorted.order) {
    if (node == plan.hidden) continue;
    for (std::vector<uint32_t> pending{node}; !pending.empty();) {
      const uint32_t file = pending.back();
      pending.pop_back();
      if (position[file] != kNowhere) continue;
      position[file] = static_cast<uint32_t>(result.tiers.size());
      pending.append_range(files[file].loads);
    }
    result.input.entries.push_back(plan.lines[node]);
    result.tiers.push_back(files[node].tier);
  }
  const auto constrain = [&](uint32_t first, uint32_t second) {
    if (position[first] < position[second] && position[second] != kNowhere) {
      result.constraints.emplace_back(position[first], position[second]);
    }
  };
  for (const auto& [first, second] : sorted.constraints) constrain(first, second);
  for (uint32_t file = 0; file < files.size(); ++file) {
    for (const SortImport& each : files[file].imports) constrain(each.file, file);
    for (const uint32_t lazy : sorted.lazy[file]) {
      result.lazy.emplace_back(files[file].path, files[files[file].imports[lazy].file].path);
    }
  }
  return result;
}

std::vector<std::vector<Reference>> harmonize(const std::vector<const Arranged*>& flavors) {
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> numbers;
  std::vector<std::vector<uint32_t>> lines;
  std::vector<uint32_t> tiers;
  Digraph as_sorted;
  Digraph required;
  for (const Arranged* flavor : flavors) {
    std::vector<uint32_t>& own = lines.emplace_back();
    for (const Reference& entry : flavor->input.entries) {
      const auto [number, is_new] = numbers.try_emplace({entry.path, entry.conditions},
                                                        static_cast<uint32_t>(numbers.size()));
      if (is_new) tiers.push_back(flavor->tiers[own.size()]);
      as_sorted.resize(numbers.size());
      if (!own.empty()) as_sorted[own.back()].push_back(number->second);
      own.push_back(number->second);
    }
    required.resize(numbers.size());
    for (const auto& [first, second] : flavor->constraints)
      required[own[first]].push_back(own[second]);
  }
  // Ties are broken differently only where the flavors' own orders disagree.
  std::vector<uint32_t> common;
  if (topological_order(as_sorted).size() < numbers.size())
    common = topological_order(required, tiers);
  // Without an order for all, the places are equal, and each flavor keeps its own.
  std::vector<size_t> places(numbers.size());
  if (common.size() < places.size()) common.clear();
  for (size_t i = 0; i < common.size(); ++i) places[common[i]] = i;

  std::vector<std::vector<Reference>> result;
  for (const Arranged* flavor : flavors) {
    const std::vector<uint32_t>& own = lines[result.size()];
    std::vector<size_t> order(own.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t position) { return places[own[position]]; });
    std::vector<Reference>& entries = result.emplace_back();
    for (const size_t position : order) entries.push_back(flavor->input.entries[position]);
  }
  return result;
}

}  // namespace wowlua::order
