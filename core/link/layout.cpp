#include "link/layout.h"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "link/segments.h"
#include "project/output_path.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::link {
namespace {

using Kind = Placed::Kind;

class Planner {
 public:
  Planner(const Project& project, const Shapes& shapes) : project_(project), shapes_(shapes) {}

  AddonLayout plan(const std::vector<const order::Order*>& orders) {
    std::vector<std::vector<LoadLine>> flavors;
    flavors.reserve(project_.flavors.size());
    for (const project::FlavorPlan& flavor : project_.flavors)
      flavors.push_back(cut(*orders[flavors.size()], flavor.id));
    cut_out_common_runs(flavors, shapes_.large);
    find_per_flavor(orders);
    // The author's files are placed first: it is ours that give way.
    place_sources();
    place_copies(orders);
    place_tocs(place_bundles(flavors));
    place_generated("LICENSES.txt", {Kind::Licenses});
    if (shapes_.has_bindings) place("Bindings.xml", {Kind::Bindings});
    check_folders();
    layout_.kept_apart = {kept_apart_.begin(), kept_apart_.end()};
    return std::move(layout_);
  }

 private:
  // The flavors for which `file` has the same text as for `flavor`.
  FlavorSet variant(const std::string& file, FlavorId flavor) const {
    const auto found = shapes_.variants.find(file);
    if (found == shapes_.variants.end()) return ~FlavorSet{0};
    return *std::ranges::find_if(found->second,
                                 [&](FlavorSet each) { return (each & flavor_bit(flavor)) != 0; });
  }

  // Every run of files that can be bundled is one segment.
  std::vector<LoadLine> cut(const order::Order& order, FlavorId flavor) {
    for (const std::string& file : order.by_path) alone_[file] |= flavor_bit(flavor);
    std::vector<LoadLine> lines;
    for (const order::Reference& reference : order.lines) {
      const bool free =
          reference.is_plain() && !std::ranges::binary_search(order.by_path, reference.path);
      const bool wanted = free && project_.profile.bundle && !is_unbundled(reference.path);
      if (wanted && !shapes_.apart.contains(reference.path)) {
        if (lines.empty() || lines.back().reference != nullptr) lines.emplace_back();
        lines.back().members.push_back(reference.path);
        lines.back().variants.push_back(variant(reference.path, flavor));
        continue;
      }
      if (free) alone_[reference.path] |= flavor_bit(flavor);
      if (wanted) kept_apart_.insert(reference.path);
      lines.push_back({&reference});
    }
    return lines;
  }

  bool is_unbundled(const std::string& file) const {
    return project::is_locale(file) ||
           std::ranges::any_of(project_.unbundled,
                               [&](const std::string& each) { return is_within(file, each); });
  }

  // A file that differs is stored for each flavor. So is an XML file that loads one, and every file
  // that shares a reference with variables with one.
  void find_per_flavor(const std::vector<const order::Order*>& orders) {
    std::vector<std::string_view> pending;
    for (const auto& [file, variants] : shapes_.variants) {
      const auto alone = alone_.find(file);
      if (alone != alone_.end() &&
          (alone->second & ~variant(file, first_flavor(alone->second))) != 0) {
        pending.push_back(file);
      }
    }
    if (pending.empty()) return;
    std::unordered_map<std::string_view, std::set<std::string_view>> pulls;
    const auto add = [&](const order::Reference& reference, std::string_view xml) {
      for (const std::string& file : reference.files) {
        pulls[file].insert_range(reference.files);
        if (!xml.empty()) pulls[file].insert(xml);
      }
    };
    for (const order::Order* order : orders) {
      for (const order::Reference& line : order->lines) add(line, "");
      for (const auto& [path, xml] : order->xml) {
        for (const order::Reference& reference : xml.references) add(reference, path);
      }
    }
    while (!pending.empty()) {
      const std::string_view file = pending.back();
      pending.pop_back();
      if (layout_.per_flavor.emplace(file).second) pending.append_range(pulls[file]);
    }
    for (const auto* files : {&project_.shared_files, &project_.fallback_files}) {
      for (const std::string& file : *files) {
        if (!layout_.per_flavor.contains(file)) continue;
        layout_.diagnostics.push_back(diagnose(
            E5002, "another TOC loads this file by its path, but it differs from flavor to flavor",
            {file}, "move the code that depends on the flavor to a file of its own"));
      }
    }
  }

  void place_sources() {
    for (const auto& [file, flavors] : alone_) {
      const Kind kind = order::is_xml(file) ? Kind::Xml : Kind::Lua;
      const std::string path = project::output_path(project_, file);
      if (!layout_.per_flavor.contains(file)) {
        place(path, {kind, {file}, flavors});
        continue;
      }
      for (FlavorSet rest = flavors; rest != 0; rest &= rest - 1) {
        place(project::flavor_path(path, first_flavor(rest)),
              {kind, {file}, flavor_bit(first_flavor(rest))});
      }
    }
  }

