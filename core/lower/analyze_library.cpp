// The calls of the standard library that a build strips, folds or gives their location.

#include <algorithm>
#include <array>
#include <format>
#include <string>

#include "lower/analyzer.h"
#include "lower/constants.h"
#include "lower/types.h"
#include "support/text.h"

namespace wowlua::lowering {
namespace {

constexpr std::array<std::string_view, 5> kLevels = {"trace", "debug", "info", "warn", "error"};
constexpr std::array<std::string_view, 6> kStatementsOnly = {"assert",  "dump",  "time",
                                                             "timeEnd", "watch", "resetStats"};
constexpr std::array<std::string_view, 7> kOtherDebugCalls = {
    "measure", "stats", "todo", "unreachable", "location", "nameof", "typeName"};
constexpr std::array<std::string_view, 8> kNeedMetadata = {
    "fields",     "methods",      "properties", "decorators",
    "interfaces", "functionInfo", "getClass",   "classes"};

// One past the last for `off`.
ptrdiff_t rank(std::string_view level) {
  return std::ranges::find(kLevels, level) - kLevels.begin();
}

bool lists(const auto& list, std::string_view name) { return std::ranges::count(list, name) > 0; }

}  // namespace

// 0 unless the compiler has a part in what that export does.
MeaningId Analyzer::library_meaning(uint32_t import, const std::string& name, dialect::Span where) {
  const std::string& specifier = out_.scan.imports[import].specifier;
  if (specifier == "wowlua:reflect" && lists(kNeedMetadata, name))
    need_reflection(name, place(where));
  ValuePath path;
  if (specifier == "wowlua:log" && name == "log") {
    path = {"log"};
  } else if (specifier == "wowlua:log" && lists(kLevels, name)) {
    path = {"log", name};
  } else if (specifier == "wowlua:debug" &&
             (lists(kStatementsOnly, name) || lists(kOtherDebugCalls, name))) {
    path = {"debug", name};
  } else if (specifier == "wowlua:color" && (name == "hex" || name == "colorize")) {
    path = {"color", name};
  } else if (specifier == "wowlua:locale" && name == "L") {
    path = {"locale"};
  }
  return path.empty() ? 0 : add({.is = Is::Library, .path = std::move(path)});
}

void Analyzer::library_link(NodeId id, const std::string& key) {
  const ValuePath& object = out_.meaning(tree_[id].first).path;
  if (object[0] == "locale") {
    out_.lowered.locale_keys.push_back({Claim::Kind::LocaleKey, key, place(id)});
  } else if (object.size() == 1 && lists(kLevels, key)) {
    facts_[id].meaning = add({.is = Is::Library, .path = {"log", key}});
    facts_[id].set(kRewritten);
  }
}

void Analyzer::check_library_value(NodeId id) {
  const ValuePath& path = out_.meaning(id).path;
  if (path.size() < 2) return;
  if (path[0] == "log") {
    report("E8118", std::format("the log function `{}` can only be called", path[1]), place(id),
           "a build strips its calls; pass a function that calls it");
  } else if (lists(kStatementsOnly, path[1])) {
    report("E3045", std::format("`{}` can only be called, as a statement", path[1]), place(id),
           "a build may strip the call, so it has no value");
  }
}

// Returns whether the call's arguments are still to be evaluated.
bool Analyzer::library_call(NodeId id) {
  const NodeId callee = tree_[id].first;
  const ValuePath path = out_.meaning(callee).path;
  if (path.size() < 2 || (lists(kStatementsOnly, path[1]) && id != call_statement_)) {
    settle(callee);
    return true;
  }
  if (path[0] == "debug") return debug_call(id, path[1]);
  if (path[0] == "color") return color_call(id, path[1]);
  const Value* lowest = setting({"profile", "log-level"});
  const bool located = debug();
  if (lowest != nullptr && rank(path[1]) < rank(lowest->text)) return replace_call(id, {});
  return located ? redirect(id, {"log"}, {Value::of(path[1]), Value::of(out_.location(id))})
                 : keep_call(id);
}

bool Analyzer::color_call(NodeId id, const std::string& name) {
  const NodeId callee = tree_[id].first;
  const NodeId first = tree_[callee].next;
  if (tree_[first].kind != Kind::String || scanning()) return keep_call(id);
  const std::string written = constant(first)->text;
  std::string digits = lowercase(written).substr(written.starts_with('#') ? 1 : 0);
  if (digits.size() == 6) digits.insert(0, "ff");
  if (digits.size() != 8 || digits.find_first_not_of("0123456789abcdef") != kNotFound) {
    report("E8390", std::format("`{}` is not a color", written), place(first),
           "write the hexadecimal digits `rrggbb` or `aarrggbb`");
    return keep_call(id);
  }
  if (name != "hex" || tree_[first].next != 0) return keep_call(id);
  const auto part = [&](size_t at) {
    return Value::of(std::stoi(digits.substr(at, 2), nullptr, 16) / 255.0);
  };
  redirect(id, {"_G", "CreateColor"}, {part(2), part(4), part(6), part(0)});
  tree_[callee].next = 0;
  return true;
}

std::string Analyzer::location_in_function(NodeId id) {
  const std::string function = routine_name(frame_.name, frame_.member);
  return out_.location(id) + (function.empty() ? "" : " (" + function + ")");
}

bool Analyzer::debug_call(NodeId id, const std::string& name) {
  const NodeId callee = tree_[id].first;
  const NodeId first = tree_[callee].next;
  if (name == "nameof") return replace_call(id, Value::of(written_name(id)));
  if (name == "typeName") return replace_call(id, Value::of(static_type(first)));
  if (name == "location") {
    replace_call(id, Value::of(location_in_function(id)));
    if (scanning()) facts_[id].meaning = kUndecided;
    return false;
  }
  const bool debugging = debug();
  const bool asserts = flag("assertions");
  const bool minified = flag("minified");
  if (flag("release") && name == "todo") {
    report("W7001", "this release has code that is not implemented", place(callee));
  }
  if (scanning()) return keep_call(id);
  if (name == "watch" ||
      (name == "assert" ? !asserts : !debugging && lists(kStatementsOnly, name))) {
    return replace_call(id, {});
  }
  if (name == "stats" && !debugging && tools_.profile == Coverage::None) {
    if (id == call_statement_) return replace_call(id, {});
    facts_[id].set(kRewritten);
    facts_[id].meaning = add({Is::EmptyTable});
    return false;
  }
  if (name == "stats" || name == "resetStats" || name == "timeEnd") return keep_call(id);
  if (name == "measure" && !debugging) {
    const NodeId function = tree_[first].next;
    // At the end of the list, a call may give both the function and its arguments.
    if (function == 0 || (tree_[function].next == 0 && is_multiple(tree_[function].kind))) {
      return keep_call(id);
    }
    redirect(id, {}, {});
    tree_[callee].next = function;
    return true;
  }
  std::vector<Value> leading = {
      Value::of(name == "assert" || name == "dump" ? location_in_function(id) : out_.location(id))};
  if (name == "dump") {
    Value& texts = leading.emplace_back(Value::list({}));
    for (NodeId each = first; each != 0; each = tree_[each].next) {
      texts.items.push_back(Value::of(source_text(each)));
    }
  }
  if (name == "measure" || name == "time") out_.lowered.slices.emplace_back("prof");
  redirect(id, {"debug", name}, std::move(leading));
  if (name == "unreachable" && minified) tree_[callee].next = 0;
  return true;
}

bool Analyzer::keep_call(NodeId id) {
  const NodeId callee = tree_[id].first;
  facts_[callee].meaning = add({Is::Item});
  settle(callee);
  return true;
}

bool Analyzer::replace_call(NodeId id, Value value) {
  facts_[id].set(kRewritten);
  make_constant(id, std::move(value));
  return false;
}

// To a function of the runtime, or to a global if `path` starts with `_G`, with `leading` ahead of
// its arguments. With no `path`, to its own first argument.
bool Analyzer::redirect(NodeId id, ValuePath path, std::vector<Value> leading) {
  const NodeId callee = tree_[id].first;
  NodeId root = callee;
  while (leans_left(tree_[root].kind)) root = tree_[root].first;
  if (!path.empty()) called_imports_.insert(bindings_[tree_[root].value].import);
  tree_[id].value = out_.end_of(id) - 1;
  tree_[id].clear(kBare);
  facts_[callee].set(kRewritten);
  facts_[callee].meaning = add({Is::Redirected, Value::list(std::move(leading)), std::move(path)});
  return true;
}

// So that a release does not ship a module whose calls were all stripped.
void Analyzer::drop_stripped_imports() {
  for (const Declaration& declared : declarations_) {
    if (declared.form != Form::Import || declared.entries.empty()) continue;
    const std::string& specifier = constant(declared.node)->text;
    if ((specifier != "wowlua:log" && specifier != "wowlua:debug") || debug()) continue;
    const bool is_read = std::ranges::any_of(declared.entries, [&](const dialect::Entry& entry) {
      return tree_.symbols[tree_[entry.node].value].reads > 0;
    });
    const uint32_t position = plan(declared).import;
    if (!is_read && !called_imports_.contains(position))
      std::erase(out_.lowered.kept_imports, position);
  }
}

// On one line.
std::string Analyzer::source_text(NodeId id) const {
  const uint32_t start = out_.start_of(id);
  std::string_view rest = tree_.source.substr(start, out_.end_of(id) - start);
  std::string text(take_line(rest));
  while (!rest.empty()) text.append(" ").append(trim(take_line(rest)));
  return text;
}

std::string Analyzer::written_name(NodeId call) {
  const NodeId id = tree_.second(call);
  const Kind kind = tree_[id].next == 0 ? tree_[id].kind : Kind::Removed;
  if (kind == Kind::Global || kind == Kind::Field) return std::string(name_of(id));
  if (kind == Kind::Index && tree_[tree_.second(id)].kind == Kind::String) {
    return constant(tree_.second(id))->text;
  }
  report("E7001", "`nameof` takes one name, field or string index", place(call));
  return {};
}

std::string Analyzer::static_type(NodeId id) {
  while (tree_[id].kind == Kind::Paren && !tree_[id].has(kCast)) id = tree_[id].first;
  if (tree_[id].has(kCast)) return type_text(annotation(id));
  switch (tree_[id].kind) {
    case Kind::Nil: return "nil";
    case Kind::True:
    case Kind::False: return "boolean";
    case Kind::Number: return "number";
    case Kind::String:
    case Kind::Template: return "string";
    case Kind::Global: break;
    default: return "any";
  }
  const SymbolId symbol = scope_.resolve(tree_[id].value);
  for (const dialect::Annotation& each : out_.syntax.annotations) {
    if (tree_[each.node].kind == Kind::Declare && tree_[each.node].value == symbol) {
      return type_text(annotation(each.node));
    }
  }
  return "any";
}

}  // namespace wowlua::lowering
