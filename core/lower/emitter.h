#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lower/analysis.h"
#include "lower/line_writer.h"

namespace wowlua::lowering {

// Writes a file in the order of its source, which is what keeps each statement on its line. Code
// that is written early and runs late, such as a field's initializer, becomes a function in place.
class Emitter {
 public:
  explicit Emitter(Analysis& analysis);

  std::string run();

 private:
  // What an expression stands next to, from the loosest to the tightest.
  enum class Position : uint8_t { Free, Operand, PowerBase, Prefix };

  struct Loop {
    uint32_t flag = 0;  // the temporary that says a `break` was meant
  };

  // What a class still has to do at its `end`.
  struct ClassWork {
    const Declaration* declared = nullptr;
    std::string name;
    std::string base;
    std::vector<std::string> slots;  // for functions that are written early
    size_t used_slots = 0;
    std::vector<std::string> fields;  // statements, for the constructor
    std::vector<std::string> late;    // statements, before it is finalized
    std::vector<std::string> statics;
    bool hides_statics = false;  // from its instances, which have members of those names
  };

  // Consecutive fields whose initializers share one function.
  struct FieldRun {
    size_t first;
    size_t end;
    std::string slot;
  };

  // emitter.cpp: names and the prologue.
  std::string fresh(std::string name) const;
  std::string temporary(uint32_t number) const { return fresh("__wl_t" + std::to_string(number)); }
  uint32_t new_temporary();
  std::string global(std::string_view name);
  // `__wl.name`, and asks for the slice that has it.
  std::string runtime(std::string_view name, std::string_view slice = "core");
  std::string setting_text(const ValuePath& path);
  std::string_view name_of(NodeId id) const { return tree_.names[tree_.name_of(tree_[id])]; }
  std::string variable(SymbolId symbol) const;
  std::string import_table(uint32_t import) const;
  std::string path_text(NodeId id);
  bool is_hoisted(SymbolId symbol) const;
  std::string prologue();
  bool mentions_any(NodeId names, uint32_t from, uint32_t to) const;
  bool uses_vararg(NodeId id) const;

  // emit_expressions.cpp
  void expression(NodeId id, Position position = Position::Free);
  void value(NodeId id, Position position = Position::Free);
  void single_value(NodeId id);
  void values(NodeId first);
  bool is_spliced(NodeId id) const;
  bool has_own_receiver(NodeId id) const;
  bool continues_run(NodeId id, NodeId parent) const;
  void leaf(NodeId id, Position position);
  void constant(NodeId id, Position position);
  void enclosed(NodeId id);
  void splice(NodeId id, uint32_t from, NodeId child);
  void continuation(NodeId id, NodeId parent);
  void open_operation(Op op);
  void backtick_string(NodeId id, Position position);
  void hole(NodeId id);
  void call_with_receiver(NodeId id);
  std::string member_name(NodeId id) const;
  // With `use`, as that mention of `super` needs it.
  std::string super_text(NodeId use = 0);
  std::string super_method(NodeId method);
  std::string self() const;

  // emit_preceding.cpp
  // Writes the statements that `id` needs, after which it is a plain expression.
  void prepare(NodeId id);
  void prepare_all(const std::vector<NodeId>& operands, bool holes = false);
  std::vector<NodeId> siblings(NodeId first) const;
  void prepare_chain(NodeId top, bool is_statement);
  void prepare_short_circuit(NodeId id, uint32_t& held);
  void prepare_operands(NodeId id, uint32_t& held);
  bool is_stable(NodeId id) const;
  // Evaluates it into the temporary `held`, which is made if it is 0.
  void hold(NodeId id, uint32_t& held);
  void save(NodeId id);
  void assign(std::string_view target, NodeId id);
  void fill_if_nil(std::string_view target, NodeId id);

  // emit_statements.cpp
  void block(NodeId id, bool followed = false);
  void close_block(NodeId id, std::string_view closer);
  void statement(NodeId id);
  bool open_scope(bool needed);
  void close_scope(bool opened);
  void call_statement(NodeId id);
  void if_statement(NodeId id);
  void for_statement(NodeId id);
  void while_statement(NodeId id);
  void repeat_statement(NodeId id);
  void loop_body(NodeId id, bool followed);
  void function(NodeId id, bool explicit_self = false, const std::function<void()>& on_entry = {});

  // emit_assignments.cpp
  void local(NodeId id);
  void names(NodeId owner);
  void destructuring(NodeId id);
  void assignment(NodeId id);
  void compound_assignment(NodeId id);

  // emit_declarations.cpp
  void declaration(const Declaration& declared);
  std::string export_table(uint32_t import);
  void import(const Declaration& declared);
  void local_declaration(const Declaration& declared);
  void enumeration(const Declaration& declared);
  void function_statement(NodeId id, const Declaration* declared);
  std::string decorators(const Declaration& declared, const std::string& holder,
                         const std::string& target);
  std::string decorator_context(const Declaration& declared);
  std::string published(const Declaration& declared, const std::string& value);
  void make_global(const Declaration& declared, std::string_view name, const std::string& value);
  void make_export(const Declaration& declared, std::string_view name, const std::string& value);
  void line(std::string_view statement);

  // emit_classes.cpp
  void class_declaration(const Declaration& declared);
  void open_class(const std::vector<const Declaration*>& members);
  std::vector<FieldRun> plan_fields(const std::vector<const Declaration*>& members);
  bool is_movable(const Declaration& field) const;
  std::string next_slot() { return class_.slots[class_.used_slots++]; }
  std::string member_target(const Declaration& declared);
  void mark_statics(const std::vector<const Declaration*>& members);
  void field_run(const std::vector<const Declaration*>& members, const FieldRun& run);
  void member(const Declaration& declared);
  std::string property_stores(NodeId constructor) const;
  void initialize_fields(NodeId constructor);
  void alias_self();
  void open_super_call();
  void close_super_call();
  void super_call(NodeId call);
  bool may_be_widget() const;
  void close_class(bool has_constructor, bool has_accessors);

  // emit_instruments.cpp
  const Routine* routine(NodeId function) const;
  std::string type_test(const std::vector<TypeOption>& options, const std::string& subject);
  void check_arguments(NodeId function);
  void checked_cast(NodeId id);
  std::pair<std::string, std::string> wrappers(NodeId function);
  // Each function that a statement or a class declares passes here, before its decorators.
  void wrap(NodeId function, const Declaration* declared, const std::string& target);
  void reflect(const std::string& value, const std::string& metadata);
  bool is_redirected(NodeId id) const;
  void redirected_call(NodeId id);

  Analysis& in_;
  const Tree& tree_;
  std::vector<Fact>& facts_;
  LineWriter out_;
  bool may_collide_ = false;  // the file has names that start with `__wl`
  bool needs_runtime_ = false;
  bool has_exports_ = false;
  bool has_own_meta_ = false;  // a library's, with its own `config` and `features`
  uint32_t temporaries_ = 0;   // in scope
  Loop loop_;
  ClassWork class_;
  const Declaration* member_ = nullptr;
  std::vector<NodeId> spine_;
  std::set<std::string, std::less<>> slices_;
  std::set<std::string> aliased_;  // globals that a local hides somewhere
  std::set<SymbolId> declared_;    // a module's functions that were not hoisted after all
};

}  // namespace wowlua::lowering
