#include "syntax/printer.h"

#include <vector>

#include "syntax/operators.h"

namespace wowlua::syntax {
namespace {

// Decides which tokens a tree is made of. Where they go on the page is left to the TokenWriter.
class Printer {
 public:
  Printer(const Tree& tree, const PrintOptions& options)
      : tree_(tree), out_(tree, options), preserve_(options.line_mode == LineMode::Preserve) {}

  void print_file(std::string& text, FileMap& map) {
    statements(tree_[tree_.root]);
    out_.finish(text, map);
  }

 private:
  // A token of `owner` whose position the tree has.
  void token(const Node& owner, std::string_view text, uint32_t at) {
    const bool synthetic = owner.has(kSynthetic);
    out_.put(text, synthetic ? owner.at : at, synthetic ? 0 : static_cast<uint32_t>(text.size()));
  }
  void token(const Node& owner, std::string_view text) { token(owner, text, owner.at); }

  void keyword(const Node& owner, std::string_view text) {
    token(owner, text);
    out_.space();
  }

  void punctuation(const Node& owner, std::string_view text) {
    if (owner.has(kSynthetic)) {
      out_.attach(text);
    } else {
      out_.follow(text);
    }
  }

  void spaced(const Node& owner, std::string_view text) {
    out_.space();
    punctuation(owner, text);
    out_.space();
  }

  void variable(const Node& node) {
    const Symbol& symbol = tree_.symbols[node.value];
    if (symbol.spelling != symbol.name || node.has(kSynthetic)) return out_.put_variable(node);
    token(node, tree_.names[symbol.name]);
  }

  // Prints siblings from `id` on while `belongs` holds, and returns the one after them.
  template <class Test>
  NodeId list(const Node& owner, NodeId id, Test belongs) {
    for (const NodeId first = id; id != 0 && belongs(tree_[id]); id = tree_[id].next) {
      if (id != first) {
        punctuation(owner, ",");
        out_.space();
        if (tree_[id].has(kBreakBefore)) out_.start_statement();
      }
      expression(id);
    }
    return id;
  }
  NodeId values(const Node& owner, NodeId id) {
    return list(owner, id, [](const Node& node) { return node.kind != Kind::Block; });
  }
  NodeId names(const Node& owner) {
    return list(owner, owner.first, [](const Node& node) { return node.kind == Kind::Declare; });
  }

  void operand(const Node& parent, NodeId id) {
    const bool enclose = needs_parentheses(parent, tree_[id], false);
    if (enclose) out_.put("(", tree_.start_of(id), 0);
    expression(id);
    if (enclose) out_.attach(")");
  }

  bool encloses_first(const Node& node) const {
    return needs_parentheses(node, tree_[node.first], true);
  }

  void expression(NodeId id) {
    const Node* node = &tree_[id];
    if (!leans_left(node->kind)) return leftmost(*node);
    const size_t base = spine_.size();
    size_t parentheses = 0;
    for (; leans_left(node->kind); node = &tree_[node->first]) {
      const bool enclose = encloses_first(*node);
      spine_.push_back({node, enclose});
      parentheses += enclose ? 1 : 0;
    }
    for (; parentheses > 0; --parentheses) out_.put("(", node->at, 0);
    leftmost(*node);
    while (spine_.size() > base) {
      const Step step = spine_.back();
      spine_.pop_back();
      if (step.encloses_first) out_.attach(")");
      continuation(*step.node);
    }
  }

  void leftmost(const Node& node) {
    switch (node.kind) {
      case Kind::Nil: return token(node, "nil");
      case Kind::True: return token(node, "true");
      case Kind::False: return token(node, "false");
      case Kind::Vararg: return token(node, "...");
      case Kind::Number:
      case Kind::String: return out_.put_literal(node);
      case Kind::Variable:
      case Kind::Declare: return variable(node);
      case Kind::Global: return token(node, tree_.names[node.value]);
      case Kind::Table: return table(node);
      case Kind::Function: token(node, "function"); return function_body(node);
      case Kind::Paren:
        token(node, "(");
        expression(node.first);
        out_.start_item();
        return token(node, ")", node.value);
      case Kind::Unary:
        token(node, operator_of(node.op).text);
        if (node.op == Op::Not) out_.space();
        return operand(node, node.first);
      case Kind::NamedItem:
        token(node, tree_.names[node.value]);
        spaced(node, "=");
        return expression(node.first);
      case Kind::KeyedItem:
        key(node, node.first);
        spaced(node, "=");
        return expression(tree_[node.first].next);
      default: return;
    }
  }

  // All of a node that follows its first child.
  void continuation(const Node& node) {
    const NodeId second = tree_[node.first].next;
    switch (node.kind) {
      case Kind::Binary:
        out_.space();
        keyword(node, operator_of(node.op).text);
        return operand(node, second);
      case Kind::Index: return key(node, second);
      case Kind::Call: return arguments(node, second);
      default:
        punctuation(node, node.kind == Kind::Method ? ":" : ".");
        return token(node, tree_.names[node.value]);
    }
  }

  void key(const Node& owner, NodeId id) {
    token(owner, "[");
    expression(id);
    token(owner, "]", owner.value);
  }

