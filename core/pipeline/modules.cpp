#include "pipeline/modules.h"

#include <format>

#include "lower/lower.h"
#include "project/output_path.h"

namespace wowlua::pipeline {
namespace {

Modules::Facts facts_pass(const Blob& source, const ModuleContext& context,
                          const bool& exports_are_scanned, const Scratch<Scanned>& parsed) {
  Lowered lowered = lower::lower(*source, context);
  Modules::Facts facts{std::move(lowered.diagnostics), std::move(lowered.kept_imports),
                       hashed(exports_are_scanned ? Exports() : std::move(lowered.exports))};
  facts.claims = std::move(lowered.claims);
  facts.locale_keys = std::move(lowered.locale_keys);
  facts.methods = std::move(lowered.methods);
  order::Outline outline{.has_claims = !facts.claims.empty(),
                         .slices = std::move(lowered.slices),
                         .meta_reads = std::move(lowered.meta_reads)};
  order::UsageSummary usage;
  if (!has_errors(facts.diagnostics)) {
    lowered.text.shrink_to_fit();
    const Blob text = hashed(std::move(lowered.text));
    *parsed.value = scan(*text);
    parsed.value->scan.prologue = lowered.prologue;
    if (std::optional<Place>& place = parsed.value->scan.stack_use)
      lowered.prologue.discount(*place);
    // The standard library only hands a stack on, which it can do from a bundle too.
    if (context.origin == ModuleContext::Origin::Standard) parsed.value->scan.stack_use.reset();
    facts.code = hashed(ScannedLua{text, hashed(std::move(parsed.value->scan))});
    outline.side_effect_free = lowered.side_effect_free;
    if (parsed.value->tree) usage = order::summarize(*parsed.value->tree);
  }
  facts.outlined = {std::move(outline), hashed(std::move(usage))};
  return facts;
}

Exports only(const Exports& exports, const std::vector<std::string>& names) {
  Exports chosen;
  for (const std::string& name : names) {
    if (const auto found = exports.find(name); found != exports.end()) chosen.insert(*found);
  }
  return chosen;
}

// Cuts each of `groups` so that none spans two variants.
template <class T>
void split_by(std::vector<FlavorSet>& groups, const PerFlavor<T>& differing) {
  if (differing.variants.size() < 2) return;
  std::vector<FlavorSet> parts;
  for (const FlavorSet group : groups) {
    for (const Variant<T>& each : differing.variants) {
      if ((group & each.flavors) != 0) parts.push_back(group & each.flavors);
    }
  }
  groups = std::move(parts);
}

order::UsageSummary lua_usage_pass(const Blob& text, const Scratch<syntax::Tree>& kept) {
  if (kept.value != nullptr) return order::summarize(*kept.value);
  const Scanned parsed = scan(*text);
  return parsed.tree ? order::summarize(*parsed.tree) : order::UsageSummary{};
}

order::UsageSummary xml_usage_pass(const Blob& text) { return order::summarize_xml(*text); }

}  // namespace

Modules::Modules(const Stage& stage, Scanner& scanner, Imports& imports, Locales& locales,
                 Meta& meta)
    : stage_(stage),
      scanner_(scanner),
      imports_(imports),
      meta_(meta),
      locales_(locales),
      facts_(stage.graph, "lowering",
             [this](const std::string& path) { return hashed(lower_file(path, {}, {})); }),
      exports_(stage.graph, "lowering", std::bind_front(&Modules::find_exports, this)),
      scanned_exports_(
          stage.graph, "scanning",
          [this](const std::string& path) { return hashed(imports_.scan(path)->exports); }),
      exports_are_(stage.graph, "scanning",
                   [this](const std::string& path) {
                     const Hashed<ModuleScan> scanned = imports_.scan(path);
                     return hashed(!scanned->errors.empty()     ? ExportsAre::Unknown
                                   : scanned->exports_are_final ? ExportsAre::Scanned
                                                                : ExportsAre::Lowered);
                   }),
      outlines_(stage.graph, "lowering", std::bind_front(&Modules::outline, this)),
      claims_(stage.graph, "", std::bind_front(&Modules::find_claims, this)),
      renames_(stage, imports, std::bind_front(&Modules::method_use, this)) {}

// A name is resolved only if every flavor's code says so.
MethodUse Modules::method_use(const std::string& path) {
  const Hashed<PerFlavor<Facts>> all = facts_.get(path);
  MethodUse use = all->variants[0].value->methods;
  for (const auto& [flavors, facts] : all->variants) {
    const MethodUse& other = facts->methods;
    std::erase_if(use.resolved,
                  [&](const std::string& name) { return !other.resolved.contains(name); });
    use.pinned.insert_range(other.pinned);
    use.pins_all = use.pins_all || other.pins_all;
  }
  return use;
}

Hashed<PerFlavor<std::vector<Claim>>> Modules::find_claims(const std::string& path) {
  PerFlavor<std::vector<Claim>> claims;
  const Hashed<PerFlavor<Facts>> all = facts_.get(path);
  for (const auto& [flavors, facts] : all->variants) claims.add(flavors, hashed(facts->claims));
  return hashed(std::move(claims));
}

std::map<std::string, std::string> Modules::widgets(const std::vector<std::string>& names) {
  std::map<std::string, std::string> found;
  for (const std::string& name : names) {
    const Hashed<Ambient> ambient = imports_.ambient();
    std::string root = name;
    // Declarations may form a loop.
    for (size_t steps = ambient->bases.size(); steps > 0 && ambient->bases.contains(root);
         --steps) {
      root = ambient->bases.at(root);
    }
    if (ambient->widgets.contains(root)) found.emplace(name, ambient->widgets.at(root));
  }
  return found;
}

Hashed<PerFlavor<Exports>> Modules::find_exports(const std::string& path) {
  PerFlavor<Exports> exports;
  if (*exports_are_.get(path) != ExportsAre::Lowered) {
    exports.add(kEveryFlavor, scanned_exports_.get(path));
    return hashed(std::move(exports));
  }
  const Hashed<PerFlavor<Facts>> all = facts_.get(path);
  for (const auto& [flavors, facts] : all->variants) {
    // A module with an error keeps its names, so that its importers do not fail as well.
    exports.add(flavors, facts->code ? facts->exports : scanned_exports_.get(path));
  }
  return hashed(std::move(exports));
}

Modules::Imported Modules::import_from(const std::string& importer, const Import& import,
                                       const Target& target) {
  Imported imported;
  const auto give = [&](FlavorSet flavors, const Exports& exports) {
    imported.exports.add(flavors, hashed(only(exports, import.names)));
  };
  if (!is_wowlua(target.file)) {
    const Hashed<Ambient> ambient = imports_.ambient();
    const auto declared = ambient->modules.find(target.stem);
    Exports exports = declared != ambient->modules.end() ? declared->second : Exports{};
    const bool described = declared != ambient->modules.end() || !target.declaration.empty();
    if (!target.declaration.empty())
      exports.merge(Exports(*scanned_exports_.get(target.declaration)));
    give(kEveryFlavor, exports);
    imported.module.kind =
        target.file.empty()
            ? (described ? ImportedModule::Kind::Declared : ImportedModule::Kind::Missing)
            : (described ? ImportedModule::Kind::Module : ImportedModule::Kind::Script);
    return imported;
  }

  const ExportsAre known = *exports_are_.get(target.file);
  // Its own error is the one to mend, and its importers get none for its sake.
  imported.module.kind =
      known == ExportsAre::Unknown ? ImportedModule::Kind::Missing : ImportedModule::Kind::Module;
  if (known == ExportsAre::Lowered) {
    const auto cycles = imports_.cycles();
    const auto own = cycles->find(importer);
    const auto other = cycles->find(target.file);
    if (own != cycles->end() && other != cycles->end() && own->second == other->second) {
      give(kEveryFlavor, *scanned_exports_.get(target.file));
      return imported;
    }
  }
  const Hashed<PerFlavor<Exports>> exports = exports_.get(target.file);
  for (const auto& [flavors, each] : exports->variants) give(flavors, *each);
  return imported;
}

PerFlavor<Modules::Facts> Modules::lower_file(const std::string& path,
                                              const std::set<std::string>& lazy,
                                              const Renames::Map& renames) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<std::vector<Package>> packages = imports_.packages();
  const Blob source = imports_.source(path);
  const Hashed<ModuleScan> scanned = imports_.scan(path);
  const Hashed<std::vector<Target>> targets = imports_.targets(path);
  const ModuleNames names(*project, *packages);
  const Package* package = names.package_of(path);

