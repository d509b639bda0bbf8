#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lower/analysis.h"
#include "syntax/walk.h"

namespace wowlua::lowering {

// One walk of the tree. The bodies of functions come last, so that they see every class, enum and
// function of the file, wherever it is declared.
class Analyzer {
 public:
  explicit Analyzer(Analysis& analysis);

  void run();

 private:
  using Is = Meaning::Is;
  using Role = Binding::Role;

  static constexpr uint32_t kMostTemporaries = 32;

  // Where in the file the walk is.
  struct Frame {
    FunctionId function = 0;  // counted as the walk enters them
    size_t first_local = 0;
    NodeId loop = 0;                     // its Block
    const Declaration* owner = nullptr;  // the class
    const Declaration* member = nullptr;
    SymbolId self = 0;  // the member's
    bool before_super = false;
    NodeId name = 0;  // of the innermost function that has one and is no member
  };

  // A Function, or the initializer of an instance field.
  struct Postponed {
    NodeId node;
    SymbolId newest;
    Frame frame;
  };

  struct Closure {
    FunctionId parent = 0;
    uint32_t upvalues = 0;
    std::vector<SymbolId> imports;  // among those
  };

  // Sums up operands that are evaluated in order.
  struct Operands {
    Fact fact;
    uint32_t unsaved = 0;
    bool inert = true;
  };

  // analyzer.cpp: scopes, names and settings.
  bool scanning() const { return out_.context == nullptr; }
  Treatment& plan(const Declaration& declared) {
    return out_.plans[static_cast<size_t>(&declared - declarations_.data())];
  }
  Is is(NodeId id) const { return facts_[id].meaning == 0 ? Is::Unknown : out_.meaning(id).is; }
  std::string_view name_of(NodeId id) const { return tree_.names[tree_.name_of(tree_[id])]; }
  Place place(NodeId id) const;
  Place place(dialect::Span span) const { return tree_.place(span.at, span.end - span.at); }
  Place place(const Declaration& declared) const;
  void report(const char* code, std::string message, Place place, std::string help = {});
  MeaningId add(Meaning meaning);
  MeaningId meaning_of(const Export& item);
  SymbolId new_symbol(NameId name);
  void declare(SymbolId symbol);
  void declare_names(NodeId owner);
  SymbolId newest() const { return scope_.active().empty() ? 0 : scope_.active().back().symbol; }
  void restore_scope(SymbolId newest);
  void name(NodeId id);
  void check_binding(NodeId id, const Binding& binding);
  void use(SymbolId symbol);
  void capture(SymbolId symbol);
  std::string path_key(NodeId id) const;
  void mark_path(NodeId path, const Treatment* marked);
  void find_marked(NodeId id);
  // Null during a scan, and for one that does not exist.
  const Value* setting(const ValuePath& path);
  // One of the profile's keys.
  bool flag(const char* key);
  bool debug() { return out_.debug = flag("debug"); }
  std::string_view text_at(dialect::Span span) const {
    return tree_.source.substr(span.at, span.end - span.at);
  }

  // analyze_expressions.cpp
  void expression(NodeId id);
  // As expression(), but it may yet be the object of a link that folds.
  void reference(NodeId id);
  void leftmost(NodeId id);
  void gather(Operands& operands, NodeId id);
  void values(Operands& operands, NodeId first);
  void table(NodeId id);
  void backtick_string(NodeId id);
  const Value* constant(NodeId id);
  bool may_be_constant(NodeId id) const;
  void make_constant(NodeId id, Value value);
  void fold_operation(NodeId id);
  void binary(NodeId id);
  void fix_left_operand(NodeId id);
  void link(NodeId id);
  bool check_call(NodeId id);
  // `name` is what it is assigned to, if anything.
  void function(NodeId id, NodeId name);
  void function_body(NodeId id);

  // analyze_paths.cpp
  void settle(NodeId id);
  bool fold_link(NodeId id);
  void setting_link(NodeId id, const Value& key);
  void resolve_setting(NodeId id, ValuePath path);
  void module_link(NodeId id, const std::string& key);
  void enum_link(NodeId id, const Value& key);
  void asset(NodeId call);
  void note_deprecation(NodeId id);

  // analyze_flavors.cpp
  // A local counts as what it was declared with. Unless `surely`, even one that is assigned.
  bool is_flavor(NodeId id, bool surely) const;
  void compare_flavor(NodeId id);
  void resolve_flavor_text(NodeId comparison);
  void check_flavor_keys(NodeId index);

  // analyze_statements.cpp
  void statements(NodeId block);
  void block(NodeId id);
  void loop_body(NodeId id);
  void statement(NodeId id);
  void call_statement(NodeId id);
  void target(NodeId id);
  void assignment(NodeId id);
  void local(NodeId id);
  void assigned_values(Operands& operands, NodeId statement, NodeId first);
  void destructuring(NodeId id);
  void function_statement(NodeId id, uint32_t start);
  void if_statement(NodeId id);
  void for_statement(NodeId id);
  void repeat_statement(NodeId id);

  // analyze_declarations.cpp
  void hoist();
  bool is_hoisted_function(NodeId statement) const;
  void declaration(NodeId id);
  void delete_names(const Declaration& declared);
  void local_declaration(const Declaration& declared);
  void function_declaration(const Declaration& declared, uint32_t start);
  SymbolId define(const Declaration& declared);
  void enumeration(const Declaration& declared);
  void enum_members(const Declaration& declared);
  void publish(const Declaration& declared, SymbolId symbol);
  void check_overload(const Declaration& declared, const Declaration* next, NodeId statement = 0);

