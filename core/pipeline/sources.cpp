#include "pipeline/sources.h"

#include <algorithm>
#include <format>
#include <set>
#include <span>
#include <unordered_set>

#include "link/resolve.h"
#include "packager/keywords.h"
#include "project/output_path.h"
#include "toc/conditions.h"

namespace wowlua::pipeline {

using namespace link;

namespace {

void report_missing(const Resolved& resolved, const Place& place, Diagnostics& diagnostics) {
  for (const std::string& path : resolved.missing) {
    diagnostics.push_back(diagnose(E5002, std::format("cannot find `{}`", path), place,
                                   "add the file, or remove the line that loads it"));
  }
}

bool lies_in(const std::vector<std::pair<size_t, size_t>>& spans, size_t position) {
  const auto span =
      std::ranges::upper_bound(spans, position, {}, &std::pair<size_t, size_t>::second);
  return span != spans.end() && span->first <= position;
}

void add_files(std::span<const order::Reference> references, FlavorId flavor, Reach& reach) {
  for (const order::Reference& reference : references) {
    for (const std::string& file : reference.files) {
      reach.files[file] |= flavor_bit(flavor);
      reach.needs_sorting = reach.needs_sorting || is_wowlua(file);
    }
  }
}

}  // namespace

void drop_repeats(Diagnostics& diagnostics) {
  std::unordered_set<Hash> seen;
  std::erase_if(diagnostics,
                [&](const Diagnostic& each) { return !seen.insert(digest(each)).second; });
}

Sources::Sources(const Stage& stage, Scanner& scanner)
    : stage_(stage),
      scanner_(scanner),
      followed_(stage.graph, "reading XML", std::bind_front(&Sources::resolve, this)),
      reach_(stage.graph, std::bind_front(&Sources::find_reach, this)) {}

Blob Sources::xml_text(const std::string& path, const std::string& shipped_at, FlavorSet flavors,
                       const Whereabouts& whereabouts) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<ScannedXml> scanned = scanner_.xml(path)->forms.at(first_flavor(flavors));
  const Hashed<FollowedXml> all = followed_.get(path);
  const Resolver resolver(*project, stage_.inputs);
  std::map<uint32_t, std::string> new_texts;
  for (const auto& [flavor, followed] : all->flavors) {
    if ((flavors & flavor_bit(flavor)) == 0) continue;
    for (const uint32_t index : followed.dropped) new_texts[index] = "";
    for (size_t i = 0; i < followed.written.size(); ++i) {
      const auto& [index, written] = followed.written[i];
      const std::string target = whereabouts(followed.xml.references[i], flavor);
      if (const auto spelling = resolver.respell(written, target, shipped_at)) {
        const toc::LoadEntry whole = toc::split_conditions(scanned->file.references[index].text);
        new_texts[index] = toc::entry_text({*spelling, whole.conditions});
      }
    }
  }
  if (new_texts.empty()) return scanned->text;
  std::vector<syntax::XmlEdit> edits;
  edits.reserve(new_texts.size());
  for (auto& [index, text] : new_texts) edits.push_back({index, std::move(text)});
  return hashed(syntax::edit_xml(*scanned->text, scanned->file, edits));
}

Hashed<Sources::FollowedXml> Sources::resolve(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Forms<ScannedXml>> scanned = scanner_.xml(path);
  Resolver resolver(*project, stage_.inputs);
  FollowedXml result;
  for (const FlavorPlan& flavor : project->flavors) result.flavors[flavor.id];
  std::set<std::string> mentions;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    const Hashed<ScannedXml> xml = scanned->forms.at(flavor);
    if (!xml) continue;
    const auto debug = packager::debug_blocks(*xml->text);
    Followed followed{{.only_loads = xml->file.only_loads}};
    for (uint32_t index = 0; index < xml->file.references.size(); ++index) {
      const std::optional<toc::LoadEntry> entry =
          toc::read_reference(xml->file.references[index].text, flavor);
      if (!entry) continue;
      Resolved resolved = resolver.resolve(*entry, flavor, path);
      const order::Reference& reference = resolved.reference;
      mentions.insert_range(reference.files);
      if (!result.flavors.contains(flavor)) continue;
      Place place = xml->file.references[index].place;
      place.file = path;
      if (reference.files.size() == 1 &&
          std::ranges::binary_search(project->left_out, reference.path)) {
        if (!project->keywords.nolib || !is_library(*project, reference.path)) {
          followed.diagnostics.push_back(diagnose(
              W5004, std::format("this build leaves out `{}`, so it is not loaded", reference.path),
              place));
        }
        followed.dropped.push_back(index);
        continue;
      }
      if (reference.files.empty() && !resolved.missing.empty() &&
          lies_in(debug, xml->file.references[index].element.begin)) {
        followed.diagnostics.push_back(packager::absent_debug_file(resolved.missing[0], place));
        followed.dropped.push_back(index);
        continue;
      }
      report_missing(resolved, place, followed.diagnostics);
      if (resolved.other_case && !is_library(*project, path)) {
        followed.diagnostics.push_back(diagnose(
            W4310,
            std::format("the file is spelled `{}`, in another letter case", reference.files[0]),
            place));
      }
      followed.written.emplace_back(index, entry->path);
      followed.xml.references.push_back(std::move(resolved.reference));
    }
    if (result.flavors.contains(flavor)) result.flavors[flavor] = std::move(followed);
  }
  mentions.erase(path);
  result.mentions = {mentions.begin(), mentions.end()};
  return hashed(std::move(result));
}

