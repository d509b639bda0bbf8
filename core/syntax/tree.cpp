#include "syntax/tree.h"

#include <algorithm>
#include <format>

#include "support/text.h"
#include "syntax/walk.h"

namespace wowlua::syntax {
namespace {

template <class Item>
size_t bytes_of(const std::vector<Item>& items) {
  return items.capacity() * sizeof(Item);
}

}  // namespace

Tree::Tree(std::string_view text)
    : source(text), names(std::min<size_t>(text.size() / 128, 1024)), symbols(1), functions(1) {}

NodeId Tree::after_names(NodeId id) const {
  NodeId child = nodes[id].first;
  while (nodes[child].kind == Kind::Declare) child = nodes[child].next;
  return child;
}

NodeId Tree::body_of(NodeId id) const {
  NodeId child = nodes[id].first;
  while (nodes[child].kind != Kind::Block) child = nodes[child].next;
  return child;
}

std::vector<NodeId> Tree::parents() const {
  std::vector<NodeId> result(nodes.size());
  // Two loops without a branch are much faster than following each list.
  for (NodeId id = 1; id < size(); ++id) result[nodes[id].first] = id;
  for (NodeId id = 1; id < size(); ++id) result[nodes[id].next] = result[id];
  return result;
}

NodeId Tree::synthesize(Kind kind, uint32_t at, uint32_t value, NodeId first) {
  return add({.kind = kind, .flags = kSynthetic, .at = at, .value = value, .first = first});
}

SymbolId Tree::add_symbol(NameId name, FunctionId function) {
  symbols.push_back({.name = name, .spelling = name, .function = function});
  return static_cast<SymbolId>(symbols.size() - 1);
}

void Tree::replace(NodeId id, NodeId with) {
  constexpr uint16_t kOfThePlace = kSemicolon | kBreakBefore;
  Node moved = nodes[with];
  moved.next = nodes[id].next;
  moved.flags =
      static_cast<uint16_t>((moved.flags & ~kOfThePlace) | (nodes[id].flags & kOfThePlace));
  nodes[id] = moved;
  nodes[with] = {};
}

void Tree::discard(NodeId id) {
  walk_up(*this, id, [&](NodeId inner) {
    Node& node = nodes[inner];
    if (node.kind == Kind::Variable) {
      --(node.has(kTarget) ? symbols[node.value].writes : symbols[node.value].reads);
    }
    node.kind = Kind::Removed;
    node.first = 0;
  });
}

void Tree::remove_statement(NodeId id) {
  auto comment = std::ranges::lower_bound(comments, nodes[id].at, {}, &Comment::at);
  for (; comment != comments.end() && comment->at < nodes[id].value; ++comment) {
    comment->removed = !comment->license;
  }
  discard(id);
}

void Tree::prune() {
  for (Node& block : nodes) {
    if (block.kind != Kind::Block) continue;
    for (NodeId* link = &block.first; *link != 0;) {
      if (nodes[*link].kind == Kind::Removed) {
        *link = nodes[*link].next;
      } else {
        link = &nodes[*link].next;
      }
    }
  }
}

void Tree::respell(Node& literal, std::string text) {
  const uint32_t length =
      literal.has(kRespelled) ? spellings[literal.value].source_length : literal.value;
  literal.value = static_cast<uint32_t>(spellings.size());
  literal.set(kRespelled);
  literal.clear(kMultiline);
  spellings.push_back({std::move(text), length});
}

std::vector<bool> Tree::global_names() const {
  std::vector<bool> result(names.size());
  for (const Node& node : nodes) {
    if (node.kind == Kind::Global) result[node.value] = true;
  }
  return result;
}

uint32_t Tree::line_of(uint32_t at) const {
  const auto after = std::upper_bound(line_starts.begin() + 1, line_starts.end(), at);
  return static_cast<uint32_t>(after - line_starts.begin() - 1);
}

Place Tree::place(uint32_t at, uint32_t length) const {
  const uint32_t line = line_of(at);
  const uint32_t column = at - line_starts[line] + 1;
  std::string_view token = source.substr(at, length);
  const auto width = static_cast<uint32_t>(take_line(token).size());
  return {.line = line + 1, .column = column, .end_column = column + std::max(width, 1U)};
}

FunctionId Tree::function_at(uint32_t at) const {
  const auto after = std::ranges::upper_bound(functions, at, {}, &FunctionInfo::at);
  auto id = static_cast<FunctionId>(after - functions.begin() - 1);
  while (at >= functions[id].end) id = functions[id].parent;
  return id;
}

std::string Tree::describe(FunctionId function) const {
  if (function == 0) return "the main chunk";
  const uint32_t line = line_of(functions[function].at) + 1;
  const std::string_view rest = source.substr(functions[function].at + std::size("function") - 1);
  const std::string_view name = trim(rest.substr(0, rest.find_first_of("(-")));
  return name.empty() ? std::format("the function at line {}", line)
                      : std::format("function `{}` (line {})", name, line);
}

size_t Tree::bytes() const {
  return sizeof(Tree) + bytes_of(nodes) + names.bytes() + bytes_of(symbols) + bytes_of(functions) +
         bytes_of(comments) + bytes_of(line_starts);
}

}  // namespace wowlua::syntax
