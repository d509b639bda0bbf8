#include "pipeline/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "link/output_path.h"
#include "link/resolve.h"
#include "pipeline/scan.h"
#include "project/conditions.h"
#include "support/text.h"
#include "syntax/verify.h"

namespace wowlua {
namespace {

ScannedXml xml_pass(const Blob& bytes) {
  ScannedXml result{read_xml(*bytes)};
  for (const XmlScript& script : std::exchange(result.file.scripts, {})) {
    const Scan facts = scan(script.code).scan;
    result.writes.insert(result.writes.end(), facts.writes.begin(), facts.writes.end());
    if (auto problem = facts.syntax_error ? facts.syntax_error : verify(script.code, false)) {
      problem->place = {.line = script.line + std::max(problem->place.line, 1U) - 1};
      result.script_errors.push_back(std::move(*problem));
    }
  }
  return result;
}

void report_missing(const Resolved& resolved, const Place& place, Diagnostics& diagnostics) {
  for (const std::string& path : resolved.missing) {
    diagnostics.push_back(error("E5002", fmt::format("cannot find `{}`", path), place,
                                "add the file, or remove the line that loads it"));
  }
}

// The flavors of an addon mostly have the same faults.
void drop_repeats(Diagnostics& diagnostics) {
  std::unordered_set<Hash> seen;
  std::erase_if(diagnostics,
                [&](const Diagnostic& each) { return !seen.insert(digest(each)).second; });
}

}  // namespace

Sources::Sources(const Stage& stage)
    : stage_(stage),
      scans_(stage.graph, "reading XML", std::bind_front(&Sources::scan, this)),
      references_(stage.graph, "reading XML", std::bind_front(&Sources::resolve, this)),
      loads_(stage.graph, std::bind_front(&Sources::find_loads, this)) {}

Hashed<ScannedXml> Sources::scan(const std::string& path) {
  return stage_.passes.run(Pass::Xml, path, xml_pass, stage_.inputs.source(path));
}

Blob Sources::xml_text(const std::string& path) {
  Blob bytes = stage_.inputs.source(path);
  const Hashed<References> references = references_.get(path);
  if (references->edits.empty()) return bytes;
  return hashed(edit_xml(*bytes, xml(path)->file, references->edits));
}

Hashed<Sources::References> Sources::resolve(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<ScannedXml> scanned = xml(path);
  const auto is_left_out = [&](const std::string& file) {
    return std::binary_search(project->left_out.begin(), project->left_out.end(), file);
  };
  Resolver resolver(*project, stage_.inputs);
  References result;
  for (const FlavorPlan& flavor : project->flavors) {
    result.links[flavor.id].only_loads = scanned->file.only_loads;
  }
  std::set<std::string> mentions;
  for (uint32_t index = 0; index < scanned->file.references.size(); ++index) {
    const XmlReference& reference = scanned->file.references[index];
    Place place = reference.place;
    place.file = path;
    std::optional<std::string> new_text;
    for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
      const std::optional<LoadEntry> entry = read_reference(reference.text, flavor);
      if (!entry) continue;
      Resolved resolved = resolver.resolve(*entry, flavor, path);
      const Link& link = resolved.link;
      mentions.insert(link.files.begin(), link.files.end());
      if (!result.links.contains(flavor)) continue;
      Diagnostics& diagnostics = result.diagnostics[flavor];
      if (link.files.size() == 1 && is_left_out(link.path)) {
        diagnostics.push_back(warning(
            "W5004", fmt::format("this build leaves out `{}`, so it is not loaded", link.path),
            place));
        new_text = "";
        continue;
      }
      report_missing(resolved, place, diagnostics);
      if (resolved.other_case && !is_library(*project, path)) {
        diagnostics.push_back(warning(
            "W4310", fmt::format("the file is spelled `{}`, in another letter case", link.files[0]),
            place));
      }
      if (const auto spelling = resolver.respell(*entry, link, path)) {
        new_text = entry_text({*spelling, split_conditions(reference.text).conditions});
      }
      result.links[flavor].links.push_back(std::move(resolved.link));
    }
    if (new_text) result.edits.push_back({index, std::move(*new_text)});
  }
  mentions.erase(path);
  result.mentions = {mentions.begin(), mentions.end()};
  return hashed(std::move(result));
}

