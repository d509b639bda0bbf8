#include "order/linked_names.h"

#include <algorithm>

namespace wowlua {
namespace {

using TermKind = UsageTerm::Kind;
using FactKind = UsageFact::Kind;

constexpr size_t kLongestLineage = 32;
constexpr size_t kMostCallees = 32;
constexpr int kResultRounds = 2;  // `a():b():c()` is followed this far

bool is_write(FactKind kind) { return kind >= FactKind::Define && kind <= FactKind::Update; }

size_t count_terms(const SortInput& input) {
  size_t count = 0;
  for (const SortFile& file : input.files) count += file.summary ? file.summary->terms.size() : 0;
  return count;
}

}  // namespace

LinkedNames::LinkedNames(const SortInput& input)
    : input_(input), fields_(count_terms(input) / 2), links_(1) {
  terms_.reserve(count_terms(input));
  nodes_.reserve(terms_.capacity());
  for (TermId id = 0; id < kFirstOwnTerm; ++id) nodes_[add_node()].ours = id != kNoTerm;
  for (uint32_t file = 0; file <= input.files.size(); ++file) {
    first_term_.push_back(static_cast<uint32_t>(terms_.size()));
    first_function_.push_back(static_cast<uint32_t>(function_files_.size()));
    if (file < input.files.size() && input.files[file].summary != nullptr) {
      add_terms(file, *input.files[file].summary);
    }
  }
  merge_aliases();
  describe_nodes();
  resolve_terms();
  resolve_results();
}

uint32_t LinkedNames::add_node() {
  const auto id = static_cast<uint32_t>(nodes_.size());
  nodes_.push_back({.slot = id, .object = id});
  return id;
}

void LinkedNames::add_terms(uint32_t file, const UsageSummary& summary) {
  std::vector<NameId> keys;
  keys.reserve(summary.words.size());
  for (const std::string& word : summary.words) keys.push_back(words_.intern(word));
  for (TermId id = 0; id < summary.terms.size(); ++id) {
    const UsageTerm& source = summary.terms[id];
    Term made{.of = term(file, source.of)};
    if (source.kind == TermKind::Root) {
      made.node = id;
    } else if (source.kind == TermKind::Table || source.kind == TermKind::Function) {
      made.node = add_node();
      nodes_[made.node].ours = true;
      if (source.kind == TermKind::Function) {
        push(nodes_[made.node].functions, function(file, source.index));
      }
    } else if (source.kind != TermKind::Parameter) {
      const Term& parent = terms_[made.of];
      made.via_self = parent.via_self || source.kind == TermKind::Self;
      made.node = parent.node;
      if (source.kind == TermKind::Field) made.key = keys[source.index];
      if (source.kind == TermKind::Field && parent.node != 0) {
        made.node = fields_.insert(parent.node, made.key, static_cast<uint32_t>(nodes_.size()));
        if (made.node == nodes_.size()) {
          nodes_[add_node()].key = made.key;
          nodes_.back().next_field = std::exchange(nodes_[parent.node].first_field, made.node);
          ++nodes_[parent.node].fields;
        }
      }
    }
    terms_.push_back(made);
  }
  for (const UsageFunction& body : summary.functions) {
    function_files_.push_back(file);
    returned_.push_back(0);
    for (const UsageFact& fact : body.facts) {
      if (fact.kind == FactKind::Return) {
        returned_.back() = term(file, fact.value);
      } else if (is_write(fact.kind) || fact.kind >= FactKind::Class) {
        facts_.push_back({fact.kind, file, fact.term, fact.value});
      }
    }
  }
  for (const TermId id : summary.defined_later) {
    facts_.push_back({FactKind::Define, file, id, kNoTerm});
  }
}

// `a = b` makes the two one table only if that is all that `a` ever holds, or if `b` is a new table
// with no other name. Otherwise `current = a` and `current = b` would make `a` and `b` one.
void LinkedNames::merge_aliases() {
  const auto node_of = [&](const Fact& fact, TermId id) {
    return terms_[term(fact.file, id)].node;
  };
  for (const Fact& fact : facts_) {
    if (!is_write(fact.kind)) continue;
    ++nodes_[node_of(fact, fact.term)].writes;
    ++nodes_[node_of(fact, fact.value)].copies;
  }
  for (const Fact& fact : facts_) {
    if (!is_write(fact.kind) || fact.value == kNoTerm) continue;
    const TermKind kind = input_.files[fact.file].summary->terms[fact.value].kind;
    const uint32_t target = node_of(fact, fact.term);
    const uint32_t source = node_of(fact, fact.value);
    if (kind == TermKind::Function || target == 0 || source == 0) continue;
    if (nodes_[target].writes == 1 || source == kAddonTerm ||
        (kind == TermKind::Table && nodes_[source].copies == 1)) {
      merge(target, source);
    }
  }
}

uint32_t LinkedNames::find(uint32_t node, uint32_t Node::* parent) {
  while (nodes_[node].*parent != node) {
    node = nodes_[node].*parent = nodes_[nodes_[node].*parent].*parent;
  }
  return node;
}

// Fields of the same key then are one slot, and hold one object in turn.
void LinkedNames::merge(Object a, Object b) {
  std::vector<std::pair<Object, Object>> work{{a, b}};
  while (!work.empty()) {
    Object kept = find(work.back().first, &Node::object);
    Object gone = find(work.back().second, &Node::object);
    work.pop_back();
    if (kept == gone) continue;
    if (nodes_[kept].fields < nodes_[gone].fields) std::swap(kept, gone);
    nodes_[gone].object = kept;
    for (uint32_t next = nodes_[gone].first_field; next != 0;) {
      const uint32_t field = std::exchange(next, nodes_[next].next_field);
      const uint32_t twin = fields_.insert(kept, nodes_[field].key, field);
      if (twin == field) {
        nodes_[field].next_field = std::exchange(nodes_[kept].first_field, field);
        ++nodes_[kept].fields;
      } else {
        nodes_[find(field, &Node::slot)].slot = find(twin, &Node::slot);
        work.emplace_back(twin, field);
      }
    }
  }
}

void LinkedNames::describe_nodes() {
  for (uint32_t id = 0; id < nodes_.size(); ++id) {
    Node& node = nodes_[id];
    node.slot = find(id, &Node::slot);
    node.object = find(id, &Node::object);
    node.writes = 0;
    nodes_[node.object].ours |= node.ours;
  }
  methods_by_key_.resize(words_.size());
  for (const Fact& fact : facts_) {
    const Term& subject = terms_[term(fact.file, fact.term)];
    if (subject.node == 0) continue;
    Node& object = nodes_[nodes_[subject.node].object];
    const UsageTerm& value = input_.files[fact.file].summary->terms[fact.value];
    if (is_write(fact.kind)) {
      Node& slot = nodes_[nodes_[subject.node].slot];
      ++slot.writes;
      slot.defined |= fact.kind != FactKind::Update;
      if (value.kind != TermKind::Function) continue;
      push(object.functions, function(fact.file, value.index));
      ++methods_by_key_[subject.key];
    } else if (fact.kind == FactKind::Class) {
      object.is_class = object.opaque = true;
    } else {
      object.opaque = true;
      if (fact.kind == FactKind::Inherit && fact.value != kNoTerm) {
        push(object.bases, term(fact.file, fact.value));
      }
    }
  }
  for (Term& each : terms_) {
    each.slot = nodes_[each.node].slot;
    each.object = nodes_[each.node].object;
  }
}

// A field that its table never gets comes from a base that has it.
void LinkedNames::resolve_terms() {
  for (Term& each : terms_) {
    if (each.node == 0 || (each.key == kNoName && !each.via_self)) continue;
    const Term& parent = terms_[each.of];
    if (each.key == kNoName) {
      each.object = parent.object;
      continue;
    }
    if (nodes_[each.slot].writes > 0 ||
        (nodes_[parent.object].bases == 0 && parent.object == nodes_[parent.node].object)) {
      continue;
    }
    for (const Object table : lineage(parent.object)) {
      const Node& field = nodes_[fields_.find(table, each.key)];
      if (nodes_[field.slot].writes == 0) continue;
      each.slot = field.slot;
      each.object = field.object;
      break;
    }
  }
}

// The result of a constructor inherits from its class, and any other from what was returned.
void LinkedNames::resolve_results() {
  std::erase_if(facts_, [](const Fact& fact) {
    return fact.kind != FactKind::ResultOf || fact.value == kNoTerm;
  });
  for (int round = 0; round < kResultRounds; ++round) {
    const size_t resolved = std::erase_if(facts_, [&](const Fact& fact) {
      const uint32_t callee = term(fact.file, fact.value);
      const Node& value = nodes_[object(callee)];
      uint32_t base = 0;
      if (value.is_class) {
        base = callee;
      } else if (value.functions != 0) {
        base = returned_[links_[value.functions].value];
      } else if (key(callee) != kNoName && words_[key(callee)] == "new" &&
                 nodes_[object(terms_[callee].of)].is_class) {
        base = terms_[callee].of;
      }
      if (base == 0) return false;
      Node& result = nodes_[object(term(fact.file, fact.term))];
      push(result.bases, base);
      if (const uint32_t made = nodes_[object(base)].functions) {
        push(result.functions, links_[made].value);
      }
      return true;
    });
    if (resolved == 0) return;
    resolve_terms();
  }
}

// The table, then its bases, nearest first.
std::vector<LinkedNames::Object> LinkedNames::lineage(Object table) const {
  std::vector<Object> tables{table};
  size_t steps = 0;
  for (size_t i = 0; i < tables.size(); ++i) {
    for (uint32_t at = nodes_[tables[i]].bases; at != 0 && ++steps < kLongestLineage;
         at = links_[at].next) {
      const Object base = object(links_[at].value);
      if (base != 0 && !std::ranges::contains(tables, base)) tables.push_back(base);
    }
  }
  return tables;
}

void LinkedNames::push(uint32_t& list, uint32_t value) {
  links_.push_back({value, list});
  list = static_cast<uint32_t>(links_.size() - 1);
}

void LinkedNames::append_functions(Object value, std::vector<uint32_t>& to) const {
  for (uint32_t at = nodes_[value].functions; at != 0 && to.size() < kMostCallees;
       at = links_[at].next) {
    to.push_back(links_[at].value);
  }
}

LinkedNames::Callees LinkedNames::callees(uint32_t file, TermId callee) const {
  const Term& called = terms_[term(file, callee)];
  Callees found;
  Object table = called.object;
  if (called.key != kNoName && words_[called.key] == "new" && nodes_[called.slot].writes == 0) {
    table = object(called.of);
  }
  if (nodes_[table].is_class) {
    found.constructs = true;
    for (const Object each : lineage(table)) {
      append_functions(object_in(find_slot(each, "__init")), found.functions);
    }
    return found;
  }
  append_functions(called.object, found.functions);
  const bool may_be_overridden =
      called.via_self && called.key != kNoName && methods_by_key_[called.key] > 1;
  if (found.functions.size() > 1 || may_be_overridden) found.certainty = Certainty::Likely;
  return found;
}

LinkedNames::Slot LinkedNames::find_slot(Object table, std::string_view key) const {
  return nodes_[fields_.find(table, words_.find(key))].slot;
}

const UsageFunction& LinkedNames::body(uint32_t function) const {
  const uint32_t file = file_of(function);
  return input_.files[file].summary->functions[function - first_function_[file]];
}

std::string LinkedNames::spell(uint32_t file, TermId id) const {
  const UsageSummary& summary = *input_.files[file].summary;
  std::string path;
  for (; id >= kFirstOwnTerm; id = summary.terms[id].of) {
    if (summary.terms[id].kind != TermKind::Field) continue;
    path.insert(0, summary.words[summary.terms[id].index]).insert(0, ".");
  }
  if (id == kAddonTerm) return "ns" + path;
  return path.empty() ? "_G" : path.substr(1);
}

}  // namespace wowlua
