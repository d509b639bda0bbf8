#include "lower/passes.h"

#include <map>
#include <set>

#include "lower/computed_keys.h"
#include "syntax/walk.h"

namespace wowlua::lower {
namespace {

bool is_class(const Analysis& analysis, const Declaration& declared) {
  return declared.form == Form::Class && analysis.plan(declared).symbol != 0;
}

// Follows what a file stores in globals back to the classes that it may come from.
class Escapes {
 public:
  explicit Escapes(const Analysis& analysis) : in_(analysis), tree_(analysis.tree) {
    for (NodeId id = 1; id < tree_.size(); ++id) {
      const Kind kind = tree_[id].kind;
      if ((kind >= Kind::Local && kind <= Kind::Assign) || kind == Kind::Compound ||
          kind == Kind::Destructure || kind == Kind::GenericFor) {
        add_flows(id);
      }
    }
    for (const Declaration& declared : in_.syntax.declarations) {
      if (declared.form <= Form::Const && in_.plan(declared).has(Core::Global)) {
        add_values(declared.node, pending_);
      }
    }
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      walk_down(tree_, id, [&](NodeId inner) { return visit(inner); });
    }
  }

  std::set<const ClassShape*> classes;
  bool unknown = false;  // something that another file made

 private:
  bool is_target(NodeId id) const {
    return tree_[id].kind == Kind::Declare || tree_[id].has(kTarget);
  }

  void add_values(NodeId statement, std::vector<NodeId>& list) const {
    for (const NodeId id : tree_.children(statement)) {
      if (!is_target(id) && tree_[id].kind != Kind::Block) list.push_back(id);
    }
  }

  void add_flows(NodeId statement) {
    for (NodeId id = tree_[statement].first; is_target(id); id = tree_[id].next) {
      const NodeId root = tree_.leftmost(id);
      const bool is_local = tree_[root].kind == Kind::Variable || tree_[root].kind == Kind::Declare;
      add_values(statement, is_local ? held_[tree_[root].value] : pending_);
    }
  }

  bool visit(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::Function) {
      walk_down(tree_, id, [&](NodeId inner) {
        if (tree_[inner].kind == Kind::Return) add_values(inner, pending_);
        return inner == id || tree_[inner].kind != Kind::Function;
      });
      return false;
    }
    const Export* item = in_.meaning(id).item;
    if (item != nullptr && item->kind == Export::Kind::Class) {
      classes.insert(&item->shape);
    } else if (in_.facts[id].meaning != 0 && in_.meaning(id).is != Meaning::Is::Item) {
      unknown |= in_.meaning(id).is == Meaning::Is::Module;
    } else if (node.kind == Kind::Variable) {
      variable(node);
    } else {
      unknown |= node.kind == Kind::Vararg && tree_.function_at(node.at) == 0;
      return true;
    }
    return false;
  }

  void variable(const Node& node) {
    const Binding& binding = in_.bindings[node.value];
    unknown |= binding.role == Binding::Role::Import && binding.import < in_.scan.imports.size() &&
               !in_.scan.imports[binding.import].specifier.starts_with("wowlua:");
    if (const auto values = held_.extract(node.value)) {
      pending_.insert(pending_.end(), values.mapped().begin(), values.mapped().end());
    }
    if (tree_.symbols[node.value].name != kSelf) return;
    for (const Declaration& declared : in_.syntax.declarations) {
      if (is_class(in_, declared) && declared.at < node.at && node.at < declared.end) {
        classes.insert(&in_.plan(declared).item.shape);
      }
    }
  }

  const Analysis& in_;
  const Tree& tree_;
  std::map<SymbolId, std::vector<NodeId>> held_;  // what each local, or a field of it, is given
  std::vector<NodeId> pending_;
};

using Counts = std::map<std::string, int, std::less<>>;

// Counts the member's name, and each method that it reaches through `self` or `super`. Returns
// false if `self` may be another object.
bool count_mentions(const Analysis& analysis, const ClassShape& shape, const Declaration& member,
                    Counts& counts) {
  const Tree& tree = analysis.tree;
  const std::string_view name = tree.names[member.name];
  if (member.form == Form::Method && member.has(dialect::kPrivate | dialect::kProtected) &&
      !member.has(dialect::kStatic | dialect::kAbstract) && member.decorators.empty() &&
      !name.starts_with("__")) {
    ++counts[std::string(name)];
  }
  const Node& first = tree[tree[member.node].first];
  if (member.form == Form::Field || !first.has(kImplicit)) return true;
  walk_up(tree, member.node, [&](NodeId id) {
    const Node& node = tree[id];
    const Node& object = tree[node.first];
    if (node.kind < Kind::Field || node.kind > Kind::Index ||
        !(analysis.facts[node.first].has(kSuper) ||
          (object.kind == Kind::Variable && object.value == first.value))) {
      return;
    }
    if (node.kind == Kind::Index || node.has(kTarget)) return;
    const auto found = shape.members.find(std::string(tree.names[node.value]));
    if (found != shape.members.end() && found->second == ClassShape::kMethod)
      ++counts[found->first];
  });
  return tree.symbols[first.value].writes == 0;
}

}  // namespace

MethodUse find_method_use(const Analysis& analysis) {
  const Tree& tree = analysis.tree;
  Escapes escapes(analysis);
  Counts counts;
  for (const Declaration& declared : analysis.syntax.declarations) {
    if (!is_class(analysis, declared)) continue;
    const Treatment& plan = analysis.plan(declared);
    const ClassShape& shape = plan.item.shape;
    bool hidden = shape.complete && shape.widget.empty() && !shape.is_global &&
                  plan.applied.empty() && plan.metadata.empty() &&
                  !escapes.classes.contains(plan.inherited);
    for (const auto id : declared.members) {
      const Declaration& member = analysis.syntax.declarations[id];
      if (!analysis.plan(member).deleted) hidden &= count_mentions(analysis, shape, member, counts);
    }
    if (!hidden) escapes.classes.insert(&shape);
  }

  // Any other mention outside a comment, in a string too, leaves a count below zero.
  const auto discount = [&](std::string_view word) {
    if (const auto found = counts.find(word); found != counts.end()) --found->second;
  };
  uint32_t from = 0;
  for (const Comment& comment : tree.comments) {
    for_each_word(tree.source.substr(from, comment.at - from), discount);
    from = comment.end;
  }
  for_each_word(tree.source.substr(from), discount);

  MethodUse use{.pins_all = escapes.unknown};
  note_computed_keys(analysis, use);
  for (const auto& [name, count] : counts) {
    if (count == 0) use.resolved.insert(name);
  }
  for (const ClassShape* shape : escapes.classes) {
    for (const auto& [name, kinds] : shape->members) use.pinned.insert(name);
  }
  return use;
}

}  // namespace wowlua::lower
