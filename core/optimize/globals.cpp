#include "optimize/globals.h"

#include <algorithm>
#include <map>
#include <set>

#include "optimize/global_writes.h"
#include "optimize/optimize.h"
#include "optimize/stable_globals.h"
#include "syntax/literals.h"

namespace wowlua::optimize {
namespace {

using namespace global_writes;

// Follows each Builtin from the name that gives it up through the expression around it, and
// through the locals that are declared with it. Where it goes out of sight, the worst is assumed.
class GlobalsReader {
 public:
  GlobalsReader(const Tree& tree, const std::vector<NodeId>& parents)
      : tree_(tree),
        parents_(parents),
        special_(tree.names.size()),
        reads_(tree.names.size()),
        tested_(tree.names.size()),
        aliases_(tree.symbols.size()),
        constants_(tree.symbols.size()) {
    for (const Special& special : kSpecial) {
      const NameId name = tree.names.find(special.name);
      if (name != kNoName) special_[name] = special.value;
    }
  }

  GlobalUse run() {
    bool may_inline = false;
    for (NodeId id = 1; id < tree_.size(); ++id) {
      const Node& node = tree_[id];
      if (node.kind == Kind::Global) {
        global(id);
      } else if (node.kind == Kind::Variable) {
        if (aliases_[node.value] != Builtin::Other && !node.has(kTarget)) {
          follow(id, aliases_[node.value]);
        }
      } else if (node.kind == Kind::Local) {
        note_constants(id);
      } else if (node.kind == Kind::Function) {
        const Kind owner = tree_[parents_[id]].kind;
        may_inline |=
            (owner == Kind::Local || owner == Kind::LocalFunction) && sole_result(tree_, id) != 0;
      } else if (node.kind == Kind::Method && tree_.names[node.value].ends_with("Hook")) {
        // AceHook's methods take a global's name, and the library may be another addon's.
        if (const Key name = key_of(node.next); name.exact) writes_.write(Builtin::Globals, name);
      }
    }
    result_.writes = writes_.sorted();
    if (may_inline) result_.hoistable.emplace_back(kEnvironment);
    result_.generated_names.assign(generated_.begin(), generated_.end());
    if (!left_alone_) list_hoistable();
    return std::move(result_);
  }

 private:
  void global(NodeId id) {
    const Node& node = tree_[id];
    const std::string_view name = tree_.names[node.value];
    const Builtin value = special_[node.value];
    result_.uses_global_arg |= node.value == kArg;
    left_alone_ |= value >= Builtin::Globals && value <= Builtin::LoadCode;
    if (name.starts_with("__wl")) generated_.emplace(name);
    if (node.has(kTarget)) return writes_.write_name(name);
    ++reads_[node.value];
    const Node& parent = tree_[parents_[id]];
    // What a file tests for may be missing when it loads, and come with another addon later.
    if (is_test(parent, id)) tested_[node.value] = true;
    if (is_library(value) && parent.kind == Kind::Field) ++field_reads_[{node.value, parent.value}];
    follow(id, value);
  }

  bool is_test(const Node& parent, NodeId id) const {
    switch (parent.kind) {
      case Kind::Clause:
      case Kind::Unary: return true;
      case Kind::Binary: return parent.op <= Op::Equal;
      case Kind::Call: return function_given(id, tree_[parent.first]) == Builtin::Inspects;
      default: return false;
    }
  }

  void note_constants(NodeId local) {
    tree_.for_each_initialized(local, [&](SymbolId symbol, NodeId value) {
      if (tree_.symbols[symbol].writes == 0) constants_[symbol] = value;
    });
  }

  void list_hoistable() {
    const auto offer = [&](std::string_view name) {
      if (is_stable_global(name) && !is_written(name, result_.writes)) {
        result_.hoistable.emplace_back(name);
      }
    };
    for (NameId name = 0; name < reads_.size(); ++name) {
      if (reads_[name] >= 2 && !tested_[name]) offer(tree_.names[name]);
    }
    for (const auto& [path, count] : field_reads_) {
      if (count < 2 || tested_[path.first]) continue;
      offer(std::string(tree_.names[path.first]).append(".").append(tree_.names[path.second]));
    }
    std::ranges::sort(result_.hoistable);
  }

  // The string that an expression is sure to be.
  std::optional<std::string> text_of(NodeId id) const {
    constexpr uint32_t kLongestName = 200;
    if (tree_[id].kind == Kind::Variable) id = constants_[tree_[id].value];
    if (tree_[id].kind != Kind::String || tree_[id].value > kLongestName) return std::nullopt;
    std::string buffer;
    return std::string(string_value(tree_.text(tree_[id]), buffer));
  }

  Key key_of(NodeId id) const {
    const auto is_concat = [&](NodeId node) {
      return tree_[node].kind == Kind::Binary && tree_[node].op == Op::Concat;
    };
    if (std::optional<std::string> text = text_of(id)) return {true, std::move(*text)};
    if (tree_[id].kind == Kind::Variable) id = constants_[tree_[id].value];
    if (tree_[id].kind == Kind::Number) return {true};
    if (!is_concat(id)) return {};
    NodeId last = id;
    while (is_concat(last)) last = tree_.second(last);
    return {false, text_of(tree_[id].first).value_or(""), text_of(last).value_or("")};
  }

