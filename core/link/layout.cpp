#include "link/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "link/output_path.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

using Kind = Placed::Kind;
using Members = std::vector<std::string>;

constexpr std::string_view kOurFolder = "wowlua";

// A line of a TOC: either `link`, or a bundle of `members`.
struct Line {
  const Link* link = nullptr;
  Members members;
};

bool has(const std::vector<std::string>& sorted, const std::string& item) {
  return std::binary_search(sorted.begin(), sorted.end(), item);
}

class Planner {
 public:
  Planner(const Project& project, const std::vector<std::string>& apart)
      : project_(project), apart_(apart) {}

  AddonLayout plan(const std::vector<const Order*>& orders) {
    std::vector<std::vector<Line>> flavors;
    flavors.reserve(orders.size());
    for (const Order* order : orders) flavors.push_back(cut(*order));
    // The author's files are placed first: it is ours that give way.
    place_copies(orders);
    place_tocs(place_bundles(flavors));
    place_generated("LICENSES.txt", {Kind::Licenses});
    check_folders();
    layout_.kept_apart = {kept_apart_.begin(), kept_apart_.end()};
    return std::move(layout_);
  }

 private:
  // Every run of files that can be bundled is one segment, so no fewer are possible.
  std::vector<Line> cut(const Order& order) {
    for (const std::string& file : order.by_path) place_source(file);
    std::vector<Line> lines;
    for (const Link& link : order.lines) {
      const bool free = link.is_plain() && !has(order.by_path, link.path);
      if (free && project_.profile.bundle && !has(apart_, link.path)) {
        if (lines.empty() || lines.back().link != nullptr) lines.emplace_back();
        lines.back().members.push_back(link.path);
        continue;
      }
      if (free) place_source(link.path);
      if (free && project_.profile.bundle) kept_apart_.insert(link.path);
      lines.push_back({&link});
    }
    return lines;
  }

  void place_source(const std::string& file) {
    place(output_path(project_, file), {is_xml(file) ? Kind::Xml : Kind::Lua, {file}});
  }

  void place_copies(const std::vector<const Order*>& orders) {
    const auto is_source = [&](const std::string& file) {
      return std::any_of(orders.begin(), orders.end(),
                         [&](const Order* order) { return has(order->files, file); });
    };
    for (const auto* files : {&project_.bindings, &project_.assets}) {
      for (const std::string& file : *files) {
        if (!is_source(file)) place(file, {Kind::Copy, {file}});
      }
    }
    if (!project_.fallback_toc.empty()) {
      place(project_.name + ".toc", {Kind::Copy, {project_.fallback_toc}});
    }
  }

  std::vector<FlavorPlan> place_bundles(const std::vector<std::vector<Line>>& flavors) {
    std::map<Members, size_t> users;
    for (const std::vector<Line>& lines : flavors) {
      for (const Line& line : lines) ++users[line.members];
    }
    std::map<Members, std::string> shared;
    std::vector<FlavorPlan> plans;
    for (const std::vector<Line>& lines : flavors) {
      const FlavorPlan& flavor = project_.flavors[plans.size()];
      FlavorPlan plan{flavor.id, flavor.interfaces, flavor.fields};
      const std::string own_stem = fmt::format("{}.{}", project_.name, flavor_name(flavor.id));
      size_t own = 0;
      for (const Line& line : lines) {
        if (line.link != nullptr) {
          plan.entries.push_back({output_path(project_, line.link->path), line.link->conditions});
        } else if (users[line.members] < flavors.size()) {
          plan.entries.push_back({place_bundle(own_stem, ++own, line.members)});
        } else {
          const auto [bundle, is_new] = shared.try_emplace(line.members);
          if (is_new) bundle->second = place_bundle(project_.name, shared.size(), line.members);
          plan.entries.push_back({bundle->second});
        }
      }
      plans.push_back(std::move(plan));
    }
    return plans;
  }

  std::string place_bundle(const std::string& stem, size_t number, const Members& members) {
    return place_generated(number == 1 ? stem + ".lua" : fmt::format("{}.{}.lua", stem, number),
                           {Kind::Bundle, members});
  }

  void place_tocs(std::vector<FlavorPlan> flavors) {
    layout_.tocs = plan_tocs({project_.name, project_.profile.name, project_.toc_layout,
                              !project_.fallback_toc.empty(), std::move(flavors)},
                             layout_.diagnostics);
    for (uint32_t i = 0; i < layout_.tocs.size(); ++i) {
      place(layout_.tocs[i].file_name, {Kind::Toc, {}, i});
    }
  }

  // Where files keep their paths the author had the name first. Elsewhere it is reserved.
  std::string place_generated(const std::string& name, Placed placed) {
    const bool give_way = project_.source_folder.empty() && taken_.contains(lowercase(name));
    std::string path = give_way ? join_path(kOurFolder, name) : name;
    place(path, std::move(placed));
    return path;
  }

  void place(const std::string& path, Placed placed) {
    const auto [earlier, is_new] = taken_.try_emplace(lowercase(path), path);
    if (is_new) {
      layout_.files.emplace(path, std::move(placed));
      return;
    }
    const Placed& other = layout_.files.at(earlier->second);
    if (earlier->second == path && other.sources == placed.sources) return;
    if (earlier->second == path || is_generated(placed)) {
      return fail("E4311", other, fmt::format("`{}` is a name that the build itself writes", path));
    }
    fail(
        "E4308", placed,
        fmt::format("`{}` and `{}` differ only in letter case, so the game takes them for one file",
                    earlier->second, path));
  }

  void check_folders() {
    for (const auto& [path, placed] : layout_.files) {
      for (auto folder = parent_path(path); !folder.empty(); folder = parent_path(folder)) {
        const auto file = taken_.find(lowercase(folder));
        if (file == taken_.end()) continue;
        return fail(
            "E4311", layout_.files.at(file->second),
            fmt::format("`{}` is a file, but `{}` needs a folder there", file->second, path));
      }
      const bool reserved =
          !project_.source_folder.empty() && is_within(lowercase(path), kOurFolder);
      // The client would prefer a stray `<Name>_Mainline.toc` to the TOC that we write.
      const bool stray_toc = has_extension(path, ".toc") && parent_path(path).empty() &&
                             starts_with_ignoring_case(path, project_.name) &&
                             placed.kind == Kind::Copy &&
                             placed.sources[0] != project_.fallback_toc;
      if (reserved || stray_toc) {
        fail("E4311", placed,
             fmt::format("`{}` is reserved for files that the build writes", path));
      }
    }
  }

  static bool is_generated(const Placed& placed) {
    return placed.kind == Kind::Bundle || placed.sources.empty();
  }

  void fail(const char* code, const Placed& culprit, std::string message) {
    const Place place{is_generated(culprit) ? "" : culprit.sources[0]};
    layout_.diagnostics.push_back(
        error(code, std::move(message), place, "rename the file, or leave it out of the build"));
  }

  const Project& project_;
  const std::vector<std::string>& apart_;
  AddonLayout layout_;
  std::unordered_map<std::string, std::string> taken_;  // by path in lowercase
  std::set<std::string> kept_apart_;
};

}  // namespace

AddonLayout make_layout(const Project& project, const std::vector<const Order*>& orders,
                        const std::vector<std::string>& apart) {
  return Planner(project, apart).plan(orders);
}

}  // namespace wowlua
