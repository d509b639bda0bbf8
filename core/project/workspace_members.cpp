
#include <algorithm>
#include <format>
#include <functional>

#include "project/model.h"
#include "project/output_path.h"
#include "project/references.h"
#include "project/root_tocs.h"
#include "project/workspace_reader.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// A member's files in the project, as its moves have put them together.
ReferenceSource tree_of(Origins& origins, const Member& member) {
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
    if (member.base.empty()) return origins.xml_references(real);
    const auto bytes = origins.tree(member.base).read(real);
    return possible_references(bytes ? std::string_view(*bytes) : "");
  };
  return {find, references};
}

// All that a member may load in any profile, before XML is followed.
std::vector<std::string> listed_lines(Snapshot& tree, const Project& project,
                                      const Json& manifest) {
  std::vector<std::string> lines;
  if (!manifest) {
    for (const DirEntry& entry : list_tocs(tree, "")) {
      const TocFile toc = with_all_blocks(read_toc(tree, entry.name));
      for (const TocLine& line : toc.files) lines.emplace_back(line.text);
    }
    return lines;
  }
  const Json& build = manifest["build"];
  for (const char* key : {"external-files", "variable-files"}) {
    for (const Json& file : build[key].items) lines.push_back(file["path"].text);
  }
  for (const Json& line : build["load-order"].items) lines.push_back(line.text);
  for (const Json& order : build["flavor-load-order"].items) {
    for (const Json& line : order.items) lines.push_back(line.text);
  }
  FileRules rules{.out = normalize_path(build["out"].text_or(project.out)),
                  .addon_layout = true,
                  .shipping_rule = false};
  if (build["discover"].flag_or(true))
    rules.assets.push_back(join_path(escape_glob(project.source_folder), "*.xml"));
  for (const std::string& line : lines) {
    if (line.contains('*') && has_extension(line, ".xml")) rules.assets.push_back(line);
  }
  if (rules.assets.empty()) return lines;
  Diagnostics left_to_its_build;
  for (std::string& path : find_files(tree, rules, left_to_its_build).assets)
    lines.push_back(std::move(path));
  return lines;
}

// What a member loads of other addons, and what those of its files do that others load.
std::set<std::string> paths_outside(Origins& origins, const Member& member, const Json& manifest) {
  Subfolder tree(origins.tree(member.base), member.folder);
  Project project{.name = member.name};
  if (manifest) project.source_folder = normalize_path(manifest["build"]["src"].text_or("src"));
  std::vector<std::string> lines = listed_lines(tree, project, manifest);
  for (const std::string& path : member.membership.shared)
    lines.push_back(source_path(project, path));
  const ReferenceSource source = tree_of(origins, member);
  ReachedFiles reached;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    if ((member.flavors & flavor_bit(flavor)) == 0) continue;
    std::vector<LoadEntry> entries;
    for (const std::string& line : lines) {
      std::optional<LoadEntry> entry = read_reference(line, flavor);
      if (entry) entries.push_back(std::move(*entry));
    }
    walk_references(project, source, entries, flavor, reached);
  }
  return std::move(reached.outside);
}

Place place_in(const Member& member, const Json::Span& span) {
  return {join_path(member.folder, member.manifest), span.line, span.column, span.end_column};
}

void check_requirements(const std::vector<Member>& members, const std::vector<Json>& manifests,
                        const std::map<std::string, size_t>& by_name, Diagnostics& diagnostics) {
  enum class State : uint8_t { New, Open, Done };
  std::vector<State> states(members.size());
  const std::function<void(size_t)> visit = [&](size_t index) {
    states[index] = State::Open;
    for (const Json& entry : manifests[index]["addon-dependencies"]["required"].items) {
      const auto other = by_name.find(lowercase(entry.text_or(entry["name"].text)));
      if (other == by_name.end()) continue;
      if (states[other->second] == State::Open) {
        diagnostics.push_back(error("E4324",
                                    std::format("{} and {} require each other, so neither can load",
                                                members[index].name, members[other->second].name),
                                    place_in(members[index], entry.span)));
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
                 const std::vector<Json>& manifests) {
  // A file that a member comes to share may be XML that reaches into yet another.
  std::set<size_t> pending;
  for (size_t i = 0; i < members.size(); ++i) pending.insert(i);
  while (!pending.empty()) {
    const size_t i = pending.extract(pending.begin()).value();
    try {
      for (const std::string& path : paths_outside(origins, members[i], manifests[i])) {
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

void check_members(const std::vector<Member>& members, const std::vector<Json>& manifests,
                   Diagnostics& diagnostics) {
  std::map<std::string, size_t> by_name;
  std::map<std::string, size_t> savers;
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (!member.is_addon || member.is_unreadable()) continue;
    if (const auto [other, added] = by_name.emplace(lowercase(member.name), i); !added) {
      diagnostics.push_back(error("E4325", std::format("`{}` and `{}` both make the addon {}",
                                                       members[other->second].folder + '/',
                                                       member.folder + '/', member.name)));
    }
    for (const char* key : {"saved-variables", "saved-variables-per-character"}) {
      for (const Json& name : manifests[i]["addon"][key].items) {
        const size_t other = savers.emplace(name.text, i).first->second;
        if (other == i) continue;
        diagnostics.push_back(error("E4120",
                                    std::format("{} and {} both save the variable `{}`",
                                                members[other].name, member.name, name.text),
                                    place_in(member, name.span)));
      }
    }
  }
  check_requirements(members, manifests, by_name, diagnostics);
}

}  // namespace wowlua