  const PerFlavor<Value> settings = meta_.select(scanned->settings, package);
  std::vector<FlavorSet> groups{flavors_of(*project)};
  split_by(groups, settings);
  std::vector<Imported> all_imported;
  for (const Target& target : *targets) {
    Imported& imported =
        all_imported.emplace_back(import_from(path, scanned->imports[all_imported.size()], target));
    imported.module.id = names.id(target.file.empty() ? target.stem + ".wowlua" : target.file);
    imported.module.lazy = lazy.contains(target.file);
    split_by(groups, imported.exports);
  }

  using enum ModuleContext::Origin;
  PerFlavor<Facts> result;
  for (const FlavorSet group : groups) {
    ModuleContext context{names.id(path), names.path_in_package(path),
                          is_built_in(path)    ? Standard
                          : package != nullptr ? Library
                                               : Project,
                          *settings.at(first_flavor(group))};
    context.widgets = widgets(scanned->global_bases);
    context.renames = renames;
    if (!is_built_in(path)) context.instruments = *meta_.instruments();
    for (const Imported& imported : all_imported) {
      context.imports.emplace_back(imported.module).exports =
          *imported.exports.at(first_flavor(group));
    }
    Scanned parsed;
    const Hashed<Facts> facts = stage_.passes.run<facts_pass>(
        Pass::Facts, path, source, context, scanned->exports_are_final, Scratch{&parsed});
    if (parsed.tree && settings_for(*project, path) != CompileSettings{}) {
      scanner_.keep_tree(facts->code->text, parsed);
    }
    result.add(group, facts);
  }
  return result;
}

