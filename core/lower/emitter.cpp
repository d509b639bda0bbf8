#include "lower/emitter.h"

#include <algorithm>
#include <format>

#include "lower/constants.h"
#include "support/text.h"
#include "syntax/literals.h"
#include "syntax/walk.h"

namespace wowlua::lowering {
namespace {

bool is_per_package(const ValuePath& path) { return path[0] == "config" || path[0] == "features"; }

}  // namespace

std::string emit(Analysis& analysis) { return Emitter(analysis).run(); }

Emitter::Emitter(Analysis& analysis)
    : in_(analysis),
      tree_(analysis.tree),
      facts_(analysis.facts),
      out_(tree_, analysis.syntax),
      slices_(analysis.lowered.slices.begin(), analysis.lowered.slices.end()) {
  for (NameId id = 0; id < tree_.names.size(); ++id)
    may_collide_ |= tree_.names[id].starts_with("__wl");
}

std::string Emitter::run() {
  // A license must stay ahead of all code, where the minifier looks for it.
  if (!tree_.comments.empty() && tree_.comments[0].license) out_.move_to(tree_[tree_.root].at);
  const size_t start = out_.size();
  block(tree_.root);
  out_.move_to(static_cast<uint32_t>(tree_.source.size()));
  std::string text = out_.finish();
  std::string first = prologue();
  if (!first.empty() && start < text.size() && text[start] != '\n' && text[start] != '\r')
    first += ' ';
  text.insert(start, first);
  const std::string_view before(text.data(), start);
  in_.lowered.prologue = {count_line_breaks(before),
                          static_cast<uint32_t>(start - (before.find_last_of("\r\n") + 1)),
                          static_cast<uint32_t>(first.size())};
  if (in_.syntax.is_module || needs_runtime_) slices_.emplace("core");
  in_.lowered.slices.assign(slices_.begin(), slices_.end());
  return text;
}

std::string Emitter::prologue() {
  std::vector<std::string> parts;
  const std::string registry = fresh("__wl");
  if (needs_runtime_ || has_exports_)
    parts.push_back("local " + registry + " = select(2, ...).__wowlua;");
  if (has_exports_) {
    parts.push_back(std::format("local {} = {}.module({});", fresh("__wl_exports"), registry,
                                quote_string(in_.context->id)));
  }
  if (has_own_meta_) {
    std::vector<ValuePath> own = in_.lowered.meta_reads;
    std::erase_if(own, [](const ValuePath& path) { return !is_per_package(path); });
    std::erase_if(in_.lowered.meta_reads, is_per_package);
    parts.push_back(std::format("local {} = setmetatable({}, {{ __index = {}.meta }});",
                                fresh("__wl_meta"), lua_text(select(in_.context->settings, own)),
                                registry));
  }
  if (in_.gathers_imports) parts.push_back(std::format("local {} = {{}};", fresh("__wl_imports")));
  for (const std::string& name : aliased_) {
    parts.push_back(std::format("local {} = {};", fresh("__wl_" + name), name));
  }
  std::vector<std::string> hoisted;
  for (SymbolId symbol = 1; symbol < in_.bindings.size(); ++symbol) {
    if (is_hoisted(symbol)) hoisted.push_back(variable(symbol));
  }
  if (!hoisted.empty()) parts.push_back("local " + join(hoisted, ", ") + ";");
  return join(parts, " ");
}

// A function that nothing mentions before its declaration is an ordinary local, which the
// optimizer can inline or drop.
bool Emitter::is_hoisted(SymbolId symbol) const {
  const Binding& binding = in_.bindings[symbol];
  if (binding.role != Binding::Role::Hoisted || binding.defined_at == UINT32_MAX) return false;
  const Export* item = in_.meanings[binding.meaning].item;
  if (item != nullptr && item->kind == Export::Kind::Enum) return tree_.symbols[symbol].reads > 0;
  if (item != nullptr && item->stripped) return binding.exported;
  return binding.exported || binding.defined_at == 0 ||
         tree_.symbols[symbol].first_use < binding.defined_at - 1;
}

std::string Emitter::fresh(std::string name) const {
  if (!may_collide_ || !tree_.names.contains(name)) return name;
  for (int suffix = 2;; ++suffix) {
    std::string other = std::format("{}_{}", name, suffix);
    if (!tree_.names.contains(other)) return other;
  }
}

uint32_t Emitter::new_temporary() { return ++temporaries_; }

std::string Emitter::global(std::string_view name) {
  const NameId id = tree_.names.find(name);
  if (id == kNoName || !in_.is_local[id]) return std::string(name);
  return fresh("__wl_" + *aliased_.emplace(name).first);
}

std::string Emitter::runtime(std::string_view name, std::string_view slice) {
  needs_runtime_ = true;
  if (!slices_.contains(slice)) slices_.emplace(slice);
  return fresh("__wl").append(".").append(name);
}

std::string Emitter::setting_text(const ValuePath& path) {
  std::string text = runtime("meta");
  if (in_.context->origin == ModuleContext::Origin::Library &&
      (path.empty() || is_per_package(path))) {
    has_own_meta_ = true;
    text = fresh("__wl_meta");
  }
  for (const std::string& key : path) text += field_text(key);
  return text;
}

std::string Emitter::variable(SymbolId symbol) const {
  const Binding& binding = in_.bindings[symbol];
  if (!binding.lazy) return std::string(tree_.names[tree_.symbols[symbol].name]);
  return import_table(binding.import) +
         (binding.original != kNoName ? field_text(tree_.names[binding.original]) : "");
}

// Where a lazy import keeps its module's exports.
std::string Emitter::import_table(uint32_t import) const {
  return in_.gathers_imports ? std::format("{}.m{}", fresh("__wl_imports"), import + 1)
                             : fresh(std::format("__wl_m{}", import + 1));
}

// A chain of names, with a dot for any colon.
std::string Emitter::path_text(NodeId id) {
  std::string text;
  walk_up(tree_, id, [&](NodeId part) {
    const Node& node = tree_[part];
    if (const Value* known = in_.folded(part)) {
      text = "(" + lua_text(*known) + ")";
    } else if (facts_[part].has(kSuper)) {
      text = super_text();
    } else if (in_.meaning(part).is == Meaning::Is::Setting) {
      text = setting_text(in_.meaning(part).path);
    } else if (node.kind == Kind::Variable) {
      text = variable(node.value);
    } else {
      text.append(node.kind == Kind::Global ? "" : ".").append(member_name(part));
    }
  });
  return text;
}

// Goes by the text, so it may see a name where there is none.
bool Emitter::mentions_any(NodeId names, uint32_t from, uint32_t to) const {
  const std::string_view text = tree_.source.substr(from, to - from);
  for (; tree_[names].kind == Kind::Declare; names = tree_[names].next) {
    const std::string_view name = name_of(names);
    if (name == "self" && text.contains("super")) return true;
    for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + name.size())) {
      const size_t end = at + name.size();
      const bool is_field =
          at > 1 && text[at - 1] == '.' && text[at - 2] != '.' && !is_digit(text[at - 2]);
      if (!is_field && (at == 0 || !is_word_byte(text[at - 1])) &&
          (end == text.size() || !is_word_byte(text[end]))) {
        return true;
      }
    }
  }
  return false;
}

bool Emitter::uses_vararg(NodeId id) const {
  bool found = false;
  walk_down(tree_, id, [&](NodeId inner) {
    found |= tree_[inner].kind == Kind::Vararg;
    return tree_[inner].kind != Kind::Function;
  });
  return found;
}

}  // namespace wowlua::lowering
