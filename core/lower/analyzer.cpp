#include "lower/analyzer.h"

#include <algorithm>
#include <format>

#include "lower/constants.h"

namespace wowlua::lowering {
namespace {

// Generated code adds a few.
constexpr size_t kManyLocals = 140;

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Analyzer::Analyzer(Analysis& analysis)
    : out_(analysis),
      tools_(analysis.context != nullptr ? analysis.context->instruments : Instruments{}),
      tree_(analysis.tree),
      facts_(analysis.facts),
      bindings_(analysis.bindings),
      declarations_(analysis.syntax.declarations),
      closures_(1),
      is_marked_(tree_.names.size()) {
  facts_.resize(tree_.size());
  bindings_.resize(tree_.symbols.size());
  out_.plans.resize(declarations_.size());
  out_.is_local.resize(tree_.names.size());
  out_.meanings.resize(2);
  out_.meanings[kUndecided].is = Is::Undecided;
}

void Analyzer::run() {
  hoist();
  statements(tree_.root);
  out_.lowered.side_effect_free = out_.syntax.is_module;
  for (const NodeId id : tree_.children(tree_.root)) {
    out_.lowered.side_effect_free &= facts_[id].has(kInert | kDropped);
  }
  depth_ = 1;
  for (const Postponed& job : postponed_) {
    restore_scope(job.newest);
    frame_ = job.frame;
    function_body(job.node);
  }
  for (const Declaration& declared : declarations_) {
    const Treatment& planned = plan(declared);
    if (declared.form == Form::Enum && planned.symbol != 0 &&
        tree_.symbols[planned.symbol].reads > 0) {
      debug();
    }
  }
  for (const NodeId id : flavor_uses_) {
    tree_[id].kind == Kind::Index ? check_flavor_keys(id) : resolve_flavor_text(id);
  }
  check_unknown_imports();
  relieve_closures();
  drop_stripped_imports();
  sort_distinct(out_.scan.settings);
  sort_distinct(out_.scan.global_bases);
  sort_distinct(out_.lowered.meta_reads);
  for (Import& each : out_.scan.imports) sort_distinct(each.names);
  std::ranges::stable_sort(out_.lowered.diagnostics, {}, [](const Diagnostic& each) {
    return std::pair(each.place.line, each.place.column);
  });
}

Place Analyzer::place(NodeId id) const {
  const Kind kind = tree_[id].kind;
  const bool is_name = kind == Kind::Field || kind == Kind::Method;
  return place({is_name ? tree_[id].at : out_.start_of(id), out_.end_of(id)});
}

Place Analyzer::place(const Declaration& declared) const {
  if (declared.name == kNoName) return place({declared.at, declared.end});
  return tree_.place(declared.name_at, static_cast<uint32_t>(tree_.names[declared.name].size()));
}

void Analyzer::report(const char* code, std::string message, Place place, std::string help) {
  if (scanning()) return;
  out_.lowered.diagnostics.push_back((code[0] == 'W' ? warning : error)(
      code, std::move(message), std::move(place), std::move(help)));
}

MeaningId Analyzer::add(Meaning meaning) {
  out_.meanings.push_back(std::move(meaning));
  return static_cast<MeaningId>(out_.meanings.size() - 1);
}

MeaningId Analyzer::meaning_of(const Export& item) {
  if (item.kind == Export::Kind::Constant) return add({Is::Constant, item.value, {}, &item});
  const bool is_special =
      item.kind >= Export::Kind::Enum || item.deprecated || item.debug_only || item.is_flavor;
  return is_special ? add({.is = Is::Item, .item = &item}) : 0;
}

SymbolId Analyzer::new_symbol(NameId name) {
  bindings_.emplace_back();
  return tree_.add_symbol(name, frame_.function);
}

void Analyzer::declare(SymbolId symbol) {
  const NameId name = tree_.symbols[symbol].name;
  tree_.symbols[symbol].function = frame_.function;
  bindings_[symbol].below = newest();
  bindings_[symbol].depth = static_cast<uint32_t>(scope_.active().size());
  out_.is_local[name] = true;
  scope_.declare(symbol, name);
  out_.near_limits |= scope_.active().size() - frame_.first_local > kManyLocals;
}

void Analyzer::declare_names(NodeId owner) {
  for (NodeId id = tree_[owner].first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
    if (frame_.owner != nullptr && tree_.name_of(tree_[id]) == dialect::word("super")) {
      report("E3040", "inside a class, `super` cannot name a variable", place(id));
    }
    if (tree_.name_of(tree_[id]) == kSelf && id != tree_[owner].first && frame_.member != nullptr &&
        frame_.member->node == owner && tree_[tree_[owner].first].has(kImplicit)) {
      report("E3040", "this parameter hides the `self` that the member has already", place(id),
             "remove it, or give it another name");
    }
    declare(tree_[id].value);
  }
}

void Analyzer::restore_scope(SymbolId newest) {
  std::vector<SymbolId> missing;
  const std::vector<Scope::Entry>& active = scope_.active();
  for (; newest != 0; newest = bindings_[newest].below) {
    const uint32_t depth = bindings_[newest].depth;
    if (depth < active.size() && active[depth].symbol == newest) break;
    missing.push_back(newest);
  }
  scope_.shrink(newest == 0 ? 0 : bindings_[newest].depth + 1);
  std::ranges::reverse(missing);
  for (const SymbolId symbol : missing) scope_.declare(symbol, tree_.symbols[symbol].name);
}

void Analyzer::name(NodeId id) {
  Node& node = tree_[id];
  if (node.value == dialect::word("super") && frame_.owner != nullptr) return super_name(id);
  const SymbolId symbol = scope_.resolve(node.value);
  if (symbol == 0) {
    if (is_marked_[node.value]) find_marked(id);
    return;
  }
  node.kind = Kind::Variable;
  node.value = symbol;
  tree_.symbols[symbol].first_use = std::min(tree_.symbols[symbol].first_use, node.at);
  const Binding& binding = bindings_[symbol];
  facts_[id].set(kInert);
  if (binding.role != Role::Local || binding.unready || binding.hidden || frame_.before_super) {
    check_binding(id, binding);
  }
  if (binding.role == Role::Import) facts_[id].set(kRewritten);
  if (binding.meaning == 0) return;
  facts_[id].meaning = binding.meaning;
  if (is(id) == Is::Constant) facts_[id].set(kRewritten | kBuildTime);
  if (is(id) == Is::Setting) resolve_setting(id, out_.meaning(id).path);
  note_deprecation(id);
}

void Analyzer::check_binding(NodeId id, const Binding& binding) {
  const SymbolId symbol = tree_[id].value;
  const bool undefined = binding.role == Role::Hoisted && binding.defined_at == UINT32_MAX;
  read_constant_ |= binding.role == Role::Import && binding.import != UINT32_MAX;
  if (binding.role == Role::Deleted || (undefined && binding.was_deleted)) {
    report("E1020", std::format("`{}` is deleted by its `@if` in this build", name_of(id)),
           place(id), "put this use under the same condition");
  } else if (undefined) {
    report("E1037", std::format("`{}` is used before its declaration has run", name_of(id)),
           place(id), "move the declaration up");
  } else if (binding.unready && tree_.symbols[symbol].function == frame_.function) {
    report("E1004", std::format("a default cannot read `{}`, which has no value yet", name_of(id)),
           place(id));
  } else if (binding.hidden) {
    report("E0107", std::format("`continue` could skip the declaration of `{}`", name_of(id)),
           place(id), "declare it before the loop");
  } else if (frame_.before_super && symbol == frame_.self) {
    report("E3001", "`self` is used before `super(…)` has run", place(id));
  }
}

void Analyzer::use(SymbolId symbol) {
  ++tree_.symbols[symbol].reads;
  if (tree_.symbols[symbol].function != frame_.function) capture(symbol);
}

// As Parser::capture.
void Analyzer::capture(SymbolId symbol) {
  Binding& binding = bindings_[symbol];
  const FunctionId known = std::max(binding.captor, tree_.symbols[symbol].function);
  for (FunctionId id = frame_.function; id > known; id = closures_[id].parent) {
    ++closures_[id].upvalues;
    if (binding.role == Role::Import) closures_[id].imports.push_back(symbol);
  }
  binding.captor = std::max(known, frame_.function);
}

// Empty for anything but a short chain of names.
std::string Analyzer::path_key(NodeId id) const {
  constexpr size_t kLongest = 100;
  std::string key;
  for (; tree_[id].kind == Kind::Field && key.size() < kLongest; id = tree_[id].first) {
    key += std::format("{}.", tree_[id].value);
  }
  const Node& root = tree_[id];
  if (root.kind != Kind::Global && root.kind != Kind::Variable) return {};
  return key + std::format("{}{}", root.kind == Kind::Global ? 'g' : 'l', root.value);
}

void Analyzer::mark_path(NodeId path, const Treatment* marked) {
  const std::string key = path_key(path);
  if (key.empty()) return;
  const auto [entry, added] = marked_.try_emplace(key, marked);
  if (marked == nullptr || !marked->deleted) entry->second = marked;
  if (marked != nullptr) is_marked_[tree_[path].value] = true;
}

void Analyzer::find_marked(NodeId id) {
  const auto found = marked_.find(path_key(id));
  if (found == marked_.end() || found->second == nullptr) return;
  if (found->second->deleted) {
    return report("E1020", std::format("`{}` is deleted by its `@if` in this build", name_of(id)),
                  place(id), "put this use under the same condition");
  }
  facts_[id].meaning = meaning_of(found->second->item);
  note_deprecation(id);
}

const Value* Analyzer::setting(const ValuePath& path) {
  if (scanning()) {
    out_.scan.settings.push_back(path);
    return nullptr;
  }
  const Value* value = &out_.context->settings;
  for (auto key = path.begin(); value != nullptr && key != path.end(); ++key)
    value = value->find(*key);
  return value;
}

bool Analyzer::flag(const char* key) {
  const Value* value = setting({"profile", key});
  return value != nullptr && is_truthy(*value);
}

}  // namespace wowlua::lowering
