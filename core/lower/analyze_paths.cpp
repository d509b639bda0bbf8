// Links that are followed at build time: into settings, modules and enums.

#include <cmath>
#include <format>

#include "lower/analyzer.h"
#include "lower/constants.h"
#include "support/suggest.h"

namespace wowlua::lowering {

// No further link folds, so the program needs this as a value.
void Analyzer::settle(NodeId id) {
  if (facts_[id].meaning != 0) {
    const Meaning& meaning = out_.meaning(id);
    if (meaning.is == Is::Constant) return;
    if (meaning.is == Is::Asset) {
      return report("E1038", "`asset` can only be called, with a constant path", place(id));
    }
    if (meaning.is == Is::Setting) {
      std::vector<ValuePath> paths = {meaning.path};
      if (meaning.path.empty())
        paths = {{"addon"}, {"build"}, {"config"}, {"features"}, {"flavor"}};
      for (const ValuePath& path : paths) {
        setting(path);
        out_.lowered.meta_reads.push_back(path);
      }
      if (scanning()) facts_[id].meaning = kUndecided;
      return;
    }
    if (meaning.is == Is::Library) check_library_value(id);
    if (meaning.item != nullptr && meaning.item->debug_only) {
      report("E3032", "a `@debugOnly` function can only be called, as a statement", place(id));
    }
    while (tree_[id].kind == Kind::Field || tree_[id].kind == Kind::Index) id = tree_[id].first;
  }
  if (tree_[id].kind == Kind::Variable) use(tree_[id].value);
}

bool Analyzer::fold_link(NodeId id) {
  const Node& node = tree_[id];
  const NodeId left = node.first;
  const Meaning& object = out_.meaning(left);
  if (node.kind == Kind::Call && object.is == Is::Asset) {
    asset(id);
    return true;
  }
  if (node.kind == Kind::Call || node.kind == Kind::Method || node.has(kTarget)) return false;
  const bool is_enum =
      object.is == Is::Item && object.item != nullptr && object.item->kind == Export::Kind::Enum;
  if (object.is == Is::Constant || (object.is == Is::Item && !is_enum)) return false;
  const NodeId index = tree_[left].next;
  const Value name = node.kind == Kind::Field ? Value::of(std::string(name_of(id))) : Value{};
  const Value* key = node.kind == Kind::Field ? &name : constant(index);
  if (object.is == Is::Undecided || (key == nullptr && is(index) == Is::Undecided)) {
    settle(left);
    facts_[id].meaning = kUndecided;
    return true;
  }
  if (key == nullptr) return false;
  if (object.is == Is::Setting) {
    setting_link(id, *key);
  } else if (is_enum && key->type == Value::Type::String) {
    enum_link(id, *key);
  } else if (object.is == Is::Module && node.kind == Kind::Field) {
    module_link(id, key->text);
  } else if (object.is == Is::Library && key->type == Value::Type::String) {
    library_link(id, key->text);
  }
  return facts_[id].meaning != 0;
}

void Analyzer::resolve_setting(NodeId id, ValuePath path) {
  facts_[id].set(kRewritten | kBuildTime | kInert);
  if (path == ValuePath{"flavor"}) facts_[id].set(kFlavor);
  if (path == ValuePath{"asset"}) {
    facts_[id].meaning = add({Is::Asset});
    return;
  }
  if (!scanning()) {
    const Value* value = setting(path);
    const bool at_run_time = path.size() < 2 || path == ValuePath{"addon", "interface"};
    if (value == nullptr && !at_run_time) return make_constant(id, {});
    if (value != nullptr && value->type != Value::Type::Table && !path.empty()) {
      return make_constant(id, *value);
    }
  }
  facts_[id].meaning = add({.is = Is::Setting, .path = std::move(path)});
}

void Analyzer::setting_link(NodeId id, const Value& key) {
  constexpr size_t kDeepest = 256;
  ValuePath path = out_.meaning(tree_[id].first).path;
  if (path.size() > kDeepest) return;
  if (key.type == Value::Type::String) {
    path.push_back(key.text);
    return resolve_setting(id, std::move(path));
  }
  if (key.type != Value::Type::Number || path.empty()) return;
  const Value* list = setting(path);
  if (path == ValuePath{"addon", "flavors"}) facts_[id].set(kFlavor);
  if (scanning()) facts_[id].meaning = kUndecided;
  if (list == nullptr || !list->keys.empty() || key.number != std::floor(key.number)) return;
  const bool within = key.number >= 1 && key.number <= static_cast<double>(list->items.size());
  Value item = within ? list->items[static_cast<size_t>(key.number) - 1] : Value{};
  if (item.type == Value::Type::Table) return;
  facts_[id].set(kRewritten | kBuildTime);
  make_constant(id, std::move(item));
}

void Analyzer::module_link(NodeId id, const std::string& key) {
  const SymbolId symbol = tree_[tree_[id].first].value;
  const MeaningId special =
      library_meaning(bindings_[symbol].import, key, {tree_[id].at, out_.end_of(id)});
  if (scanning()) {
    for (SymbolId each = symbol; each != 0; each = bindings_[each].twin) {
      out_.scan.imports[bindings_[each].import].names.push_back(key);
    }
    facts_[id].meaning = special != 0 ? special : kUndecided;
    return;
  }
  const ImportedModule* module = imported(bindings_[symbol].import);
  if (module == nullptr) return;
  const auto found = module->exports.find(key);
  if (found == module->exports.end()) {
    return report("E1012", std::format("`{}` exports no `{}`", module->id, key), place(id));
  }
  facts_[id].meaning = special != 0 ? special : meaning_of(found->second);
  if (is(id) == Is::Constant) facts_[id].set(kRewritten | kBuildTime | kInert);
  note_deprecation(id);
}

void Analyzer::enum_link(NodeId id, const Value& key) {
  const Value& members = out_.meaning(tree_[id].first).item->value;
  const Value* member = members.find(key.text);
  if (member == nullptr && !scanning()) {
    report("E2003", std::format("`{}` has no member `{}`", name_of(tree_[id].first), key.text),
           place(id), suggest(key.text, members.keys));
  }
  facts_[id].set(kRewritten | kBuildTime);
  make_constant(id, member != nullptr ? *member : Value{});
}

void Analyzer::asset(NodeId call) {
  const NodeId argument = tree_.second(call);
  Operands ignored;
  values(ignored, argument);
  const Value* path = argument != 0 && tree_[argument].next == 0 ? constant(argument) : nullptr;
  const bool is_text = path != nullptr && path->type == Value::Type::String;
  const Value* found = setting(is_text ? ValuePath{"assets", path->text} : ValuePath{"assets"});
  if (scanning()) {
    facts_[call].meaning = kUndecided;
    return;
  }
  if (!is_text) {
    report("E1038", "`asset` can only be called, with a constant path", place(call));
  } else if (found == nullptr) {
    report("E1038", std::format("`{}` is not among the package's assets", path->text),
           place(argument),
           "give the path from the package's root, with `/` and in its exact case");
  } else if (found->type != Value::Type::String) {
    report("E4307", std::format("this build leaves out the asset `{}`", path->text),
           place(argument));
  }
  facts_[call].set(kRewritten | kBuildTime);
  make_constant(call, Value::of(found != nullptr ? found->text : ""));
}

void Analyzer::note_deprecation(NodeId id) {
  const Export* item = out_.meaning(id).item;
  if (item == nullptr || !item->deprecated || tree_[id].has(kTarget)) return;
  report("W3030", std::format("`{}` is deprecated", name_of(id)), place(id), *item->deprecated);
}

}  // namespace wowlua::lowering
