
#include <algorithm>
#include <format>
#include <functional>

#include "project/conditions.h"
#include "project/model.h"
#include "project/root_tocs.h"
#include "project/workspace_reader.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

// The lines of a member's TOCs or load order, and where the XML that they reach leads out of it.
std::set<std::string> paths_outside(Origins& origins, const Member& member, const Json& manifest) {
  Subfolder tree(origins.tree(member.base), member.folder);
  std::vector<std::pair<std::string, std::string>> pending;  // with the folder that it stands in
  if (manifest) {
    const Json& build = manifest["build"];
    for (const Json& file : build["external-files"].items)
      pending.emplace_back("", file["path"].text);
    for (const Json& line : build["load-order"].items) pending.emplace_back("", line.text);
    for (const Json& order : build["flavor-load-order"].items) {
      for (const Json& line : order.items) pending.emplace_back("", line.text);
    }
  }
  for (const DirEntry& entry : manifest ? std::vector<DirEntry>() : list_tocs(tree, "")) {
    const TocFile toc = with_all_blocks(read_toc(tree, entry.name));
    for (const TocLine& line : toc.files) pending.emplace_back("", line.text);
  }
  std::set<std::string> outside;
  std::set<std::string> seen;
  while (!pending.empty()) {
    const auto [folder, line] = std::move(pending.back());
    pending.pop_back();
    std::string path = normalize_path(split_conditions(line).path);
    if (!starts_with_ignoring_case(path, "Interface/AddOns/")) {
      path = normalize_path(join_path(folder, path));
    }
    shorten_path(path, member.name);
    if (leaves_root(path)) outside.insert(path);
    const bool follow = !leaves_root(path) && has_extension(path, ".xml") && member.base.empty();
    const std::optional<std::string> xml = follow ? tree.find(path) : std::nullopt;
    if (!xml || !seen.insert(*xml).second) continue;
    for (std::string& text : origins.xml_references(join_path(member.folder, *xml))) {
      pending.emplace_back(parent_path(*xml), std::move(text));
    }
  }
  return outside;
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
  for (size_t i = 0; i < members.size(); ++i) {
    try {
      for (const std::string& path : paths_outside(origins, members[i], manifests[i])) {
        for (Member& owner : members) {
          if (!starts_with_ignoring_case(path, "../" + owner.name + '/')) continue;
          owner.membership.shared.push_back(path.substr(owner.name.size() + 4));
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
