// The part of Modules that tells what of a file bears on the load order.
#include "pipeline/modules.h"
#include "project/output_path.h"

namespace wowlua {
namespace {

UsageSummary lua_usage_pass(const Blob& text, const Scratch<Tree>& kept) {
  if (kept.value != nullptr) return summarize(*kept.value);
  const Scanned parsed = scan(*text);
  return parsed.tree ? summarize(*parsed.tree) : UsageSummary{};
}

UsageSummary xml_usage_pass(const Blob& text) { return summarize_xml(*text); }

}  // namespace

PerFlavor<UsageSummary> Modules::summarize_plain(const std::string& path) {
  PerFlavor<UsageSummary> result;
  if (is_xml(path)) {
    const Hashed<Forms<ScannedXml>> xml = scanner_.xml(path);
    for (const auto& [flavors, each] : xml->forms.variants) {
      result.add(flavors, stage_.passes.run<xml_usage_pass>(Pass::Facts, path, each->text));
    }
    return result;
  }
  const Hashed<Forms<Code>> lua = scanner_.lua(path);
  for (const auto& [flavors, each] : lua->forms.variants) {
    result.add(flavors,
               stage_.passes.run<lua_usage_pass>(Pass::Facts, path, each->text,
                                                 Scratch{scanner_.peek_tree(each->text).get()}));
  }
  return result;
}

Hashed<PerFlavor<Outlined>> Modules::outline(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<std::vector<Package>> packages = imports_.packages();
  const ModuleNames names(*project, *packages);
  PerFlavor<Outlined> result;
  const auto add = [&](FlavorSet flavors, Outline outline, const Hashed<UsageSummary>& usage) {
    using enum Outline::Owner;
    outline.owner = is_built_in(path) || names.package_of(path) != nullptr ? Package
                    : is_library(*project, path)                           ? LuaLibrary
                                                                           : Project;
    outline.id = is_xml(path) ? "" : names.id(path);
    result.add(flavors, hashed(Outlined{std::move(outline), usage}));
  };
  if (!is_wowlua(path)) {
    for (const auto& [flavors, usage] : summarize_plain(path).variants) add(flavors, {}, usage);
    return hashed(std::move(result));
  }
  const Hashed<ModuleScan> scanned = imports_.scan(path);
  const Hashed<std::vector<Target>> targets = imports_.targets(path);
  const Hashed<PerFlavor<Facts>> all = facts_.get(path);
  for (const auto& [flavors, facts] : all->variants) {
    Outline outline = facts->outlined.outline;
    outline.is_module = scanned->is_module;
    for (const uint32_t i : facts->kept_imports) {
      const Import::Kind kind = scanned->imports[i].kind;
      if ((*targets)[i].file.empty() || kind == Import::Kind::Types) continue;
      outline.imports.push_back({(*targets)[i].file, kind == Import::Kind::Order});
    }
    add(flavors, std::move(outline), facts->outlined.usage);
  }
  return hashed(std::move(result));
}

}  // namespace wowlua