  void arguments(const Node& call, NodeId first) {
    const bool bare = call.has(kBare);
    if (bare && (tree_[first].kind == Kind::String || tree_[first].kind == Kind::Table)) {
      return expression(first);
    }
    if (call.has(kWrapped) && preserve_ && !tree_[call.first].has(kSynthetic)) {
      token(call, "(");
    } else {
      out_.attach("(", bare || call.has(kSynthetic) ? 0 : call.at);
    }
    values(call, first);
    if (bare) return out_.attach(")");
    out_.start_item();
    token(call, ")", call.value);
  }

  void table(const Node& node) {
    token(node, "{");
    out_.indent();
    for (NodeId id = node.first; id != 0; id = tree_[id].next) {
      out_.space();
      out_.start_item();
      expression(id);
      if (tree_[id].next != 0 || node.has(kTrailing)) {
        punctuation(node, tree_[id].has(kSemicolon) ? ";" : ",");
      }
    }
    if (node.first != 0) out_.space();
    close(node);
    token(node, "}", node.value);
  }

  // Comments before the token that closes a Table or Block are indented with its contents.
  void close(const Node& node) {
    out_.start_item();
    if (!node.has(kSynthetic)) out_.put_comments_before(node.value);
    out_.dedent();
  }

  void function_body(const Node& function) {
    punctuation(function, "(");
    const Node& first = tree_[function.first];
    const Node& body = tree_[values(function, first.has(kImplicit) ? first.next : function.first)];
    token(body, ")");
    block(body);
    closer(body, "end");
  }

  void block(const Node& body) {
    out_.indent();
    statements(body);
    close(body);
    out_.space();
    if (body.first != 0) out_.start_statement();
  }

  void opened_block(const Node& body, std::string_view opener) {
    out_.space();
    token(body, opener);
    block(body);
  }

  void closer(const Node& body, std::string_view text) { token(body, text, body.value); }

  void do_block(NodeId id) {
    opened_block(tree_[id], "do");
    closer(tree_[id], "end");
  }

  // Whether the statement after `node` would read as the arguments of a call.
  bool runs_into_next(const Node& node) const {
    const Node& next = tree_[node.next];
    if (next.kind != Kind::Assign && next.kind != Kind::CallStatement) return false;
    const Node* left = &tree_[next.first];
    for (; leans_left(left->kind); left = &tree_[left->first]) {
      if (encloses_first(*left)) return true;
    }
    return left->kind == Kind::Paren;
  }

  void statements(const Node& body) {
    for (NodeId id = body.first; id != 0; id = tree_[id].next) {
      const Node& node = tree_[id];
      out_.space();
      out_.start_statement();
      statement(node);
      if (!node.has(kSynthetic)) out_.skip_to(node.value);
      if (preserve_ && (node.has(kSemicolon) || (node.has(kSynthetic) && node.next != 0))) {
        punctuation(node, ";");
      } else if (node.has(kSemicolon) || runs_into_next(node)) {
        out_.attach(";");
      }
    }
  }

  void statement(const Node& node) {
    const NodeId second = tree_[node.first].next;
    switch (node.kind) {
      case Kind::Local: keyword(node, "local"); return assigned_values(node, names(node));
      case Kind::Assign:
        return assigned_values(
            node, list(node, node.first, [](const Node& part) { return part.has(kTarget); }));
      case Kind::LocalFunction: keyword(node, "local"); [[fallthrough]];
      case Kind::FunctionStatement:
        keyword(tree_[second], "function");
        expression(node.first);
        return function_body(tree_[second]);
      case Kind::CallStatement: return expression(node.first);
      case Kind::Do: return do_block(node.first);
      case Kind::While:
        keyword(node, "while");
        expression(node.first);
        return do_block(second);
      case Kind::Repeat:
        opened_block(tree_[node.first], "repeat");
        closer(tree_[node.first], "until");
        out_.space();
        return expression(second);
      case Kind::If: return clauses(node);
      case Kind::NumericFor:
      case Kind::GenericFor: {
        keyword(node, "for");
        const NodeId rest = names(node);
        spaced(node, node.kind == Kind::NumericFor ? "=" : "in");
        return do_block(values(node, rest));
      }
      case Kind::Return:
        token(node, "return");
        if (node.first != 0) out_.space();
        values(node, node.first);
        return;
      default: return token(node, "break");
    }
  }

  void assigned_values(const Node& node, NodeId first) {
    if (first == 0) return;
    spaced(node, "=");
    values(node, first);
  }

  void clauses(const Node& node) {
    for (NodeId id = node.first; id != 0; id = tree_[id].next) {
      const Node& clause = tree_[id];
      const Node* body = &tree_[clause.first];
      out_.start_statement();
      if (body->kind == Kind::Block) {
        opened_block(*body, "else");
      } else {
        keyword(clause, id == node.first ? "if" : "elseif");
        expression(clause.first);
        body = &tree_[body->next];
        opened_block(*body, "then");
      }
      if (clause.next == 0) closer(*body, "end");
    }
  }

  struct Step {
    const Node* node;
    bool encloses_first;
  };

  const Tree& tree_;
  TokenWriter out_;
  bool preserve_;
  std::vector<Step> spine_;  // the chains that are being printed, outermost node first
};

}  // namespace

void print(const Tree& tree, const PrintOptions& options, std::string& text, FileMap& map) {
  Printer(tree, options).print_file(text, map);
}

}  // namespace wowlua::syntax
