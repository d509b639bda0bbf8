#include "project/references.h"

#include "project/output_path.h"
#include "support/path.h"
#include "support/text.h"
#include "syntax/xml.h"

namespace wowlua::project {
namespace {

std::string as_client_joins(std::string_view folder, std::string_view written) {
  constexpr std::string_view kAddOns = "Interface/AddOns/";
  if (starts_with_ignoring_case(written, kAddOns))
    return join_path("..", written.substr(kAddOns.size()));
  return normalize_path(join_path(folder, written.substr(written.starts_with('/') ? 1 : 0)));
}

}  // namespace

// A path may leave the AddOn folder and come back into it by name.
std::string path_in_addon(std::string_view name, std::string_view folder,
                          std::string_view written) {
  const std::string target = as_client_joins(folder, written);
  const std::string self = join_path("..", name) + '/';
  return starts_with_ignoring_case(target, self) ? target.substr(self.size()) : target;
}

std::vector<std::string> reference_paths(const Project& project, std::string_view written,
                                         std::string_view xml) {
  const auto in_project = [&](std::string_view folder) {
    std::string target = as_client_joins(folder, written);
    if (!leaves_root(target)) return target;
    return source_path(project, path_in_addon(project.name, "", target));
  };
  const std::string beside = in_project(parent_path(xml));
  std::vector<std::string> paths{beside};
  if (leaves_root(beside)) return paths;
  // An author may name a module by what it is compiled to.
  if (has_extension(beside, ".lua"))
    paths.push_back(beside.substr(0, beside.rfind('.')) + ".wowlua");
  if (xml.empty()) return paths;
  // The client tries again from the addon's root, which an author may take the sources to be.
  for (const std::string_view root : {std::string_view(project.source_folder), {}}) {
    if (std::string path = in_project(root); !leaves_root(path)) paths.push_back(std::move(path));
  }
  return paths;
}

void walk_references(const Project& project, const ReferenceSource& source,
                     const std::vector<LoadEntry>& entries, FlavorId flavor,
                     ReachedFiles& reached) {
  std::set<std::string> seen;
  std::vector<std::string> unread;
  const auto follow = [&](const LoadEntry& entry, const std::string& xml) {
    for (const std::string& path : reference_paths(project, entry.path, xml)) {
      if (leaves_root(path)) {
        reached.outside.insert(path);
        return;
      }
      bool any = false;
      for (const Expansion& each : expand_variables({path, entry.conditions}, flavor)) {
        const std::optional<std::string> file = source.find(each.path);
        if (file && seen.insert(*file).second && has_extension(*file, ".xml"))
          unread.push_back(*file);
        any = any || file;
      }
      if (any) return;
    }
  };
  for (const LoadEntry& entry : entries) follow(entry, "");
  while (!unread.empty()) {
    const std::string xml = std::move(unread.back());
    unread.pop_back();
    for (const std::string& text : source.references(xml)) {
      if (const std::optional<LoadEntry> entry = read_reference(text, flavor)) follow(*entry, xml);
    }
  }
  reached.own.merge(seen);
}

std::vector<std::string> possible_references(Snapshot& snapshot, const std::string& path) {
  const auto bytes = snapshot.read(path);
  const std::string_view xml = bytes ? std::string_view(*bytes) : "";
  std::set<std::string> texts;
  const auto add = [&](std::string_view form) {
    for (syntax::XmlReference& each : syntax::read_xml(form).references)
      texts.insert(std::move(each.text));
  };
  add(xml);
  const std::set<std::string> switches = packager::find_keywords(xml).switches;
  Diagnostics left_to_the_build;
  for (const std::string& name : switches)
    add(packager::apply_keywords(xml, packager::Markup::Xml, {.off = {name}}, left_to_the_build));
  if (switches.size() > 1)
    add(packager::apply_keywords(xml, packager::Markup::Xml, {.off = switches}, left_to_the_build));
  return {texts.begin(), texts.end()};
}

}  // namespace wowlua::project
