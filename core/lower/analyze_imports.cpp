// Imports, and declarations of what is defined elsewhere.

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "lower/analyzer.h"
#include "lower/constants.h"
#include "support/suggest.h"

namespace wowlua::lowering {
namespace {

constexpr std::string_view kMeta = "wowlua:meta";
// Generated code adds a few.
constexpr uint32_t kManyUpvalues = 52;

}  // namespace

const ImportedModule* Analyzer::imported(uint32_t position) const {
  if (scanning() || position >= out_.context->imports.size()) return nullptr;
  const ImportedModule& module = out_.context->imports[position];
  return module.kind != ImportedModule::Kind::Missing ? &module : nullptr;
}

void Analyzer::import(const Declaration& declared) {
  const std::string& specifier = constant(declared.node)->text;
  Treatment& planned = plan(declared);
  if (specifier != kMeta) {
    planned.import = static_cast<uint32_t>(out_.scan.imports.size());
    const auto kind = declared.has(dialect::kOrderOnly)   ? Import::Kind::Order
                      : declared.has(dialect::kTypesOnly) ? Import::Kind::Types
                                                          : Import::Kind::Values;
    out_.scan.imports.push_back({specifier, kind, {}, place(declared.node)});
  }
  if (!survives(declared)) return delete_names(declared);
  core_decorators(declared);
  user_decorators(declared);
  if (specifier == kMeta) {
    if (!declared.decorators.empty()) import_meta(declared);
    return;
  }
  out_.lowered.kept_imports.push_back(planned.import);
  for (const dialect::Entry& entry : declared.entries) import_name(declared, entry);
}

void Analyzer::import_meta(const Declaration& declared) {
  if (constant(declared.node)->text != kMeta || declared.has(dialect::kTypesOnly)) return;
  const std::vector<std::string> exports = {"addon",  "asset",    "build",
                                            "config", "features", "flavor"};
  for (const dialect::Entry& entry : declared.entries) {
    ValuePath path;
    if (!declared.has(dialect::kWholeModule)) path.emplace_back(tree_.names[entry.name]);
    // The standard library also reads the profile's keys.
    const bool trusted = !scanning() && out_.context->origin >= ModuleContext::Origin::Standard;
    if (!path.empty() && !trusted && !std::ranges::binary_search(exports, path[0])) {
      report("E1012", std::format("`{}` exports no `{}`", kMeta, path[0]),
             tree_.place(entry.at, static_cast<uint32_t>(path[0].size())),
             suggest(path[0], exports));
    }
    const SymbolId symbol = tree_[entry.node].value;
    bindings_[symbol].role = Role::Import;
    bindings_[symbol].import = UINT32_MAX;
    bindings_[symbol].meaning = add({.is = Is::Setting, .path = std::move(path)});
    declare(symbol);
  }
}

void Analyzer::import_name(const Declaration& declared, const dialect::Entry& entry) {
  const uint32_t position = plan(declared).import;
  const ImportedModule* module = imported(position);
  const SymbolId symbol = tree_[entry.node].value;
  const NameId local = tree_.symbols[symbol].name;
  const bool whole = declared.has(dialect::kWholeModule);
  const std::string name(tree_.names[entry.name]);
  const Export* item = nullptr;
  if (!whole) out_.scan.imports[position].names.push_back(name);
  if (module != nullptr && module->exports.contains(name) && !whole) {
    item = &module->exports.at(name);
  } else if (module != nullptr && declared.has(dialect::kTypesOnly) &&
             module->id.starts_with("wowlua:")) {
    // As with any type that we do not know, its name does no harm.
  } else if (module != nullptr && !whole && module->id.starts_with("wowlua:") && name[0] >= 'A' &&
             name[0] <= 'Z') {
    unknown_imports_.emplace_back(
        symbol, error("E1012", std::format("`{}` exports no `{}`", module->id, name),
                      tree_.place(entry.at, static_cast<uint32_t>(name.size()))));
  } else if (module != nullptr && (!whole || module->kind == ImportedModule::Kind::Script)) {
    const bool script = module->kind == ImportedModule::Kind::Script;
    report("E1012",
           std::format("`{}` exports {}", out_.scan.imports[position].specifier,
                       whole ? "nothing" : std::format("no `{}`", name)),
           tree_.place(entry.at, static_cast<uint32_t>(name.size())),
           script ? "load it first with `import _`, or describe it with `declare module`" : "");
  }
  if (declared.has(dialect::kTypesOnly) || (item != nullptr && item->kind == Export::Kind::Type)) {
    type_names_.insert(local);
    return;
  }
  const SymbolId hidden = scope_.resolve(local);
  Binding& binding = bindings_[symbol];
  binding.role = Role::Import;
  binding.import = position;
  if (whole) {
    binding.meaning = add({Is::Module});
    if (out_.meanings[bindings_[hidden].meaning].is == Is::Module) binding.twin = hidden;
  } else {
    binding.original = entry.name;
    binding.lazy = module != nullptr && module->lazy;
    binding.meaning =
        library_meaning(position, name, {entry.at, entry.at + static_cast<uint32_t>(name.size())});
    if (binding.meaning == 0)
      binding.meaning = scanning() ? kUndecided : item != nullptr ? meaning_of(*item) : 0;
  }
  declare(symbol);
}

// What the standard library lacks does no harm if the file uses it, but only as a type.
void Analyzer::check_unknown_imports() {
  if (unknown_imports_.empty()) return;
  std::map<std::string_view, int> mentions;
  for_each_word(tree_.source, [&](std::string_view word) { ++mentions[word]; });
  for (auto& [symbol, fault] : unknown_imports_) {
    const Symbol& local = tree_.symbols[symbol];
    if (local.first_use != UINT32_MAX || mentions[tree_.names[local.name]] < 2)
      out_.lowered.diagnostics.push_back(std::move(fault));
  }
}

// Imports that would take a function past Lua's limits are read at each use, through one table.
void Analyzer::relieve_closures() {
  const auto gather_import = [&](SymbolId symbol) {
    Binding& binding = bindings_[symbol];
    if (binding.import == UINT32_MAX) return;
    binding.lazy = out_.gathers_imports = out_.near_limits = true;
  };
  std::vector<SymbolId> all;
  for (SymbolId symbol = 1; symbol < bindings_.size(); ++symbol) {
    if (bindings_[symbol].role == Role::Import && tree_.symbols[symbol].reads > 0)
      all.push_back(symbol);
  }
  // Fields' initializers and decorators go into functions that the walk has not counted.
  const auto is_wrapped = [](const Declaration& declared) {
    return declared.form == Form::Field || !declared.decorators.empty();
  };
  if (out_.near_limits ||
      (all.size() > kManyUpvalues && std::ranges::any_of(declarations_, is_wrapped))) {
    std::ranges::for_each(all, gather_import);
  }
  for (const Closure& closure : closures_) {
    if (closure.upvalues <= kManyUpvalues) continue;
    out_.near_limits = true;
    std::ranges::for_each(closure.imports, gather_import);
  }
}

void Analyzer::collect_deferred(NodeId function, const std::string& name) {
  uint32_t position = 0;
  for (const NodeId id : tree_.children(function)) {
    if (!tree_[id].has(kImplicit)) ++position;
    if (tree_[id].has(kDeferred)) out_.scan.deferred.emplace_back(name, position);
  }
}

// `prefix` is the path of its namespace, and `module` what it is an export of.
void Analyzer::ambient(const Declaration& declared, const std::string& prefix, Exports* module) {
  if (!survives(declared)) return;
  core_decorators(declared);
  user_decorators(declared);
  Treatment& planned = plan(declared);
  const std::string name(declared.name != kNoName ? tree_.names[declared.name] : "");
  const bool is_global = module == nullptr && prefix.empty();
  Exports* inner_module = nullptr;
  switch (declared.form) {
    case Form::Module:
      inner_module = &out_.scan.declared_modules[constant(declared.node)->text];
      break;
    case Form::Method: collect_deferred(declared.node, name); break;
    case Form::AmbientFunction: {
      const bool is_method = tree_[declared.path].kind == Kind::Method;
      std::string path;
      walk_up(tree_, declared.path,
              [&](NodeId id) { path.append(path.empty() ? "" : ".").append(name_of(id)); });
      collect_deferred(declared.node, is_method ? name : prefix + path);
      planned.item.kind = Export::Kind::Function;
      if (is_global && !is_method) mark_path(declared.path, &planned);
      break;
    }
    case Form::AmbientValue:
      if (is_global && planned.item.deprecated) {
        marked_[std::format("g{}", declared.name)] = &planned;
        is_marked_[declared.name] = true;
      }
      break;
    case Form::AmbientClass:
      if (planned.widget.empty() && declared.node != 0) planned.widget = native_type(declared.node);
      if (!planned.widget.empty()) out_.scan.declared_widgets[name] = planned.widget;
      if (planned.widget.empty() && tree_[declared.node].kind == Kind::Global)
        out_.scan.declared_bases[name] = name_of(declared.node);
      planned.item.kind = Export::Kind::Class;
      planned.item.shape.complete = false;
      break;
    case Form::Enum: enum_members(declared); break;
    case Form::Interface:
    case Form::Alias: planned.item.kind = Export::Kind::Type; break;
    default: break;
  }
  if (module != nullptr) (*module)[name] = planned.item;
  const std::string inner_prefix = declared.form == Form::Namespace ? prefix + name + "." : "";
  for (const auto inner : declared.members)
    ambient(declarations_[inner], inner_prefix, inner_module);
}

}  // namespace wowlua::lowering