  // analyze_imports.cpp
  void import(const Declaration& declared);
  void check_unknown_imports();
  void relieve_closures();
  void import_meta(const Declaration& declared);
  void import_name(const Declaration& declared, const dialect::Entry& entry);
  const ImportedModule* imported(uint32_t position) const;
  void ambient(const Declaration& declared, const std::string& prefix, Exports* module);
  void collect_deferred(NodeId function, const std::string& name);

  // analyze_decorators.cpp
  std::optional<Core> core_of(const dialect::Decorator& decorator) const;
  // Decides its `@if`, and returns whether it is kept.
  bool survives(const Declaration& declared);
  void condition(const Declaration& declared, const dialect::Decorator& decorator);
  void core_decorators(const Declaration& declared);
  void core_decorator(const Declaration& declared, const dialect::Decorator& decorator, Core core);
  std::string text_argument(const dialect::Decorator& decorator, bool required);
  void script(const Declaration& declared, const dialect::Decorator& decorator);
  void user_decorators(const Declaration& declared);
  void debug_only(const Declaration& declared, NodeId function);

  // analyze_classes.cpp
  void class_declaration(const Declaration& declared);
  void base(const Declaration& declared);
  std::string native_type(NodeId path);
  void member(const Declaration& declared);
  void add_member(const Declaration& declared, NameId name, uint8_t kind, const Place& where);
  void check_member_name(const Declaration& declared);
  void check_constructor_scope();
  void super_member(NodeId id);
  void find_super_call(NodeId block);
  void super_name(NodeId id);
  void super_link(NodeId id);

  // analyze_library.cpp
  MeaningId library_meaning(uint32_t import, const std::string& name, dialect::Span where);
  void library_link(NodeId id, const std::string& key);
  void check_library_value(NodeId id);
  bool library_call(NodeId id);
  bool color_call(NodeId id, const std::string& name);
  std::string location_in_function(NodeId id);
  bool debug_call(NodeId id, const std::string& name);
  bool keep_call(NodeId id);
  bool replace_call(NodeId id, Value value);
  bool redirect(NodeId id, ValuePath path, std::vector<Value> leading);
  void drop_stripped_imports();
  std::string source_text(NodeId id) const;
  std::string written_name(NodeId call);
  std::string static_type(NodeId id);

  // analyze_claims.cpp
  const std::string* text_of(NodeId id);
  NodeId field_of(NodeId table, std::string_view key);
  void claim(NodeId call);
  void check_conditional(NodeId id, bool for_visibility);
  void claim_command(NodeId id);
  void check_subcommand(NodeId definition);
  void claim_variable(NodeId call);
  void claim_binding(NodeId call, bool is_header);
  void check_library_decorator(const Declaration& declared, const dialect::Decorator& decorator,
                               const Provenance& from);

  // analyze_instruments.cpp
  std::string_view annotation(NodeId id);
  std::string routine_name(NodeId path, const Declaration* member) const;
  std::optional<bool> option(const Declaration* declared, Core core, std::string_view name);
  std::optional<Check> check_of(NodeId id, uint32_t position);
  std::vector<Check> argument_checks(NodeId function);
  void check_cast(NodeId id);
  void instrument(NodeId function, NodeId path, const Declaration* declared);

  // analyze_reflection.cpp
  void need_reflection(std::string_view what, const Place& where);
  Value describe_decorators(const Declaration& declared);
  void describe_signature(NodeId function, Value& about);
  void describe_class(const Declaration& declared, Value& about);
  void describe_accessor(const Declaration& declared, Value member, std::vector<Value>& properties);
  void reflect(NodeId statement, const Declaration* declared);

  Analysis& out_;
  const Instruments tools_;
  Tree& tree_;
  std::vector<Fact>& facts_;
  std::vector<Binding>& bindings_;
  const std::vector<Declaration>& declarations_;
  Scope scope_;
  Frame frame_;
  uint32_t depth_ = 0;          // of blocks
  uint32_t in_until_ = 0;       // a function there cannot be postponed
  bool read_constant_ = false;  // of another module
  NodeId call_statement_ = 0;   // its Call
  std::vector<NodeId> spine_;
  std::vector<NodeId> flavor_uses_;  // comparisons and lookups that wait for the end of the walk
  std::vector<std::pair<SymbolId, Diagnostic>> unknown_imports_;  // that may be types
  std::vector<Postponed> postponed_;
  std::vector<Closure> closures_;
  std::vector<bool> is_marked_;  // by name: whether a key of `marked_` ends in it
  std::map<std::string, const Treatment*> marked_;  // globals and fields with core decorators
  std::set<NameId> type_names_;
  std::set<std::pair<NodeId, NameId>> interfaces_;  // with their Block
  NodeId block_ = 0;
  std::pair<NodeId, NodeId> assigned_;          // a value, and the one name that it goes to
  std::vector<dialect::Span> annotations_;      // by node, once one is needed
  std::set<uint32_t> called_imports_;           // through the runtime
  std::map<std::string, uint8_t> own_members_;  // of the class, as in its shape
};

}  // namespace wowlua::lowering
