#pragma once

#include <string>
#include <vector>

#include "order/pair_table.h"
#include "order/sort.h"
#include "syntax/names.h"

namespace wowlua {

// Joins the summaries of all files: which terms are one name, which hold one value, and which
// functions a call reaches. Terms and functions are numbered across files here.
class LinkedNames {
 public:
  using Slot = uint32_t;    // a name, however it is reached; 0 is none
  using Object = uint32_t;  // a value; 0 is none

  struct Callees {
    std::vector<uint32_t> functions;
    Certainty certainty = Certainty::Sure;
    bool constructs = false;  // they get a `self` that the call does not pass
  };

  explicit LinkedNames(const SortInput& input);

  // Slots and objects are below this.
  size_t size() const { return nodes_.size(); }
  size_t word_count() const { return words_.size(); }
  uint32_t function_count() const { return first_function_.back(); }
  uint32_t term(uint32_t file, TermId id) const { return first_term_[file] + id; }
  uint32_t function(uint32_t file, uint32_t index) const { return first_function_[file] + index; }
  uint32_t file_of(uint32_t function) const { return function_files_[function]; }
  const UsageFunction& body(uint32_t function) const;

  // What reading a term gives: its own slot, or one that it inherits.
  Slot slot(uint32_t term) const { return terms_[term].slot; }
  Object object(uint32_t term) const { return terms_[term].object; }
  // What writing it changes.
  Slot own_slot(uint32_t term) const { return nodes_[terms_[term].node].slot; }
  NameId key(uint32_t term) const { return terms_[term].key; }
  NameId find_word(std::string_view text) const { return words_.find(text); }
  Slot find_slot(Object table, std::string_view key) const;
  Object object_in(Slot slot) const { return nodes_[slot].object; }
  Object root(TermId id) const { return nodes_[id].object; }

  // Whether any code of the package, whenever it runs, gives the name its first value.
  bool is_defined(Slot slot) const { return nodes_[slot].defined; }
  // Whether the package stores its value under another name.
  bool is_copied(Slot slot) const { return nodes_[slot].copies > 0; }
  // Whether the package makes the table, or gets it from a call.
  bool is_ours(Object table) const { return nodes_[table].ours; }
  // Whether it may have fields that no summary shows.
  bool is_opaque(Object table) const { return nodes_[table].opaque; }

  Callees callees(uint32_t file, TermId callee) const;
  // For messages: `ns.bank.open`.
  std::string spell(uint32_t file, TermId id) const;

 private:
  // A table or a path. As a slot it may be merged with other slots, and as an object with others.
  struct Node {
    Slot slot = 0;      // union-find
    Object object = 0;  // the same
    NameId key = kNoName;
    uint32_t first_field = 0;
    uint32_t next_field = 0;
    uint32_t fields = 0;
    uint32_t writes = 0;
    uint32_t copies = 0;     // the names that it is assigned to
    uint32_t functions = 0;  // the first of a list in links_
    uint32_t bases = 0;      // the same, of terms
    bool defined = false;
    bool ours = false;
    bool opaque = false;
    bool is_class = false;
  };
  struct Term {
    uint32_t node = 0;
    uint32_t of = 0;
    NameId key = kNoName;
    Slot slot = 0;
    Object object = 0;
    bool via_self = false;
  };
  struct Fact {
    UsageFact::Kind kind;
    uint32_t file;
    TermId term;
    TermId value;
  };
  struct ListItem {
    uint32_t value = 0;
    uint32_t next = 0;
  };

  void add_terms(uint32_t file, const UsageSummary& summary);
  uint32_t add_node();
  void merge_aliases();
  void merge(Object a, Object b);
  uint32_t find(uint32_t node, uint32_t Node::* parent);
  void describe_nodes();
  void resolve_terms();
  void resolve_results();
  std::vector<Object> lineage(Object table) const;
  void push(uint32_t& list, uint32_t value);
  void append_functions(Object value, std::vector<uint32_t>& to) const;

  const SortInput& input_;
  Names words_;
  PairTable fields_;  // from an object and a key to a node
  std::vector<Node> nodes_;
  std::vector<Term> terms_;
  std::vector<Fact> facts_;  // those that shape tables
  std::vector<ListItem> links_;
  std::vector<uint32_t> first_term_;
  std::vector<uint32_t> first_function_;
  std::vector<uint32_t> function_files_;
  std::vector<uint32_t> returned_;        // by function: a term
  std::vector<uint32_t> methods_by_key_;  // how many functions are stored under each word
};

}  // namespace wowlua