  void place_copies(const std::vector<const order::Order*>& orders) {
    const auto is_source = [&](const std::string& file) {
      return std::ranges::any_of(orders, [&](const order::Order* order) {
        return std::ranges::binary_search(order->files, file);
      });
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

  std::vector<project::FlavorPlan> place_bundles(
      const std::vector<std::vector<LoadLine>>& flavors) {
    std::map<LoadLine, size_t> users;
    for (const std::vector<LoadLine>& lines : flavors) {
      for (const LoadLine& line : lines) ++users[line];
    }
    std::map<LoadLine, std::string> shared;
    std::map<LoadLine, std::string> of_some;  // named for the first flavor that loads it
    std::vector<project::FlavorPlan> plans;
    for (const std::vector<LoadLine>& lines : flavors) {
      const project::FlavorPlan& flavor = project_.flavors[plans.size()];
      project::FlavorPlan plan{flavor.id, flavor.interfaces, flavor.fields};
      const std::string own_stem = std::format("{}.{}", project_.name, flavor_name(flavor.id));
      size_t own = 0;
      for (const LoadLine& line : lines) {
        const Placed bundle{Kind::Bundle, line.members, flavor_bit(flavor.id)};
        if (line.reference != nullptr) {
          plan.entries.push_back({shipped_path(project_, layout_, *line.reference, flavor.id),
                                  line.reference->conditions});
        } else if (users[line] < flavors.size()) {
          const auto [path, is_new] = of_some.try_emplace(line);
          if (is_new || !is_worth_sharing(line.members, shapes_.large))
            path->second = place_bundle(own_stem, ++own, bundle);
          plan.entries.push_back({path->second});
        } else {
          const auto [path, is_new] = shared.try_emplace(line);
          if (is_new) path->second = place_bundle(project_.name, shared.size(), bundle);
          plan.entries.push_back({path->second});
        }
      }
      plans.push_back(std::move(plan));
    }
    return plans;
  }

  std::string place_bundle(const std::string& stem, size_t number, const Placed& bundle) {
    return place_generated(number == 1 ? stem + ".lua" : std::format("{}.{}.lua", stem, number),
                           bundle);
  }

  void place_tocs(std::vector<project::FlavorPlan> flavors) {
    layout_.tocs = plan_tocs({project_.name, project_.profile.name, project_.toc_layout,
                              !project_.fallback_toc.empty(), std::move(flavors)},
                             layout_.diagnostics);
    for (uint32_t i = 0; i < layout_.tocs.size(); ++i) {
      place(layout_.tocs[i].file_name, {.kind = Kind::Toc, .toc = i});
    }
  }

  // Where files keep their paths the author had the name first. Elsewhere it is reserved.
  std::string place_generated(const std::string& name, Placed placed) {
    const bool give_way = project_.source_folder.empty() && taken_.contains(lowercase(name));
    std::string path = give_way ? join_path(project::kOurFolder, name) : name;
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
    if (earlier->second == path && !is_generated(placed) && !is_generated(other)) {
      return fail(
          E4311, placed,
          std::format("this file and `{}` would both ship as `{}`", other.sources[0], path));
    }
    if (is_generated(placed)) {
      return fail(E4311, other, std::format("`{}` is a name that the build itself writes", path));
    }
    fail(
        E4308, placed,
        std::format("`{}` and `{}` differ only in letter case, so the game takes them for one file",
                    earlier->second, path));
  }

  void check_folders() {
    for (const auto& [path, placed] : layout_.files) {
      for (auto folder = parent_path(path); !folder.empty(); folder = parent_path(folder)) {
        const auto file = taken_.find(lowercase(folder));
        if (file == taken_.end()) continue;
        return fail(
            E4311, layout_.files.at(file->second),
            std::format("`{}` is a file, but `{}` needs a folder there", file->second, path));
      }
      const bool reserved = placed.kind == Kind::Copy && !project_.source_folder.empty() &&
                            is_within(lowercase(path), project::kOurFolder);
      // The client would prefer a stray `<Name>_Mainline.toc` to the TOC that we write.
      const bool stray_toc = has_extension(path, ".toc") && parent_path(path).empty() &&
                             starts_with_ignoring_case(path, project_.name) &&
                             placed.kind == Kind::Copy &&
                             placed.sources[0] != project_.fallback_toc;
      if (reserved || stray_toc) {
        fail(E4311, placed, std::format("`{}` is reserved for files that the build writes", path));
      }
    }
  }

  static bool is_generated(const Placed& placed) {
    return placed.kind == Kind::Bundle || placed.sources.empty();
  }

  void fail(Code code, const Placed& culprit, std::string message) {
    const Place place{is_generated(culprit) ? "" : culprit.sources[0]};
    layout_.diagnostics.push_back(
        diagnose(code, std::move(message), place, "rename the file, or leave it out of the build"));
  }

  const Project& project_;
  const Shapes& shapes_;
  std::map<std::string, FlavorSet> alone_;  // the files that ship by themselves, and for whom
  AddonLayout layout_;
  std::unordered_map<std::string, std::string> taken_;  // by path in lowercase
  std::set<std::string> kept_apart_;
};

}  // namespace

AddonLayout make_layout(const Project& project, const std::vector<const order::Order*>& orders,
                        const Shapes& shapes) {
  return Planner(project, shapes).plan(orders);
}

std::string shipped_path(const Project& project, const AddonLayout& layout,
                         const order::Reference& reference, FlavorId flavor) {
  std::string path = project::output_path(project, reference.path);
  if (reference.files.empty() || !layout.per_flavor.contains(reference.files[0])) return path;
  return project::flavor_path(path, flavor);
}

}  // namespace wowlua::link