  // Returns the value of a call of `callee`.
  Builtin call(Builtin callee, NodeId first) {
    const NodeId second = tree_[first].next;
    switch (callee) {
      case Builtin::GetEnvironment: return Builtin::Globals;
      case Builtin::GetGlobal: return read(Builtin::Globals, key_of(first));
      case Builtin::SetGlobal: writes_.write(Builtin::Globals, key_of(first)); break;
      case Builtin::Hook:
        // With three arguments the first is a table, which is followed on its own.
        if (tree_[second].next == 0 || text_of(first))
          writes_.write(Builtin::Globals, key_of(first));
        break;
      case Builtin::NamesFrame:
        if (const Key name = key_of(second); name.exact) writes_.write(Builtin::Globals, name);
        break;
      case Builtin::SetEnvironment:
        // Any other function may be another file's, whose globals must then stay globals.
        if (tree_[first].kind != Kind::Number || tree_.text(tree_[first]) != "1")
          writes_.escape(callee);
        break;
      default: writes_.escape(callee);
    }
    return Builtin::Other;
  }

  // Returns the value of a call that `value` is passed to as `argument`.
  Builtin pass(Builtin value, NodeId argument, const Node& callee) {
    const NodeId key = tree_[argument].next;
    switch (function_given(argument, callee)) {
      case Builtin::Inspects: break;
      case Builtin::RawGet: return read(value, key_of(key));
      case Builtin::RawSet: writes_.write(value, key_of(key)); return value;
      case Builtin::Hook: writes_.write(value, key_of(key)); break;
      case Builtin::Iterates:
        if (value == Builtin::Globals) writes_.escape(Builtin::AnyLibrary);
        break;
      default: writes_.escape(value);
    }
    return Builtin::Other;
  }

  // What `callee` is sure to be, if `argument` is its first.
  Builtin function_given(NodeId argument, const Node& callee) const {
    if (callee.next != argument) return Builtin::Other;
    if (callee.kind == Kind::Global) return special_[callee.value];
    const bool fixed = callee.kind == Kind::Variable && tree_.symbols[callee.value].writes == 0;
    return fixed ? aliases_[callee.value] : Builtin::Other;
  }

  void declare(NodeId local, NodeId id, Builtin value) {
    tree_.for_each_initialized(local, [&](SymbolId symbol, NodeId initial) {
      if (initial != id) return;
      if (aliases_[symbol] != Builtin::Other && aliases_[symbol] != value) return lose(id, value);
      aliases_[symbol] = value;
    });
  }

  void lose(NodeId id, Builtin value) {
    note_stack_use(id, value);
    writes_.escape(value);
  }

  void note_stack_use(NodeId id, Builtin value) {
    if (value != Builtin::Stack || result_.stack_use) return;
    const Node& node = tree_[id];
    const bool named =
        node.kind == Kind::Variable || node.kind == Kind::Global || node.kind == Kind::Field;
    const size_t length = named ? tree_.names[tree_.name_of(node)].size() : 1;
    result_.stack_use = tree_.place(node.at, static_cast<uint32_t>(length));
  }

  // Returns the value of the Field or Index `id` of `table`.
  Builtin access(NodeId id, Builtin table) {
    const Node& node = tree_[id];
    if (table != Builtin::Globals && !node.has(kTarget)) return Builtin::Other;
    const Key key = node.kind == Kind::Index ? key_of(tree_.second(id))
                                             : Key{true, std::string(tree_.names[node.value])};
    if (!node.has(kTarget)) return read(table, key);
    writes_.write(table, key);
    return Builtin::Other;
  }

  void follow(NodeId id, Builtin value) {
    for (; value != Builtin::Other; id = parents_[id]) {
      const NodeId above = parents_[id];
      const Node& parent = tree_[above];
      const bool first = parent.first == id;
      switch (parent.kind) {
        case Kind::Paren: break;
        case Kind::Binary:
          if (parent.op > Op::And || (parent.op == Op::And && first)) return;
          // In `a or b or …`, one value of each kind is enough to follow.
          if (!followed_.emplace(above, value).second) return;
          break;
        case Kind::Unary:
        case Kind::Clause:
        case Kind::CallStatement: return;
        case Kind::Local: return declare(above, id, value);
        case Kind::Call:
          note_stack_use(id, value);
          value = first ? call(value, tree_[id].next) : pass(value, id, tree_[parent.first]);
          break;
        case Kind::Method:
          // `_G[name]:Show()` is a frame: a library has no function that takes the library.
          if (parent.has(kTarget)) access(above, value);
          if (!parent.has(kTarget) && value != Builtin::AnyLibrary) lose(id, value);
          return;
        case Kind::Field:
        case Kind::Index:
          if (!first) return lose(id, value);
          value = access(above, value);
          break;
        default: return lose(id, value);
      }
    }
  }

  const Tree& tree_;
  const std::vector<NodeId>& parents_;
  std::vector<Builtin> special_;   // by name
  std::vector<uint32_t> reads_;    // by name
  std::vector<bool> tested_;       // by name
  std::vector<Builtin> aliases_;   // by symbol: what it was declared with
  std::vector<NodeId> constants_;  // by symbol: its value, if it is never assigned
  std::map<std::pair<NameId, NameId>, uint32_t> field_reads_;
  std::set<std::pair<NodeId, Builtin>> followed_;
  Writes writes_;
  std::set<std::string> generated_;
  bool left_alone_ = false;
  GlobalUse result_;
};

}  // namespace

GlobalUse analyze_globals(const Tree& tree, const std::vector<NodeId>& parents) {
  return GlobalsReader(tree, parents).run();
}

}  // namespace wowlua::optimize