// A level of includes at a time, each in parallel.
void Sources::follow_xml(OrderInput& input, FlavorId flavor, ReferenceMap& known) {
  std::vector<std::string> level;
  const auto add = [&](const std::vector<Link>& links) {
    for (const Link& link : links) {
      for (const std::string& file : link.files) {
        if (is_xml(file) && input.xml.try_emplace(file).second) level.push_back(file);
      }
    }
  };
  input.xml.clear();
  add(input.entries);
  add(input.unlisted);
  while (!level.empty()) {
    const std::vector<std::string> files = std::exchange(level, {});
    std::vector<std::string> unknown;
    std::copy_if(files.begin(), files.end(), std::back_inserter(unknown),
                 [&](const std::string& file) { return !known.contains(file); });
    const std::vector<Hashed<References>> found = references_.get(unknown);
    for (size_t i = 0; i < unknown.size(); ++i) known[unknown[i]] = found[i];
    for (const std::string& file : files) {
      add((input.xml[file] = known[file]->links.at(flavor)).links);
    }
  }
}

Hashed<Loads> Sources::find_loads() {
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Hashed<Project> project = stage_.project.get();
  Resolver resolver(*project, stage_.inputs);
  Loads result;
  ReferenceMap known;
  std::vector<OrderInput> inputs;
  for (const FlavorPlan& flavor : project->flavors) {
    const std::vector<Place>& places = loaded->entry_places[inputs.size()];
    OrderInput& input = inputs.emplace_back(OrderInput{.flatten = project->profile.bundle});
    const auto add = [&](std::vector<Link>& links, const LoadEntry& entry, const Place& place) {
      Resolved resolved = resolver.resolve(entry, flavor.id, "");
      report_missing(resolved, place, result.diagnostics);
      links.push_back(std::move(resolved.link));
    };
    for (size_t i = 0; i < flavor.entries.size(); ++i) {
      add(input.entries, flavor.entries[i], places[i]);
    }
    for (const std::string& file : project->shared_files) add(input.unlisted, {file}, {});
    for (const std::string& file : project->fallback_files) {
      add(input.unlisted, {file}, {project->fallback_toc});
    }
    follow_xml(input, flavor.id, known);
  }

  // A file that was only found on disk belongs to the XML that names it, on whichever flavor.
  std::set<std::string_view> mentioned;
  for (const auto& [path, references] : known) {
    mentioned.insert(references->mentions.begin(), references->mentions.end());
  }
  std::set<std::string> files(project->bindings.begin(), project->bindings.end());
  std::set<std::string> repeated;
  for (const FlavorPlan& flavor : project->flavors) {
    OrderInput& input = inputs[result.orders.size()];
    std::vector<Link> entries = std::exchange(input.entries, {});
    for (size_t i = 0; i < entries.size(); ++i) {
      if (flavor.entries[i].discovered && mentioned.contains(entries[i].path)) continue;
      input.entries.push_back(std::move(entries[i]));
    }
    const std::map<std::string, XmlLinks> candidates = std::exchange(input.xml, {});
    follow_xml(input, flavor.id, known);
    for (const std::string& path : unreached_cycles(candidates, input.xml)) {
      result.diagnostics.push_back(
          error("E5002", "nothing loads this file but XML files that it includes itself", {path}));
    }
    for (const auto& [path, links] : input.xml) {
      const auto found = known[path]->diagnostics.find(flavor.id);
      if (found != known[path]->diagnostics.end()) append(result.diagnostics, found->second);
    }
    const Hashed<Order>& order = result.orders.emplace_back(
        stage_.passes.run(Pass::Order, flavor_name(flavor.id), make_order, input));
    files.insert(order->files.begin(), order->files.end());
    repeated.insert(order->repeated.begin(), order->repeated.end());
  }
  for (const std::string& file : files) (is_xml(file) ? result.xml : result.lua).push_back(file);
  if (!repeated.empty()) {
    result.diagnostics.push_back(
        note("listed more than once: " + join({repeated.begin(), repeated.end()}, ", ")));
  }
  drop_repeats(result.diagnostics);
  return hashed(std::move(result));
}

}  // namespace wowlua