Forms<ScannedLua> Modules::code(const std::string& path, const ImportOrder& order) {
  const Renames::Map renames =
      meta_.instruments()->rename_private ? *renames_.of(path) : Renames::Map{};
  const PerFlavor<Facts> all = order.lazy.empty() && renames.empty()
                                   ? *facts_.get(path)
                                   : lower_file(path, order.lazy, renames);
  const Hashed<ModuleScan> scanned = imports_.scan(path);
  const Hashed<std::vector<Target>> targets = imports_.targets(path);
  const Hashed<Project> project = stage_.project.get();
  const bool foreign =
      is_built_in(path) || ModuleNames(*project, *imports_.packages()).package_of(path) != nullptr;
  Forms<ScannedLua> result;
  for (const auto& [flavors, facts] : all.variants) {
    Diagnostics diagnostics;
    for (uint32_t i = 0; i < targets->size(); ++i) {
      const Target& target = (*targets)[i];
      const Import& import = scanned->imports[i];
      const bool kept = std::ranges::count(facts->kept_imports, i) > 0;
      if (!kept && import.kind != Import::Kind::Types) continue;
      if (target.problem &&
          !(target.file.empty() && imports_.ambient()->modules.contains(target.stem))) {
        diagnostics.emplace_back(*target.problem).place = import.place;
      } else if (kept && order.absent.contains(target.file)) {
        diagnostics.push_back(
            diagnose(E1015,
                     std::format("`{}` is not part of this build on every flavor that imports it",
                                 target.file),
                     import.place,
                     "see build.exclude and build.flavor-files, or put the import under an @if"));
      }
    }
    diagnostics.append_range(facts->diagnostics);
    if (!foreign) diagnostics.append_range(locales_.check_keys(facts->locale_keys));
    // A library's warnings are not the author's to mend.
    if (foreign)
      std::erase_if(diagnostics,
                    [](const Diagnostic& each) { return each.severity != Severity::Error; });
    result.report(flavors, diagnostics);
    if (facts->code && !is_declaration(path)) result.forms.add(flavors, facts->code);
  }
  return result;
}

PerFlavor<order::UsageSummary> Modules::summarize_plain(const std::string& path) {
  PerFlavor<order::UsageSummary> result;
  if (order::is_xml(path)) {
    const Hashed<Forms<ScannedXml>> xml = scanner_.xml(path);
    for (const auto& [flavors, each] : xml->forms.variants) {
      result.add(flavors, stage_.passes.run<xml_usage_pass>(Pass::Facts, path, each->text));
    }
    return result;
  }
  const Hashed<Forms<ScannedLua>> lua = scanner_.lua(path);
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
  const auto add = [&](FlavorSet flavors, order::Outline outline,
                       const Hashed<order::UsageSummary>& usage) {
    using enum order::Outline::Owner;
    outline.owner = is_built_in(path) || names.package_of(path) != nullptr ? Package
                    : is_library(*project, path)                           ? LuaLibrary
                                                                           : Project;
    outline.id = order::is_xml(path) ? "" : names.id(path);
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
    order::Outline outline = facts->outlined.outline;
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

}  // namespace wowlua::pipeline
