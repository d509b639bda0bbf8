#include "pipeline/texts.h"

#include "order/order.h"
#include "packager/keyword_values.h"
#include "project/output_path.h"
#include "project/shipping.h"

namespace wowlua {
namespace {

struct Substituted {
  Blob text;
  Diagnostics diagnostics;
};

Substituted keywords_pass(const Blob& text, const Markup& markup, const KeywordChanges& changes) {
  Substituted result;
  result.text = hashed(apply_keywords(*text, markup, changes, result.diagnostics));
  return result;
}

KeywordUse keywords_of(const Stage& stage, const std::string& path, const Blob& bytes) {
  if (is_wowlua(path)) return {};
  KeywordUse use = find_keywords(*bytes);
  if (use.empty()) return use;
  const Hashed<Project> project = stage.project.get();
  const bool kept =
      !project->keywords.enabled || std::ranges::binary_search(project->plain_copies, path);
  return kept ? KeywordUse() : use;
}

}  // namespace

PreparedText prepared_text(const Stage& stage, const std::string& path) {
  const Blob bytes = stage.inputs.source(path);
  const KeywordUse use = keywords_of(stage, path, bytes);
  PreparedText result;
  if (use.empty()) {
    result.text.add(kEveryFlavor, bytes);
    return result;
  }
  const Hashed<Project> project = stage.project.get();
  KeywordChanges common =
      keyword_changes(stage.inputs, project->keywords, use, path, result.diagnostics);
  std::vector<std::string> phrase_files;
  for (const auto& [locale, lua] : common.phrases)
    phrase_files.push_back(find_phrases(stage.inputs, project->keywords, locale).value_or(""));
  append(result.diagnostics, check_links(stage.inputs, *project, phrase_files));
  for (const std::string& name : use.values) {
    if (!project->keywords.release || !name.starts_with("build-")) continue;
    common.values[name] = time_value(name.substr(name.find('-') + 1), *stage.time.get());
  }

  // What an XML file loads on any flavor is not loaded by itself, so all of them count for it.
  const Markup markup = is_xml(path) ? Markup::Xml : Markup::Lua;
  const FlavorSet wanted = markup == Markup::Xml ? kEveryFlavor : flavors_of(*project);
  PerFlavor<KeywordChanges> changes;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    if ((wanted & flavor_bit(flavor)) == 0) continue;
    KeywordChanges own = common;
    add_flavor_changes(use, flavor, own);
    changes.add(flavor_bit(flavor), hashed(std::move(own)));
  }
  for (const auto& [flavors, each] : changes.variants) {
    Blob text = bytes;
    if (!each->empty()) {
      const auto done = stage.passes.run<keywords_pass>(Pass::Keywords, path, bytes, markup, *each);
      text = done->text;
      append(result.diagnostics, done->diagnostics);
    }
    result.text.add(flavors, text);
  }
  if (result.text.variants.size() == 1) result.text.variants[0].flavors = kEveryFlavor;
  return result;
}

Hash source_identity(const Stage& stage, const std::string& path) {
  const Blob bytes = stage.inputs.source(path);
  const KeywordUse use = keywords_of(stage, path, bytes);
  if (use.empty()) return bytes.hash();
  Diagnostics reported_with_its_text;
  return digest(bytes, keyword_changes(stage.inputs, stage.project.get()->keywords, use, path,
                                       reported_with_its_text));
}

}  // namespace wowlua