// A level of includes at a time, each in parallel.
void Sources::follow_xml(order::OrderInput& input, FlavorId flavor, FollowedFiles& known) {
  std::vector<std::string> level;
  const auto add = [&](const std::vector<order::Reference>& references) {
    for (const order::Reference& reference : references) {
      for (const std::string& file : reference.files) {
        if (order::is_xml(file) && input.xml.try_emplace(file).second) level.push_back(file);
      }
    }
  };
  add(input.entries);
  add(input.unlisted);
  while (!level.empty()) {
    const std::vector<std::string> files = std::exchange(level, {});
    std::vector<std::string> unknown;
    std::ranges::copy_if(files, std::back_inserter(unknown),
                         [&](const std::string& file) { return !known.contains(file); });
    const std::vector<Hashed<FollowedXml>> found = followed_.get(unknown);
    for (size_t i = 0; i < unknown.size(); ++i) known[unknown[i]] = found[i];
    for (const std::string& file : files) {
      add((input.xml[file] = known[file]->flavors.at(flavor).xml).references);
    }
  }
}

Hashed<Reach> Sources::find_reach() {
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Hashed<Project> project = stage_.project.get();
  Resolver resolver(*project, stage_.inputs);
  Reach reach;
  FollowedFiles known;
  for (const FlavorPlan& flavor : project->flavors) {
    const std::vector<Place>& places = loaded->entry_places[reach.flavors.size()];
    order::OrderInput& input = reach.flavors.emplace_back().input;
    input.flatten = project->profile.bundle;
    const auto add = [&](std::vector<order::Reference>& references, const toc::LoadEntry& entry,
                         const Place& place) {
      Resolved resolved = resolver.resolve(entry, flavor.id, "");
      report_missing(resolved, place, reach.diagnostics);
      references.push_back(std::move(resolved.reference));
    };
    for (size_t i = 0; i < flavor.entries.size(); ++i)
      add(input.entries, flavor.entries[i], places[i]);
    for (const std::string& file : project->shared_files) add(input.unlisted, {file}, {});
    for (const std::string& file : project->fallback_files) {
      add(input.unlisted, {file}, {project->fallback_toc});
    }
    follow_xml(input, flavor.id, known);
  }

  // A file that was only found on disk belongs to the XML that names it, on whichever flavor.
  std::set<std::string_view> mentioned;
  for (const auto& [path, all] : known) {
    mentioned.insert_range(all->mentions);
  }
  for (size_t index = 0; index < reach.flavors.size(); ++index) {
    const FlavorPlan& flavor = project->flavors[index];
    auto& [input, positions] = reach.flavors[index];
    add_files(input.unlisted, flavor.id, reach);
    std::vector<order::Reference> entries = std::exchange(input.entries, {});
    for (size_t i = 0; i < entries.size(); ++i) {
      const toc::LoadEntry& entry = flavor.entries[i];
      if (entry.discovered && mentioned.contains(entries[i].path)) continue;
      add_files(std::span(entries).subspan(i, 1), flavor.id, reach);
      if (is_declaration(entries[i].path)) continue;
      input.entries.push_back(std::move(entries[i]));
      positions.push_back(entry.dependency ? order::Position::Dependency
                          : entry.unlisted ? order::Position::Free
                                           : order::Position::Listed);
      reach.needs_sorting = reach.needs_sorting || positions.back() == order::Position::Free;
    }
    if (input.entries.size() < entries.size()) {
      const std::map<std::string, order::XmlReferences> candidates = std::exchange(input.xml, {});
      follow_xml(input, flavor.id, known);
      for (const std::string& path : order::unreached_cycles(candidates, input.xml)) {
        reach.diagnostics.push_back(diagnose(
            E5002, "nothing loads this file but XML files that it includes itself", {path}));
      }
    }
    for (const auto& [path, xml] : input.xml) {
      add_files(xml.references, flavor.id, reach);
      reach.diagnostics.append_range(known[path]->flavors.at(flavor.id).diagnostics);
    }
  }
  for (const std::string& file : project->bindings) reach.files.try_emplace(file, kEveryFlavor);
  drop_repeats(reach.diagnostics);
  return hashed(std::move(reach));
}

}  // namespace wowlua::pipeline
