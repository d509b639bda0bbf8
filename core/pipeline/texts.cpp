#include "pipeline/texts.h"

#include "order/order.h"
#include "packager/keyword_values.h"
#include "project/output_path.h"
#include "project/shipping.h"

namespace wowlua::pipeline {
namespace {

struct Substituted {
  Blob text;
  Diagnostics diagnostics;
};

Substituted keywords_pass(const Blob& text, const packager::Markup& markup,
                          const packager::KeywordChanges& changes) {
  Substituted result;
  result.text = hashed(packager::apply_keywords(*text, markup, changes, result.diagnostics));
  return result;
}

packager::KeywordUse keywords_of(const Stage& stage, const std::string& path, const Blob& bytes) {
  if (is_wowlua(path)) return {};
  packager::KeywordUse use = packager::find_keywords(*bytes);
  if (use.empty()) return use;
  const Hashed<Project> project = stage.project.get();
  const bool kept =
      !project->keywords.enabled || std::ranges::binary_search(project->plain_copies, path);
  return kept ? packager::KeywordUse() : use;
}

}  // namespace

PreparedText prepared_text(const Stage& stage, const std::string& path) {
  const Blob bytes = stage.inputs.source(path);
  const packager::KeywordUse use = keywords_of(stage, path, bytes);
  PreparedText result;
  if (use.empty()) {
    result.text.add(kEveryFlavor, bytes);
    return result;
  }
  const Hashed<Project> project = stage.project.get();
  packager::KeywordChanges common =
      packager::keyword_changes(stage.inputs, project->keywords, use, path, result.diagnostics);
  std::vector<std::string> phrase_files;
  phrase_files.reserve(common.phrases.size());
  for (const auto& [locale, lua] : common.phrases)
    phrase_files.push_back(
        packager::find_phrases(stage.inputs, project->keywords, locale).value_or(""));
  result.diagnostics.append_range(check_links(stage.inputs, *project, phrase_files));
  for (const std::string& name : use.values) {
    if (!project->keywords.release || !name.starts_with("build-")) continue;
    common.values[name] = packager::time_value(name.substr(name.find('-') + 1), *stage.time.get());
  }

  // What an XML file loads on any flavor is not loaded by itself, so all of them count for it.
  const packager::Markup markup =
      order::is_xml(path) ? packager::Markup::Xml : packager::Markup::Lua;
  const FlavorSet wanted = markup == packager::Markup::Xml ? kEveryFlavor : flavors_of(*project);
  PerFlavor<packager::KeywordChanges> changes;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    if ((wanted & flavor_bit(flavor)) == 0) continue;
    packager::KeywordChanges own = common;
    packager::add_flavor_changes(use, flavor, own);
    changes.add(flavor_bit(flavor), hashed(std::move(own)));
  }
  for (const auto& [flavors, each] : changes.variants) {
    Blob text = bytes;
    if (!each->empty()) {
      const auto done = stage.passes.run<keywords_pass>(Pass::Keywords, path, bytes, markup, *each);
      text = done->text;
      result.diagnostics.append_range(done->diagnostics);
    }
    result.text.add(flavors, text);
  }
  if (result.text.variants.size() == 1) result.text.variants[0].flavors = kEveryFlavor;
  return result;
}

Hash source_identity(const Stage& stage, const std::string& path) {
  const Blob bytes = stage.inputs.source(path);
  const packager::KeywordUse use = keywords_of(stage, path, bytes);
  if (use.empty()) return bytes.hash();
  Diagnostics reported_with_its_text;
  return digest(bytes, packager::keyword_changes(stage.inputs, stage.project.get()->keywords, use,
                                                 path, reported_with_its_text));
}

}  // namespace wowlua::pipeline
