#include "workspace/reading.h"

#include <algorithm>
#include <format>
#include <functional>
#include <set>

#include "project/files.h"
#include "project/output_path.h"
#include "project/references.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::workspace {
namespace {

// A member's files in the project, as its moves have put them together.
project::ReferenceSource tree_of(Origins& origins, const Member& member) {
  const auto locate = [&](const std::string& path) {
    std::string real;
    for (const Layer& layer : member.layers) {
      if (layer.base != member.base || !layer.locate(path, real)) continue;
      if (auto found = origins.tree(layer.base).find(real)) return found;
    }
    return std::optional<std::string>();
  };
  const auto find = [locate](const std::string& path) {
    // Only XML leads further.
    return has_extension(path, ".xml") && locate(path) ? std::optional(path) : std::nullopt;
  };
  const auto references = [&, locate](const std::string& path) {
    const std::string real = locate(path).value_or("");
    return member.base.empty() ? origins.xml_references(real)
                               : project::possible_references(origins.tree(member.base), real);
  };
  return {find, references};
}

// All that a member may load in any profile, before XML is followed.
std::vector<std::string> listed_lines(Snapshot& tree, const Project& project,
                                      const Manifest& manifest) {
  std::vector<std::string> lines;
  if (!manifest.exists) {
    for (const DirEntry& entry : toc::list_tocs(tree, "")) {
      const toc::TocFile toc = toc::with_all_blocks(toc::read_toc(tree, entry.name));
      for (const toc::TocLine& line : toc.files) lines.emplace_back(line.text);
    }
    return lines;
  }
  const BuildKeys& build = *manifest.build;
  for (const DeclaredFile& file : *build.external_files) lines.push_back(*file.path);
  for (const DeclaredFile& file : *build.variable_files) lines.push_back(*file.path);
  lines.append_range(build.all_load_lines());
  project::FileRules rules{.out = *build.out, .addon_layout = true, .shipping_rule = false};
  if (*build.discover)
    rules.assets.push_back(join_path(escape_glob(project.source_folder), "*.xml"));
  for (const std::string& line : lines) {
    if (line.contains('*') && has_extension(line, ".xml")) rules.assets.push_back(line);
  }
  if (rules.assets.empty()) return lines;
  Diagnostics left_to_its_build;
  lines.append_range(project::find_files(tree, rules, left_to_its_build).assets);
  return lines;
}

// What a member loads of other addons, and what those of its files do that others load.
std::set<std::string> paths_outside(Origins& origins, const Member& member,
                                    const Manifest& manifest) {
  Subfolder tree(origins.tree(member.base), member.folder);
  const Project project{.name = member.name,
                        .source_folder = manifest.exists ? *manifest.build->src : ""};
  std::vector<std::string> lines = listed_lines(tree, project, manifest);
  for (const std::string& path : member.membership.shared)
    lines.push_back(project::source_path(project, path));
  const project::ReferenceSource source = tree_of(origins, member);
  project::ReachedFiles reached;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    if ((member.flavors & flavor_bit(flavor)) == 0) continue;
    std::vector<toc::LoadEntry> entries;
    for (const std::string& line : lines) {
      std::optional<toc::LoadEntry> entry = toc::read_reference(line, flavor);
      if (entry) entries.push_back(std::move(*entry));
    }
    project::walk_references(project, source, entries, flavor, reached);
  }
  return std::move(reached.outside);
}

std::string manifest_path(const Member& member) {
  return join_path(member.folder, member.manifest);
}

void check_requirements(const std::vector<Member>& members,
                        const std::vector<SharedManifest>& manifests,
                        const std::map<std::string, size_t>& by_name, Diagnostics& diagnostics) {
  enum class State : uint8_t { New, Open, Done };
  std::vector<State> states(members.size());
  const std::function<void(size_t)> visit = [&](size_t index) {
    states[index] = State::Open;
    for (const auto& entry : *manifests[index]->required_addons) {
      const auto other = by_name.find(lowercase(*entry->name));
      if (other == by_name.end()) continue;
      if (states[other->second] == State::Open) {
        diagnostics.push_back(
            diagnose(E4324,
                     std::format("{} and {} require each other, so neither can load",
                                 members[index].name, members[other->second].name),
                     json::place_in(manifest_path(members[index]), entry.span)));
      }
      if (states[other->second] == State::New) visit(other->second);
    }
    states[index] = State::Done;
  };
  for (size_t i = 0; i < members.size(); ++i) {
    if (states[i] == State::New) visit(i);
  }
}

}  // namespace

void share_files(Origins& origins, std::vector<Member>& members,
                 const std::vector<SharedManifest>& manifests) {
  // A file that a member comes to share may be XML that reaches into yet another.
  std::set<size_t> pending;
  for (size_t i = 0; i < members.size(); ++i) pending.insert(i);
  while (!pending.empty()) {
    const size_t i = pending.extract(pending.begin()).value();
    try {
      for (const std::string& path : paths_outside(origins, members[i], *manifests[i])) {
        for (size_t owner = 0; owner < members.size(); ++owner) {
          const std::string start = "../" + members[owner].name + '/';
          if (!starts_with_ignoring_case(path, start)) continue;
          std::vector<std::string>& shared = members[owner].membership.shared;
          if (std::ranges::contains(shared, path.substr(start.size()))) continue;
          shared.push_back(path.substr(start.size()));
          if (has_extension(path, ".xml")) pending.insert(owner);
        }
      }
    } catch (const Failure&) {
      // The member's own build says what is wrong with the file.
    }
  }
}

void check_members(const std::vector<Member>& members, const std::vector<SharedManifest>& manifests,
                   Diagnostics& diagnostics) {
  std::map<std::string, size_t> by_name;
  std::map<std::string, size_t> savers;
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (!member.is_addon || member.is_unreadable()) continue;
    if (const auto [other, added] = by_name.emplace(lowercase(member.name), i); !added) {
      diagnostics.push_back(diagnose(E4325, std::format("`{}` and `{}` both make the addon {}",
                                                        members[other->second].folder + '/',
                                                        member.folder + '/', member.name)));
    }
    const CheckedTocKeys& addon = manifests[i]->addon->checked;
    for (const auto* names : {&*addon.saved_variables, &*addon.character_variables}) {
      for (const auto& name : *names) {
        const size_t other = savers.emplace(*name, i).first->second;
        if (other == i) continue;
        diagnostics.push_back(diagnose(E4120,
                                       std::format("{} and {} both save the variable `{}`",
                                                   members[other].name, member.name, *name),
                                       json::place_in(manifest_path(member), name.span)));
      }
    }
  }
  check_requirements(members, manifests, by_name, diagnostics);
}

}  // namespace wowlua::workspace
