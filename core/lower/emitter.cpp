#include "lower/passes.h"

#include <algorithm>
#include <array>
#include <format>
#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "lower/constants.h"
#include "lower/line_writer.h"
#include "support/text.h"
#include "syntax/literals.h"
#include "syntax/operators.h"
#include "syntax/walk.h"

namespace wowlua::lower {
namespace {

using dialect::kStatic;
using Is = Meaning::Is;

bool is_per_package(const ValuePath& path) { return path[0] == "config" || path[0] == "features"; }

// Writes a file as Lua, in the order of its source. That keeps each statement on its line, so the
// line in an error of the game is the author's own. It also means that nothing can be moved: code
// that is written early and runs late, such as a field's initializer or a decorator, becomes a
// function where it stands, and is called where it is needed.
//
// Every name that it makes up starts with `__wl`, and passes through fresh().
class Emitter {
 public:
  explicit Emitter(Analysis& analysis)
      : in_(analysis),
        tree_(analysis.tree),
        facts_(analysis.facts),
        out_(tree_, analysis.syntax),
        slices_(analysis.lowered.slices.begin(), analysis.lowered.slices.end()) {
    for (NameId id = 0; id < tree_.names.size(); ++id)
      may_collide_ |= tree_.names[id].starts_with("__wl");
  }

  std::string run() {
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

 private:
  // What an expression stands next to, from the loosest to the tightest. This decides whether
  // generated text needs parentheses.
  enum class Position : uint8_t { Free, Operand, PowerBase, Prefix };

  // The class that is being written, and what it still has to do at its `end`.
  struct ClassWork {
    const Declaration* declared = nullptr;
    std::string name;
    std::string base;                // the local that holds the base class
    std::vector<std::string> slots;  // the variables for functions that are written early
    size_t used_slots = 0;
    std::vector<std::string> fields;   // statements for the constructor
    std::vector<std::string> late;     // statements to run before the class is finalized
    std::vector<std::string> statics;  // and after that
    bool hides_statics = false;        // from its instances, which have members of those names
  };

  // Consecutive fields whose initializers share one function.
  struct FieldRun {
    size_t first;
    size_t end;
    std::string slot;
  };

  // ---- Names, and the prologue

  std::string temporary(uint32_t number) const { return fresh("__wl_t" + std::to_string(number)); }

  // The locals that generated code turned out to need. They go ahead of the first statement.
  std::string prologue() {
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
    if (in_.gathers_imports)
      parts.push_back(std::format("local {} = {{}};", fresh("__wl_imports")));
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
  bool is_hoisted(SymbolId symbol) const {
    const Binding& binding = in_.bindings[symbol];
    if (binding.role != Binding::Role::Hoisted || binding.defined_at == UINT32_MAX) return false;
    const Export* item = in_.meanings[binding.meaning].item;
    if (item != nullptr && item->kind == Export::Kind::Enum) return tree_.symbols[symbol].reads > 0;
    if (item != nullptr && item->stripped) return binding.exported;
    return binding.exported || binding.defined_at == 0 ||
           tree_.symbols[symbol].first_use < binding.defined_at - 1;
  }

  // `name`, with a number after it if the file has that name itself.
  std::string fresh(std::string name) const {
    if (!may_collide_ || !tree_.names.contains(name)) return name;
    for (int suffix = 2;; ++suffix) {
      std::string other = std::format("{}_{}", name, suffix);
      if (!tree_.names.contains(other)) return other;
    }
  }

  uint32_t new_temporary() { return ++temporaries_; }

  // How generated code reads a global: through an alias, if a local anywhere in the file hides it.
  std::string global(std::string_view name) {
    const NameId id = tree_.names.find(name);
    if (id == kNoName || !in_.is_local[id]) return std::string(name);
    return fresh("__wl_" + *aliased_.emplace(name).first);
  }

  // `__wl.name`, and asks for the slice that has it.
  std::string runtime(std::string_view name, std::string_view slice = "core") {
    needs_runtime_ = true;
    if (!slices_.contains(slice)) slices_.emplace(slice);
    return fresh("__wl").append(".").append(name);
  }

  std::string setting_text(const ValuePath& path) {
    std::string text = runtime("meta");
    if (in_.context->origin == ModuleContext::Origin::Library &&
        (path.empty() || is_per_package(path))) {
      has_own_meta_ = true;
      text = fresh("__wl_meta");
    }
    for (const std::string& key : path) text += field_text(key);
    return text;
  }

  std::string variable(SymbolId symbol) const {
    const Binding& binding = in_.bindings[symbol];
    if (!binding.lazy) return std::string(tree_.names[tree_.symbols[symbol].name]);
    return import_table(binding.import) +
           (binding.original != kNoName ? field_text(tree_.names[binding.original]) : "");
  }

  // Where a lazy import keeps its module's exports.
  std::string import_table(uint32_t import) const {
    return in_.gathers_imports ? std::format("{}.m{}", fresh("__wl_imports"), import + 1)
                               : fresh(std::format("__wl_m{}", import + 1));
  }

  // A chain of names, with a dot for any colon.
  std::string path_text(NodeId id) {
    std::string text;
    walk_up(tree_, id, [&](NodeId part) {
      const Node& node = tree_[part];
      if (const Value* known = in_.folded(part)) {
        text = "(" + lua_text(*known) + ")";
      } else if (facts_[part].has(kSuper)) {
        text = super_text();
      } else if (in_.is(part) == Is::Setting) {
        text = setting_text(in_.meaning(part).path);
      } else if (node.kind == Kind::Variable) {
        text = variable(node.value);
      } else {
        text.append(node.kind == Kind::Global ? "" : ".").append(member_name(part));
      }
    });
    return text;
  }

  // Whether the text from `from` to `to` may mention one of the Declare nodes from `names` on. It
  // goes by the text, so it may see a name where there is none.
  bool mentions_any(NodeId names, uint32_t from, uint32_t to) const {
    const std::string_view text = tree_.source.substr(from, to - from);
    for (; tree_[names].kind == Kind::Declare; names = tree_[names].next) {
      const std::string_view name = in_.name_of(names);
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

  bool uses_vararg(NodeId id) const {
    bool found = false;
    walk_down(tree_, id, [&](NodeId inner) {
      found |= tree_[inner].kind == Kind::Vararg;
      return tree_[inner].kind != Kind::Function;
    });
    return found;
  }

  // ---- Expressions

  // Writes an expression, starting on the line where the source starts it.
  void value(NodeId id, Position position = Position::Free) {
    out_.move_to(tree_.start_of(id));
    expression(id, position);
  }

  // As value(), but a call or `...` is cut to one value.
  void single_value(NodeId id) {
    const bool enclose =
        is_multiple(tree_[id].kind) && facts_[id].temporary == 0 && !in_.folded(id);
    out_.move_to(tree_.start_of(id));
    if (enclose) out_ << "(";
    expression(id);
    if (enclose) out_ << ")";
  }

  void values(NodeId first) {
    for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
      if (id != first) out_ << ", ";
      value(id);
    }
  }

  // Whether a method call is written as a plain call, with its object as the first argument.
  bool has_own_receiver(NodeId id) const {
    const NodeId callee = tree_[id].first;
    return tree_[id].kind == Kind::Call && tree_[callee].kind == Kind::Method &&
           (facts_[callee].temporary != 0 || facts_[tree_[callee].first].has(kSuper));
  }

  // Whether a node of a chain is written as its left operand, and then continuation().
  bool is_spliced(NodeId id) const {
    const Fact& fact = facts_[id];
    if (!leans_left(tree_[id].kind) || fact.temporary != 0 ||
        (fact.traits & (kRewritten | kEnclosed | kForwards | kChecked)) != kRewritten) {
      return false;
    }
    const Is is = in_.is(id);
    return is != Is::Constant && is != Is::Setting && is != Is::EmptyTable &&
           !has_own_receiver(id) && !is_redirected(id);
  }

  // `a | b | c` becomes one call of `bit.bor`, so only its outermost operator opens and closes one.
  bool continues_run(NodeId id, NodeId parent) const {
    const Op op = tree_[id].op;
    return tree_[parent].op == op && op >= Op::BitOr && op <= Op::BitAnd;
  }

  void open_operation(Op op) {
    out_ << global(is_bitwise(op) ? "bit" : "math") << "." << operator_of(op).text << "(";
  }

  // A chain may be of any length, so this loops over it instead of recursing.
  void expression(NodeId id, Position position = Position::Free) {
    const size_t base = spine_.size();
    for (NodeId parent = 0; is_spliced(id); parent = id, id = tree_[id].first) {
      const Node& node = tree_[id];
      spine_.push_back(id);
      position = node.kind != Kind::Binary ? Position::Prefix
                 : node.op == Op::Power    ? Position::PowerBase
                 : is_bitwise(node.op)     ? Position::Free
                                           : Position::Operand;
      if (node.op >= Op::FloorDivide && !continues_run(id, parent)) open_operation(node.op);
      if (facts_[id].has(kComparesFlavor)) out_ << runtime("flavorId", "flavor") << "(";
    }
    leaf(id, position);
    while (spine_.size() > base) {
      id = spine_.back();
      spine_.pop_back();
      continuation(id, spine_.size() > base ? spine_.back() : 0);
    }
  }

  // Writes all of a node that follows its left operand.
  void continuation(NodeId id, NodeId parent) {
    const Node& node = tree_[id];
    const NodeId right = tree_[node.first].next;
    const uint32_t from = in_.end_of(node.first);
    if (node.kind == Kind::Field || node.kind == Kind::Method) {
      out_.copy(from, node.at);
      out_ << member_name(id);
      out_.move_to(in_.end_of(id));
    } else if (node.kind != Kind::Binary) {
      const bool enclose = node.has(kBare) && facts_[right].has(kEnclosed);
      if (enclose) out_ << "(";
      splice(id, from, right);
      if (enclose) out_ << ")";
    } else if (facts_[id].has(kComparesFlavor)) {
      out_ << ") " << operator_of(node.op).text << " " << runtime("flavorId", "flavor") << "(";
      value(right);
      out_ << ")";
    } else if (node.op < Op::FloorDivide) {
      out_.copy(from, tree_.start_of(right));
      expression(right, Position::Operand);
    } else {
      if (node.op == Op::FloorDivide) {
        out_ << " / ";
        value(right, Position::Operand);
      } else {
        out_ << ", ";
        single_value(right);
      }
      if (!continues_run(id, parent)) out_ << ")";
    }
  }

  // Copies the rest of a node from `from` on, but for `child` and its siblings.
  void splice(NodeId id, uint32_t from, NodeId child) {
    const Position position = tree_[id].kind == Kind::Unary ? Position::Operand : Position::Free;
    const auto write = [&](NodeId part) {
      if (!facts_[part].has(kRewritten) && facts_[part].temporary == 0) return;
      out_.copy(from, tree_.start_of(part));
      expression(part, position);
      from = in_.end_of(part);
    };
    for (; child != 0; child = tree_[child].next) {
      if (tree_[child].kind == Kind::NamedItem || tree_[child].kind == Kind::KeyedItem) {
        for (const NodeId part : tree_.children(child)) write(part);
      } else {
        write(child);
      }
    }
    out_.copy(from, in_.end_of(id));
  }

  // Writes a node that is not spliced.
  void leaf(NodeId id, Position position) {
    const Node& node = tree_[id];
    const Fact& fact = facts_[id];
    if (fact.temporary != 0) {
      out_ << temporary(fact.temporary);
    } else if (!fact.has(kRewritten)) {
      out_.copy(tree_.start_of(id), in_.end_of(id));
    } else if (in_.folded(id) != nullptr) {
      constant(id, position);
    } else if (fact.has(kEnclosed)) {
      enclosed(id);
    } else if (fact.has(kChecked)) {
      checked_cast(id);
    } else if (fact.has(kForwards)) {
      const NodeId right = tree_.second(id);
      is_multiple(tree_[right].kind) ? single_value(right) : value(right, position);
    } else if (in_.is(id) == Is::Setting) {
      out_.move_to(in_.end_of(id));
      out_ << setting_text(in_.meaning(id).path);
    } else if (in_.is(id) == Is::EmptyTable) {
      out_.move_to(in_.end_of(id));
      out_ << (position == Position::Prefix ? "({})" : "{}");
    } else if (fact.has(kCopied) && in_.bindings[node.value].assigned_elsewhere) {
      // `or` makes Lua copy the value here and now.
      out_.move_to(node.at);
      out_ << std::format("({0} or {0})", variable(node.value));
    } else if (fact.has(kSuper)) {
      out_.move_to(node.at);
      out_ << super_text(id);
    } else if (node.kind == Kind::Variable || node.kind == Kind::Global) {
      out_.move_to(node.at);
      out_ << (node.kind == Kind::Variable ? variable(node.value) : path_text(id));
    } else if (node.kind == Kind::Call) {
      is_redirected(id) ? redirected_call(id) : call_with_receiver(id);
    } else if (node.kind == Kind::Template) {
      backtick_string(id, position);
    } else if (node.kind == Kind::Function) {
      out_.move_to(node.at);
      const auto [before, after] = wrappers(id);
      out_ << before << "function";
      function(id);
      out_ << after;
    } else if (node.op == Op::BitNot) {
      open_operation(node.op);
      single_value(node.first);
      out_ << ")";
    } else if (node.has(kRespelled)) {
      out_ << tree_.text(node);
    } else {
      splice(id, node.at, node.first);
    }
  }

  void constant(NodeId id, Position position) {
    const Value& known = *in_.folded(id);
    const bool enclose =
        position == Position::Prefix || (position == Position::PowerBase && known.number < 0);
    // A `(` that follows must not start a line.
    if (position == Position::Prefix) out_.move_to(in_.end_of(id));
    out_ << (enclose ? "(" + lua_text(known) + ")" : lua_text(known));
  }

  // Writes the expression and its statements as a function that is called in place.
  void enclosed(NodeId id) {
    const std::string_view rest = uses_vararg(id) ? "(...)" : "()";
    const uint32_t outer = temporaries_;
    facts_[id].clear(kEnclosed);
    out_ << "(function" << rest;
    prepare(id);
    out_.statement() << "return ";
    expression(id);
    out_.keyword("end)") << rest;
    temporaries_ = outer;
    facts_[id].temporary = 0;
    facts_[id].set(kEnclosed);
  }

  // Writes one part of a backtick string, as a string.
  void hole(NodeId id) {
    if (facts_[id].has(kStringified)) return expression(id);
    out_.move_to(tree_.start_of(id));
    if (const std::optional<Value> known = in_.value_of(id)) {
      out_ << quote_string(display(*known));
    } else {
      out_ << global("tostring") << "(";
      single_value(id);
      out_ << ")";
    }
  }

  void backtick_string(NodeId id, Position position) {
    // Each `..` takes one of Lua's 200 levels of nesting, and a register.
    constexpr size_t kGroup = 40;
    const std::vector<NodeId> parts = siblings(tree_[id].first);
    const auto write = [&](const auto& self, size_t from, size_t count, bool enclose) -> void {
      if (count == 1) return hole(parts[from]);
      size_t step = 1;
      while (step * kGroup < count) step *= kGroup;
      if (enclose) out_ << "(";
      for (size_t done = 0; done < count; done += step) {
        if (done > 0) out_ << " .. ";
        self(self, from + done, std::min(step, count - done), true);
      }
      if (enclose) out_ << ")";
    };
    write(write, 0, parts.size(), position != Position::Free);
  }

  void call_with_receiver(NodeId id) {
    const NodeId callee = tree_[id].first;
    const NodeId object = tree_[callee].first;
    const bool is_super = facts_[object].has(kSuper);
    out_.move_to(tree_[id].at);
    out_ << (facts_[callee].temporary != 0 ? temporary(facts_[callee].temporary)
                                           : super_method(callee))
         << "(";
    const bool has_receiver = !is_super || (member_ != nullptr && !member_->has(dialect::kStatic));
    if (!is_super) {
      expression(object);
    } else if (has_receiver) {
      out_ << self();
    }
    if (has_receiver && tree_[callee].next != 0) out_ << ", ";
    values(tree_[callee].next);
    out_.move_to(in_.end_of(id) - (tree_[id].has(kBare) ? 0 : 1));
    out_ << ")";
  }

  std::string member_name(NodeId id) const {
    std::string name(in_.name_of(id));
    const auto found = in_.context->renames.find(name);
    return found != in_.context->renames.end() ? found->second : name;
  }

  std::string self() const {
    return member_ != nullptr && in_.plan(*member_).aliases_self ? fresh("__wl_self") : "self";
  }

  // With `use`, as that mention of `super` needs it.
  std::string super_text(NodeId use = 0) {
    if (facts_[use].has(kThroughSelf))
      return std::format("{}({}, {})", runtime("super", "super"), class_.base, self());
    if (in_.plan(*class_.declared).base != Treatment::Base::Native) return class_.base;
    return global("getmetatable") + "(" + self() + ").__index";
  }

  std::string super_method(NodeId method) {
    const std::string name = "." + member_name(method);
    const ClassShape* base = in_.plan(*class_.declared).inherited;
    if (base == nullptr || base->widget.empty() || member_ == nullptr ||
        member_->has(dialect::kStatic) ||
        (base->kinds(in_.name_of(method)) & ClassShape::kMethod) != 0) {
      return super_text(tree_[method].first) + name;
    }
    // No ancestor has such a method, so it is most likely the game's own.
    std::string native = global("getmetatable") + "(" + self() + ").__index" + name;
    if (base->kinds(in_.name_of(method), true) != 0) return native;
    return "(" + super_text() + name + " or " + native + ")";
  }

  // ---- The statements that `?.` and `??` need ahead of the one that holds them
  //
  // Whatever is evaluated before them is saved first, which keeps both the order and the lines.

  // The operands from `first` on, with each table item taken apart into key and value.
  std::vector<NodeId> siblings(NodeId first) const {
    std::vector<NodeId> result;
    for (NodeId id = first; id != 0 && tree_[id].kind != Kind::Block; id = tree_[id].next) {
      if (tree_[id].kind == Kind::NamedItem || tree_[id].kind == Kind::KeyedItem) {
        for (const NodeId part : tree_.children(id)) result.push_back(part);
      } else {
        result.push_back(id);
      }
    }
    return result;
  }

  // Whether the expression may be written later, or twice, and have the same value.
  bool is_stable(NodeId id) const {
    const Node& node = tree_[id];
    const Fact& fact = facts_[id];
    if (fact.temporary != 0 || node.kind == Kind::Vararg || fact.has(kSuper) ||
        in_.is(id) == Is::Redirected || (fact.has(kRewritten) && in_.folded(id) != nullptr)) {
      return true;
    }
    if (node.kind != Kind::Variable) return is_literal(node.kind) && !node.has(kMultiline);
    return tree_.symbols[node.value].writes == 0 && !in_.bindings[node.value].lazy &&
           tree_.symbols[node.value].name != kArg;
  }

  // Evaluates it into the temporary `held`, which is made if it is 0.
  void hold(NodeId id, uint32_t& held) {
    if (facts_[id].temporary != 0) {
      held = facts_[id].temporary;
      return;
    }
    if (held == 0) out_.move_to(tree_.start_of(id));
    out_.statement() << (held == 0 ? "local " : "");
    const uint32_t number = held != 0 ? held : new_temporary();
    out_ << temporary(number) << " = ";
    expression(id);
    out_.end_statement();
    out_.move_to(in_.end_of(id));
    facts_[id].temporary = held = number;
  }

  // Evaluates it into a temporary now, unless it is stable.
  void save(NodeId id) {
    uint32_t held = 0;
    if (!is_stable(id)) hold(id, held);
  }

  void assign(std::string_view target, NodeId id) {
    const uint32_t outer = temporaries_;
    prepare(id);
    out_.move_to(tree_.start_of(id));
    out_.statement() << target << " = ";
    expression(id);
    out_.end_statement();
    temporaries_ = outer;
  }

  void fill_if_nil(std::string_view target, NodeId id) {
    out_.statement() << "if " << target << " == nil then";
    assign(target, id);
    out_.keyword("end").end_statement();
  }

  // Writes the statements that `id` needs, after which it is a plain expression.
  void prepare(NodeId id) {
    if (!facts_[id].needs_statements()) return;
    const Node& node = tree_[id];
    if (leans_left(node.kind)) return prepare_chain(id, false);
    prepare_all(siblings(node.first), node.kind == Kind::Template);
  }

  // Prepares operands in order. Each is saved if a later one needs statements, which would
  // otherwise run before it. With `holes` they are the parts of a backtick string.
  void prepare_all(const std::vector<NodeId>& operands, bool holes = false) {
    size_t count = operands.size();
    while (count > 0 && !facts_[operands[count - 1]].needs_statements()) --count;
    for (size_t i = 0; i < count; ++i) {
      const NodeId id = operands[i];
      prepare(id);
      if (i + 1 == count) break;
      if (!holes) {
        save(id);
      } else if (!is_literal(tree_[id].kind) || tree_[id].has(kMultiline)) {
        // `__tostring` runs in its turn too.
        const uint32_t number = new_temporary();
        out_.statement() << "local " << temporary(number) << " = ";
        hole(id);
        out_.end_statement();
        facts_[id].temporary = number;
        facts_[id].set(kStringified);
      }
    }
  }

  // Goes along operators and suffixes from left to right, with the result so far in one temporary.
  void prepare_chain(NodeId top, bool is_statement) {
    std::vector<NodeId> steps;
    NodeId id = top;
    for (; leans_left(tree_[id].kind) && facts_[id].needs_statements(); id = tree_[id].first) {
      steps.push_back(id);
    }
    prepare(id);
    uint32_t held = 0;
    uint32_t guarded = 0;  // the temporary that an open `if` tests
    uint32_t outer = 0;
    const auto close_guard = [&](NodeId last, bool discard) {
      if (guarded == 0) return;
      if (discard) {
        out_.statement();
        expression(last);
      } else {
        held = guarded;
        hold(last, held);
      }
      out_.keyword("end").end_statement();
      temporaries_ = outer;
      guarded = 0;
    };
    std::ranges::reverse(steps);
    for (const NodeId step : steps) {
      const Node& node = tree_[step];
      if (node.kind == Kind::Binary || node.has(kOptional)) close_guard(node.first, false);
      if (node.has(kOptional)) {
        hold(node.first, held);
        out_.move_to(node.at);
        out_.statement() << "if " << temporary(held) << " ~= nil then";
        guarded = held;
        outer = temporaries_;
      }
      if (node.kind == Kind::Binary && short_circuits(node.op)) {
        prepare_short_circuit(step, held);
      } else if (node.kind != Kind::Field && node.kind != Kind::Method) {
        prepare_operands(step, held);
      }
    }
    close_guard(top, is_statement);
  }

  void prepare_short_circuit(NodeId id, uint32_t& held) {
    const Node& node = tree_[id];
    const NodeId right = tree_[node.first].next;
    if (facts_[id].has(kForwards)) return prepare(right);
    if (node.op != Op::Coalesce && !facts_[right].needs_statements()) return;
    hold(node.first, held);
    const std::string name = temporary(held);
    out_.statement() << (node.op == Op::Or ? "if not " : "if ") << name
                     << (node.op == Op::Coalesce ? " == nil then" : " then");
    assign(name, right);
    out_.keyword("end").end_statement();
    facts_[id].temporary = held;
  }

  void prepare_operands(NodeId id, uint32_t& held) {
    const NodeId left = tree_[id].first;
    const std::vector<NodeId> rest = siblings(tree_[left].next);
    if (std::ranges::none_of(rest, [&](NodeId each) { return facts_[each].needs_statements(); }))
      return;
    const NodeId object = tree_[left].kind == Kind::Method ? tree_[left].first : left;
    if (!is_stable(object)) hold(object, held);
    if (object != left) {
      // Lua looks the method up before it evaluates the arguments.
      const uint32_t number = new_temporary();
      out_.move_to(tree_[left].at);
      out_.statement() << "local " << temporary(number) << " = ";
      if (facts_[object].has(kSuper)) {
        out_ << super_method(left);
      } else {
        expression(object, Position::Prefix);
        out_ << "." << member_name(left);
      }
      out_.end_statement();
      facts_[left].temporary = number;
    }
    prepare_all(rest);
  }

  // ---- Statements

  // Copies runs of statements that need no change. `followed` says that generated statements come
  // after the block, so a last `return` or `break` must go in a `do … end`.
  void block(NodeId id, bool followed = false) {
    for (NodeId each = tree_[id].first; each != 0; each = tree_[each].next) {
      const Kind kind = tree_[each].kind;
      const uint32_t at = tree_[each].at;
      const bool enclose = followed && kind >= Kind::Return && kind <= Kind::Continue;
      out_.move_to(at);
      if (enclose) out_.statement() << "do";
      if (facts_[each].has(kRewritten)) {
        const uint32_t outer = temporaries_;
        statement(each);
        temporaries_ = outer;
        out_.skip_to(in_.end_of(each));
      } else {
        while (!followed && tree_[each].next != 0 && !facts_[tree_[each].next].has(kRewritten)) {
          each = tree_[each].next;
        }
        out_.statement().copy(at, tree_[each].value);
        out_.end_statement();
      }
      if (enclose) out_.keyword("end").end_statement();
    }
  }

  void close_block(NodeId id, std::string_view closer) {
    out_.move_to(tree_[id].value);
    out_.keyword(closer).end_statement();
  }

  // Opens a `do`, which ends the scope of temporaries, if `needed`.
  bool open_scope(bool needed) {
    if (needed) out_.statement() << "do";
    return needed;
  }

  void close_scope(bool opened) {
    if (opened) out_.keyword("end");
    out_.end_statement();
  }

  void statement(NodeId id) {
    const Node& node = tree_[id];
    if (facts_[id].has(kDropped)) return;
    switch (node.kind) {
      case Kind::Local: return local(id);
      case Kind::Destructure: return destructuring(id);
      case Kind::Assign: return assignment(id);
      case Kind::Compound: return compound_assignment(id);
      case Kind::CallStatement: return call_statement(id);
      case Kind::LocalFunction:
      case Kind::FunctionStatement: return function_statement(id, nullptr);
      case Kind::If: return if_statement(id);
      case Kind::While: return while_statement(id);
      case Kind::Repeat: return repeat_statement(id);
      case Kind::NumericFor:
      case Kind::GenericFor: return for_statement(id);
      case Kind::Declared: return declaration(in_.syntax.declarations[node.value]);
      case Kind::Do:
        out_.statement() << "do";
        block(node.first);
        return close_block(node.first, "end");
      case Kind::Return:
        if (facts_[id].has(kPreceded)) prepare_all(siblings(node.first));
        out_.statement() << "return ";
        values(node.first);
        return out_.end_statement();
      default:
        if (node.kind == Kind::Break && break_flag_ != 0) line(temporary(break_flag_) + " = true");
        line("break");
    }
  }

  void call_statement(NodeId id) {
    const NodeId call = tree_[id].first;
    if (member_ != nullptr && id == in_.plan(*member_).super_call) return super_call(call);
    const bool scoped = open_scope(facts_[call].has(kPreceded));
    if (scoped) prepare_chain(call, true);
    if (!facts_[call].has(kChained)) {
      out_.statement();
      expression(call);
    }
    close_scope(scoped);
  }

  void if_statement(NodeId id) {
    int ends = 0;
    bool open = false;  // an `if` has been written
    for (const NodeId clause : tree_.children(id)) {
      const NodeId first = tree_[clause].first;
      const bool conditional = tree_[first].kind != Kind::Block;
      const NodeId body = conditional ? tree_[first].next : first;
      if (facts_[clause].has(kDropped)) {
        out_.skip_to(tree_[body].value);
        continue;
      }
      if (!conditional || facts_[clause].has(kCertain)) {
        open ? out_.keyword("else") : out_.statement() << "do";
        ends += open ? 0 : 1;
      } else {
        if (facts_[first].needs_statements()) {
          open ? out_.keyword("else") : out_.statement() << "do";
          ends += open ? 0 : 1;
          open = false;
          prepare(first);
        }
        open ? out_.keyword("elseif ") : out_.statement() << "if ";
        ends += open ? 0 : 1;
        open = true;
        value(first);
        out_.keyword("then");
      }
      block(body);
      out_.move_to(tree_[body].value);
    }
    for (; ends > 0; --ends) out_.keyword("end").end_statement();
  }

  // `continue` leaves a loop that runs once, so a real `break` must be passed on.
  void loop_body(NodeId id, bool followed) {
    const bool wrapped = facts_[id].has(kContinues);
    const uint32_t flag = wrapped && facts_[id].has(kBreaks) ? new_temporary() : 0;
    const uint32_t outer = std::exchange(break_flag_, flag);
    if (flag != 0) line("local " + temporary(flag));
    if (wrapped) out_.statement() << "repeat";
    block(id, followed && !wrapped);
    break_flag_ = outer;
    if (wrapped) close_block(id, "until true");
    if (flag != 0) line("if " + temporary(flag) + " then break end");
  }

  void for_statement(NodeId id) {
    const NodeId first = tree_.after_names(id);
    const NodeId body = tree_.body_of(id);
    const bool scoped = open_scope(facts_[id].has(kPreceded));
    if (scoped) prepare_all(siblings(first));
    out_.statement() << "for ";
    names(id);
    out_ << (tree_[id].kind == Kind::NumericFor ? " = " : " in ");
    values(first);
    out_.keyword("do");
    loop_body(body, false);
    close_block(body, "end");
    close_scope(scoped);
  }

  void while_statement(NodeId id) {
    const NodeId condition = tree_[id].first;
    const NodeId body = tree_[condition].next;
    if (facts_[condition].needs_statements()) {
      out_.statement() << "while true do do";
      prepare(condition);
      out_.statement() << "if not (";
      value(condition);
      (out_ << ") then break end end").end_statement();
    } else {
      out_.statement() << "while ";
      value(condition);
      out_.keyword("do");
    }
    loop_body(body, false);
    close_block(body, "end");
  }

  void repeat_statement(NodeId id) {
    const NodeId body = tree_[id].first;
    const NodeId condition = tree_[body].next;
    out_.statement() << "repeat";
    loop_body(body, facts_[condition].needs_statements());
    out_.move_to(tree_[body].value);
    prepare(condition);
    out_.keyword("until ");
    value(condition);
    out_.end_statement();
  }

  // Writes a function from its parameters on. `on_entry` writes statements ahead of its body.
  void function(NodeId id, bool explicit_self = false, const std::function<void()>& on_entry = {}) {
    out_ << "(";
    NodeId body = tree_[id].first;
    for (bool first = true; tree_[body].kind != Kind::Block; body = tree_[body].next) {
      if (tree_[body].has(kImplicit) && !explicit_self) continue;
      out_ << (std::exchange(first, false) ? "" : ", ")
           << (tree_[body].kind == Kind::Vararg ? "..." : in_.name_of(body));
    }
    out_ << ")";
    const bool is_member =
        member_ != nullptr && member_->node == id && member_->form != Form::Field;
    if (is_member && in_.plan(*member_).super_call == 0) alias_self();
    for (NodeId name = tree_[id].first; tree_[name].kind == Kind::Declare;
         name = tree_[name].next) {
      if (tree_[name].first == 0) continue;
      out_.move_to(tree_[name].at);
      fill_if_nil(in_.name_of(name), tree_[name].first);
    }
    check_arguments(id);
    if (on_entry) on_entry();
    block(body);
    out_.move_to(tree_[body].value);
    out_.keyword("end");
  }

  void line(std::string_view statement) {
    out_.statement() << statement;
    out_.end_statement();
  }

  // ---- Statements that give values to names and fields

  void names(NodeId owner) {
    for (NodeId id = tree_[owner].first; tree_[id].kind == Kind::Declare; id = tree_[id].next) {
      out_ << (id != tree_[owner].first ? ", " : "") << in_.name_of(id);
    }
  }

  // With `early`, declares the names and then opens a scope, so that the temporaries of their
  // values end before the names do.
  void declare_early(NodeId id, bool early) {
    if (!early) return;
    out_.statement() << "local ";
    names(id);
    out_.end_statement();
    open_scope(true);
  }

  void local(NodeId id) {
    const NodeId first = tree_.after_names(id);
    const bool preceded = facts_[id].has(kPreceded);
    const bool early =
        preceded && !mentions_any(tree_[id].first, tree_.start_of(first), tree_[id].value);
    declare_early(id, early);
    if (preceded) prepare_all(siblings(first));
    out_.statement() << (early ? "" : "local ");
    names(id);
    if (first != 0) out_ << " = ";
    values(first);
    close_scope(early);
  }

  void destructuring(NodeId id) {
    const NodeId source = tree_.after_names(id);
    const uint32_t last_line = tree_.line_of(tree_[id].value);
    bool spread = false;  // a default is written on a line before that of the source
    bool vararg = false;
    for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
      const NodeId fallback = tree_[name].first;
      if (fallback == 0) continue;
      if (in_.folded(fallback) != nullptr) facts_[fallback].set(kRewritten);
      spread |= !is_stable(fallback) && tree_.line_of(tree_[name].at) < last_line;
      vararg |= uses_vararg(fallback);
    }
    const auto defaults = [&] {
      for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
        if (tree_[name].first != 0) fill_if_nil(in_.name_of(name), tree_[name].first);
      }
    };
    const bool direct = tree_[source].kind == Kind::Variable && is_stable(source);
    const bool early = (spread || !direct) &&
                       !mentions_any(tree_[id].first, tree_.start_of(source), tree_[id].value);
    declare_early(id, early);
    // If the names do not exist yet, this function takes their values and returns them.
    const std::string later = spread ? temporary(new_temporary()) : "";
    const auto arguments = [&] {
      out_ << "(";
      if (!early) names(id);
      out_ << (!vararg ? ")" : early ? "...)" : ", ...)");
    };
    if (spread) {
      out_.statement() << "local " << later << " = function";
      arguments();
      defaults();
      if (!early) out_.statement() << "return ";
      if (!early) names(id);
      out_.keyword("end").end_statement();
    }
    prepare(source);
    uint32_t held = 0;
    if (!direct) hold(source, held);
    out_.statement() << (early ? "" : "local ");
    names(id);
    for (NodeId name = tree_[id].first; name != source; name = tree_[name].next) {
      out_ << (name == tree_[id].first ? " = " : ", ");
      expression(source, Position::Prefix);
      out_ << "." << in_.name_of(name);
    }
    out_.end_statement();
    if (spread) {
      out_.statement();
      if (!early) names(id);
      out_ << (early ? "" : " = ") << later;
      arguments();
    }
    close_scope(early);
    if (!spread) defaults();
  }

  void assignment(NodeId id) {
    NodeId first_value = tree_[id].first;
    while (tree_[first_value].has(kTarget)) first_value = tree_[first_value].next;
    const bool scoped = open_scope(facts_[id].has(kPreceded));
    if (scoped) {
      std::vector<NodeId> operands;
      for (const NodeId part : tree_.children(id)) {
        if (!tree_[part].has(kTarget)) {
          operands.push_back(part);
        } else if (leans_left(tree_[part].kind)) {
          facts_[part].set(kRewritten);
          for (const NodeId inner : tree_.children(part)) operands.push_back(inner);
        }
      }
      prepare_all(operands);
    }
    out_.statement();
    for (NodeId target = tree_[id].first; target != first_value; target = tree_[target].next) {
      if (target != tree_[id].first) out_ << ", ";
      value(target);
    }
    out_ << " = ";
    values(first_value);
    close_scope(scoped);
  }

  void compound_assignment(NodeId id) {
    const Op op = tree_[id].op;
    const NodeId target = tree_[id].first;
    const NodeId right = tree_[target].next;
    // Lua would read a local only after the call on the right, which may have assigned it.
    const bool may_change = tree_[target].kind == Kind::Variable && !facts_[right].has(kInert) &&
                            in_.bindings[tree_[target].value].assigned_elsewhere;
    const bool reads_first = op != Op::Coalesce && (facts_[right].needs_statements() || may_change);
    bool needed = reads_first;
    for (const NodeId part : tree_.children(target)) needed |= !is_stable(part);
    const bool scoped = open_scope(needed);
    for (const NodeId part : tree_.children(target)) {
      prepare(part);
      save(part);
    }
    facts_[target].set(kRewritten);
    uint32_t old = 0;
    if (op == Op::Coalesce) {
      out_.statement() << "if ";
      value(target);
      out_ << " == nil then";
    } else if (reads_first) {
      hold(target, old);
      facts_[target].temporary = 0;
    }
    prepare(right);
    out_.statement();
    value(target);
    out_ << " = ";
    if (op == Op::Coalesce) {
      value(right);
      out_.keyword("end");
      return close_scope(scoped);
    }
    if (op >= Op::FloorDivide) open_operation(op);
    facts_[target].temporary = old;
    expression(target);
    if (is_bitwise(op)) {
      out_ << ", ";
      single_value(right);
    } else {
      const bool enclose = tree_[right].kind == Kind::Binary && facts_[right].temporary == 0;
      out_ << " " << (op == Op::FloorDivide ? "/" : operator_of(op).text) << (enclose ? " (" : " ");
      value(right, enclose ? Position::Free : Position::Operand);
      if (enclose) out_ << ")";
    }
    if (op >= Op::FloorDivide) out_ << ")";
    close_scope(scoped);
  }

  // ---- Declarations

  void declaration(const Declaration& declared) {
    if (in_.plan(declared).deleted || declared.has(dialect::kAmbient)) return;
    switch (declared.form) {
      case Form::Function: return function_statement(declared.node, &declared);
      case Form::Local:
      case Form::Const: return local_declaration(declared);
      case Form::Class: return class_declaration(declared);
      case Form::Enum: return enumeration(declared);
      case Form::Import: return import(declared);
      default: return;
    }
  }

  void make_global(const Declaration& declared, std::string_view name, const std::string& value) {
    const Treatment& plan = in_.plan(declared);
    if (!plan.has(Core::Global)) return;
    const bool is_first = name == tree_.names[declared.name];
    line(global("_G") + field_text(is_first && !plan.global.empty() ? plan.global : name) + " = " +
         value);
  }

  void make_export(const Declaration& declared, std::string_view name, const std::string& value) {
    if (!declared.has(dialect::kExported)) return;
    has_exports_ = true;
    line(fresh("__wl_exports") + field_text(name) + " = " + value);
  }

  std::string export_table(uint32_t import) {
    const ModuleContext& context = *in_.context;
    const ImportedModule missing{.id = in_.scan.imports[import].specifier};
    const ImportedModule& module =
        import < context.imports.size() ? context.imports[import] : missing;
    if (module.id == "wowlua:locale" && context.origin == ModuleContext::Origin::Library) {
      // As the library's own locale files name it.
      needs_runtime_ = true;
      return fresh("__wl") + field_text("locale " + context.id.substr(0, context.id.find('/')));
    }
    // A module that exports no value never marks itself as loaded.
    const bool unchecked = module.lazy || std::ranges::all_of(module.exports, [](const auto& each) {
                             return each.second.kind == Export::Kind::Type;
                           });
    return std::format("{}({}{})", runtime("require"), quote_string(module.id),
                       unchecked ? ", true" : "");
  }

  // A name that is never read as a value needs no local.
  void import(const Declaration& declared) {
    const uint32_t position = in_.plan(declared).import;
    bool has_table = false;
    for (const dialect::Entry& entry : declared.entries) {
      const SymbolId symbol = tree_[entry.node].value;
      const Binding& binding = in_.bindings[symbol];
      if (tree_.symbols[symbol].reads == 0 || (binding.lazy && has_table)) continue;
      const std::string table = export_table(position);
      out_.move_to(entry.at);
      if (binding.lazy) {
        has_table = true;
        line(std::format("{}{} = {}", in_.gathers_imports ? "" : "local ", import_table(position),
                         table));
      } else {
        line(std::format("local {} = {}{}", variable(symbol), table,
                         binding.original != kNoName ? field_text(tree_.names[entry.name]) : ""));
      }
    }
  }

  void local_declaration(const Declaration& declared) {
    const Export& item = in_.plan(declared).item;
    const bool folded = item.kind == Export::Kind::Constant;
    out_.move_to(declared.at);
    if (!folded) statement(declared.node);
    for (NodeId id = tree_[declared.node].first; tree_[id].kind == Kind::Declare;
         id = tree_[id].next) {
      const std::string value = folded ? lua_text(item.value) : std::string(in_.name_of(id));
      make_global(declared, in_.name_of(id), value);
      make_export(declared, in_.name_of(id), value);
    }
  }

  void enumeration(const Declaration& declared) {
    const Treatment& plan = in_.plan(declared);
    if (tree_.symbols[plan.symbol].reads == 0) return;
    const std::string name = variable(plan.symbol);
    out_.move_to(declared.at);
    out_.statement() << (is_hoisted(plan.symbol) ? "" : "local ") << name << " = ";
    if (in_.debug) out_ << runtime("enum", "enum") << "(" << quote_string(name) << ", ";
    out_ << "{";
    for (size_t i = 0; i < plan.members.size(); ++i) {
      if (i > 0) out_ << ",";
      out_.move_to(declared.entries[i].at);
      out_ << " " << tree_.names[declared.entries[i].name] << " = " << lua_text(plan.members[i]);
    }
    out_.move_to(declared.end - 1);
    out_.keyword(in_.debug ? "})" : "}").end_statement();
    reflect(name, plan.metadata);
    make_global(declared, name, name);
    make_export(declared, name, name);
  }

  void function_statement(NodeId id, const Declaration* declared) {
    const NodeId path = tree_[id].first;
    const Node& name = tree_[path];
    const Treatment* plan = declared != nullptr ? &in_.plan(*declared) : nullptr;
    const bool is_variable = name.kind == Kind::Variable;
    const Binding& binding = in_.bindings[is_variable ? name.value : 0];
    const bool hoisted = is_variable && is_hoisted(name.value);
    bool declares = name.kind == Kind::Declare;
    // Code that the build cannot see may still call one that has a name outside this file.
    const bool stripped = plan != nullptr && plan->item.stripped;
    if (stripped && (declares || is_variable) && !binding.exported && !plan->has(Core::Global))
      return;
    if (binding.role == Binding::Role::Hoisted && !hoisted)
      declares = declared_.insert(name.value).second;
    const std::string target =
        name.kind == Kind::Declare ? std::string(in_.name_of(path)) : path_text(path);
    const bool decorated = plan != nullptr && !plan->applied.empty();
    std::string finish;
    if (decorated) {
      if (declares) line("local " + target);
      open_scope(true);
      const std::string holder = temporary(new_temporary());
      line("local " + holder);
      finish = decorators(*declared, holder, target);
    }
    out_.move_to(tree_[id].at);
    if (declares && !decorated) {
      out_.statement() << "local function " << target;
    } else if (declares || hoisted) {
      out_.statement() << target << " = function";
    } else {
      std::string header = target;
      if (name.kind == Kind::Method) header[header.rfind('.')] = ':';
      out_.statement() << "function " << header;
    }
    stripped ? void(out_ << "() end") : function(name.next);
    out_.end_statement();
    wrap(name.next, declared, target);
    if (decorated) {
      line(finish);
      close_scope(true);
    }
    if (const auto found = in_.function_metadata.find(id); found != in_.function_metadata.end()) {
      reflect(target, found->second);
    }
    if (declared == nullptr) return;
    if (!decorated) make_global(*declared, in_.name_of(path), target);
    make_export(*declared, in_.name_of(path), target);
  }

  std::string decorator_context(const Declaration& declared) {
    constexpr std::array<std::string_view, 5> kMembers = {"field", "method", "constructor",
                                                          "getter", "setter"};
    const Form form = declared.form;
    const bool is_member = form >= Form::Field;
    const std::string_view kind =
        is_member ? kMembers[static_cast<size_t>(form) - static_cast<size_t>(Form::Field)]
        : form == Form::Class ? "class"
                              : "function";
    const bool at_start = form == Form::Field || form >= Form::Getter;
    return std::format(R"({{ kind = "{}", name = "{}", static = {}{}, file = {}, line = {} }})",
                       kind, form == Form::Constructor ? class_.name : tree_.names[declared.name],
                       declared.has(dialect::kStatic), is_member ? ", class = " + class_.name : "",
                       quote_string(in_.context->path),
                       tree_.line_of(at_start ? declared.at : declared.end - 1) + 1);
  }

  // They are written before what they decorate, and run after it. So this puts a function in
  // `holder`, and returns the statement that calls it. `target` is empty for a field.
  std::string decorators(const Declaration& declared, const std::string& holder,
                         const std::string& target) {
    const std::vector<Treatment::Applied>& applied = in_.plan(declared).applied;
    const bool vararg = std::ranges::any_of(applied, [&](const Treatment::Applied& each) {
      return uses_vararg(each.decorator->expression);
    });
    const std::string_view rest = vararg ? "(...)" : "()";
    const uint32_t outer = temporaries_;
    out_.move_to(applied[0].decorator->span.at);
    out_.statement() << holder << " = function" << rest;
    std::array<std::string, 2> lists;  // those that wrap, and those that register
    for (const Treatment::Applied& each : applied) {
      const NodeId id = each.decorator->expression;
      uint32_t held = 0;
      prepare(id);
      const bool is_name = tree_[id].kind == Kind::Variable && is_stable(id);
      if (!is_name) hold(id, held);
      lists[each.registers ? 1 : 0] += ", " + (is_name ? path_text(id) : temporary(held));
    }
    std::string context = decorator_context(declared);
    if (!lists[0].empty() && !lists[1].empty()) {
      const std::string shared = temporary(new_temporary());
      line("local " + shared + " = " + std::exchange(context, shared));
    }
    const std::string value = target.empty() ? "nil" : target;
    if (!lists[0].empty()) {
      line(std::format("{}{}({}, {}{})", target.empty() ? "" : target + " = ",
                       runtime("decorate", "decorate"), value, context, lists[0]));
    }
    make_global(declared, tree_.names[declared.name], published(declared, value));
    if (!lists[1].empty()) {
      line(std::format("{}({}, {}{})", runtime("register", "decorate"), value, context, lists[1]));
    }
    out_.keyword("end").end_statement();
    temporaries_ = outer;
    return holder + std::string(rest);
  }

  // The value that `@global` stores: for a widget class, a table that XML can use as a mixin.
  std::string published(const Declaration& declared, const std::string& value) {
    if (declared.form != Form::Class || !may_be_widget()) return value;
    return runtime("xmlMixin", "class") + "(" + value + ")";
  }

  // ---- Classes

  std::string next_slot() { return class_.slots[class_.used_slots++]; }

  bool may_be_widget() const {
    const ClassShape& shape = in_.plan(*class_.declared).item.shape;
    return !shape.widget.empty() || !shape.complete;
  }

  void class_declaration(const Declaration& declared) {
    const Treatment& plan = in_.plan(declared);
    class_ = {&declared, variable(plan.symbol)};
    std::vector<const Declaration*> members;
    for (const auto id : declared.members) {
      const Declaration& inner = in_.syntax.declarations[id];
      if (!in_.plan(inner).deleted && !inner.has(dialect::kOverload)) members.push_back(&inner);
    }
    if (!is_hoisted(plan.symbol)) {
      // In `class A extends A`, the base is the older local.
      const NodeId root = tree_.leftmost(declared.node);
      const bool hides_base =
          tree_[root].kind == Kind::Variable && variable(tree_[root].value) == class_.name;
      line("local " + class_.name + (hides_base ? " = " + class_.name : ""));
    }
    std::string finish;
    if (plan.applied.empty()) out_.move_to(declared.at);
    open_scope(true);
    if (!plan.applied.empty()) {
      const std::string holder = temporary(new_temporary());
      line("local " + holder);
      finish = decorators(declared, holder, class_.name);
    }
    out_.move_to(declared.at);
    const std::vector<FieldRun> runs = plan_fields(members);
    open_class(members);
    mark_statics(members);
    auto run = runs.begin();
    for (size_t i = 0; i < members.size(); ++i) {
      member(*members[i]);
      if (run == runs.end() || run->first != i) continue;
      field_run(members, *run);
      i = run++->end - 1;
    }
    out_.move_to(declared.end - 3);
    const auto has = [&](auto test) {
      return std::ranges::any_of(members, test, &Declaration::form);
    };
    close_class(has([](Form form) { return form == Form::Constructor; }),
                class_.hides_statics || has([](Form form) { return form >= Form::Getter; }));
    reflect(class_.name, plan.metadata);
    if (!finish.empty()) line(finish);
    close_scope(true);
    if (finish.empty()) make_global(declared, class_.name, published(declared, class_.name));
    make_export(declared, class_.name, class_.name);
    class_ = {};
  }

  // Whether its initializer can neither raise nor depend on where it is written.
  bool is_movable(const Declaration& field) const {
    const Node& node = tree_[field.node];
    return in_.value_of(field.node) || (node.kind == Kind::Table && node.first == 0);
  }

  // Groups the fields into runs, lists the statements that initialize them, and declares a slot for
  // each function that is written early and called late.
  std::vector<FieldRun> plan_fields(const std::vector<const Declaration*>& members) {
    constexpr size_t kMostLocals = 12;
    std::vector<FieldRun> runs;
    size_t count = 0;
    bool open = false;
    for (size_t i = 0; i < members.size(); ++i) {
      const Declaration& inner = *members[i];
      const bool decorated = !in_.plan(inner).applied.empty();
      count += decorated ? 1 : 0;
      open = open && inner.form == Form::Field && !decorated && !in_.plan(inner).aliases_self &&
             inner.has(kStatic) == members[runs.back().first]->has(kStatic);
      if (!open && inner.form == Form::Field && inner.node != 0 && !is_movable(inner)) {
        runs.push_back({i, i + 1});
        open = true;
      }
      if (open) runs.back().end = i + 1;
    }
    count += runs.size();
    const std::string table = count > kMostLocals ? temporary(new_temporary()) : "";
    for (size_t i = 1; i <= count; ++i) {
      class_.slots.push_back(table.empty() ? temporary(new_temporary())
                                           : std::format("{}[{}]", table, i));
    }
    if (count > 0) line("local " + (table.empty() ? join(class_.slots, ", ") : table + " = {}"));
    for (FieldRun& run : runs) run.slot = next_slot();
    auto run = runs.begin();
    for (size_t i = 0; i < members.size(); ++i) {
      const Declaration& inner = *members[i];
      std::vector<std::string>& list = inner.has(kStatic) ? class_.statics : class_.fields;
      if (run != runs.end() && run->first == i) {
        list.push_back(run->slot + (inner.has(kStatic) ? "()" : "(self)"));
        i = run++->end - 1;
      } else if (inner.form == Form::Field && inner.node != 0) {
        // Only a constant or an empty table is movable.
        const std::optional<Value> known = in_.value_of(inner.node);
        list.push_back(member_target(inner) + " = " + (known ? lua_text(*known) : "{}"));
      }
    }
    return runs;
  }

  void open_class(const std::vector<const Declaration*>& members) {
    const Treatment& plan = in_.plan(*class_.declared);
    const bool is_widget = !plan.item.shape.widget.empty();
    std::string base;
    if (plan.base == Treatment::Base::Native) {
      base = quote_string(plan.item.shape.widget);
    } else if (plan.base == Treatment::Base::Class) {
      base = path_text(class_.declared->node);
      const bool has_constructor =
          std::ranges::count(members, Form::Constructor, &Declaration::form) > 0;
      if (plan.uses_super || has_constructor || !class_.fields.empty()) {
        class_.base = fresh("__wl_super");
        line("local " + class_.base + " = " + base);
        if (tree_[class_.declared->node].kind != Kind::Variable) base = class_.base;
      }
    }
    line(std::format("{} = {}({}{}{})", class_.name,
                     is_widget ? runtime("widgetClass", "widget") : runtime("class", "class"),
                     quote_string(class_.name), base.empty() ? "" : ", ", base));
    if (class_.fields.empty() || !may_be_widget()) return;
    // For a frame that XML creates, where no constructor runs.
    line(
        std::format("{}.__fields = function(self) {} end", class_.name, join(class_.fields, "; ")));
  }

  // Statics and methods share the class's table. This tells them apart where the runtime needs
  // that: for a widget's frame, for an inherited accessor, and for an instance's member of the same
  // name.
  void mark_statics(const std::vector<const Declaration*>& members) {
    const Treatment& plan = in_.plan(*class_.declared);
    const ClassShape& shape = plan.item.shape;
    std::vector<std::string> marks;
    for (const Declaration* inner : members) {
      if (!inner->has(kStatic) || inner->form > Form::Method) continue;
      const std::string_view name = tree_.names[inner->name];
      const bool inherits_name =
          plan.inherited != nullptr &&
          ((plan.inherited->kinds(name) | plan.inherited->kinds(name, true)) &
           ClassShape::kAccessor) != 0;
      if (may_be_widget() || inherits_name) marks.push_back(std::format("{} = true", name));
    }
    if (!marks.empty())
      line(std::format("{}.__statics = {{ {} }}", class_.name, join(marks, ", ")));
    if (!shape.widget.empty()) return;
    for (const auto& [name, kinds] : shape.members) {
      if ((kinds & (ClassShape::kGetter | ClassShape::kMethod)) != 0 ||
          shape.kinds(name, true) == 0)
        continue;
      class_.hides_statics = true;
      line(std::format(R"({}({}, "hidden").{} = true)", runtime("accessors", "class"), class_.name,
                       name));
    }
  }

  std::string member_target(const Declaration& declared) {
    const std::string name(tree_.names[declared.name]);
    switch (declared.form) {
      case Form::Field: return (declared.has(kStatic) ? class_.name : "self") + "." + name;
      case Form::Constructor: return class_.name + ".__init";
      case Form::Method: {
        const auto& renames = in_.context->renames;
        return class_.name + "." + (renames.contains(name) ? renames.at(name) : name);
      }
      default:
        return std::format(R"({}({}, "{}{}").{})", runtime("accessors", "class"), class_.name,
                           declared.has(kStatic) ? "static " : "",
                           declared.form == Form::Getter ? "get" : "set", name);
    }
  }

  void field_run(const std::vector<const Declaration*>& members, const FieldRun& run) {
    out_.move_to(members[run.first]->at);
    out_.statement() << run.slot
                     << (members[run.first]->has(kStatic) ? " = function()" : " = function(self)");
    for (size_t i = run.first; i < run.end; ++i) {
      member_ = members[i];
      if (member_->node == 0) continue;
      out_.move_to(member_->at);
      alias_self();
      const bool scoped = open_scope(facts_[member_->node].needs_statements());
      assign(member_target(*member_), member_->node);
      close_scope(scoped);
    }
    member_ = nullptr;
    out_.keyword("end").end_statement();
  }

  void member(const Declaration& declared) {
    const Treatment& plan = in_.plan(declared);
    const bool is_field = declared.form == Form::Field;
    std::string target = member_target(declared);
    if (!plan.applied.empty()) {
      class_.late.push_back(decorators(declared, next_slot(), is_field ? "" : target));
    }
    for (const Treatment::Script& script : plan.scripts) {
      class_.late.push_back(std::format("{}({}, {}, \"{}\"{})", runtime("script", "widget"),
                                        class_.name, quote_string(script.name),
                                        tree_.names[declared.name], script.hook ? ", true" : ""));
    }
    if (is_field) return;
    out_.move_to(declared.at);
    if (declared.has(dialect::kAbstract)) {
      if (in_.debug && declared.form == Form::Method) {
        line(
            std::format("{} = {}({})", target, runtime("abstract", "class"), quote_string(target)));
      }
      return;
    }
    member_ = &declared;
    if (declared.form == Form::Method) {
      std::string header = target;
      if (!declared.has(kStatic)) header[class_.name.size()] = ':';
      out_.statement() << "function " << header;
    } else {
      out_.statement() << target << " = function";
    }
    if (plan.item.stripped) {
      (out_ << "() end").skip_to(declared.end);
    } else {
      function(declared.node, declared.form != Form::Method, [&] {
        if (declared.form == Form::Constructor && plan.super_call == 0)
          initialize_fields(declared.node);
        if (plan.hides_property) {
          line(std::format("local function {}(self) {} end", fresh("__wl_properties"),
                           property_stores(declared.node)));
        }
      });
    }
    out_.end_statement();
    member_ = nullptr;
    wrap(declared.node, &declared, target);
  }

  void alias_self() {
    if (in_.plan(*member_).aliases_self) line("local " + self() + " = self");
  }

  std::string property_stores(NodeId constructor) const {
    std::vector<std::string> stores;
    for (const NodeId id : tree_.children(constructor)) {
      if (tree_[id].has(kProperty))
        stores.push_back(std::format("self.{0} = {0}", in_.name_of(id)));
    }
    return join(stores, "; ");
  }

  void initialize_fields(NodeId constructor) {
    if (constructor != 0 && in_.plan(*member_).hides_property) {
      line(fresh("__wl_properties") + "(self)");
    } else if (const std::string stores = property_stores(constructor); !stores.empty()) {
      line(stores);
    }
    for (const std::string& field : class_.fields) line(field);
  }

  void open_super_call() {
    if (in_.plan(*class_.declared).base == Treatment::Base::Native) {
      out_.statement() << "self = " << runtime("createWidget", "widget") << "(self";
    } else {
      out_.statement() << class_.base << ".__init(self";
    }
  }

  void close_super_call() {
    (out_ << ")").end_statement();
    if (in_.plan(*class_.declared).base == Treatment::Base::Class && may_be_widget()) {
      line("self = " + runtime("instance", "class") + "(self)");
    }
  }

  void super_call(NodeId call) {
    const NodeId first = tree_.second(call);
    const bool scoped = open_scope(facts_[call].has(kPreceded));
    prepare_all(siblings(first));
    open_super_call();
    if (first != 0) out_ << ", ";
    values(first);
    close_super_call();
    close_scope(scoped);
    alias_self();
    initialize_fields(member_->node);
  }

  // Writes all that had to wait for the `end` of the class.
  void close_class(bool has_constructor, bool has_accessors) {
    const Treatment::Base base = in_.plan(*class_.declared).base;
    if (!has_constructor && (!class_.fields.empty() || base == Treatment::Base::Native)) {
      out_.statement() << class_.name << ".__init = function(self"
                       << (base == Treatment::Base::None ? ")" : ", ...)");
      if (base != Treatment::Base::None) {
        open_super_call();
        out_ << ", ...";
        close_super_call();
      }
      initialize_fields(0);
      out_.keyword("end").end_statement();
    }
    for (const std::string& statement : class_.late) line(statement);
    const bool is_widget = !in_.plan(*class_.declared).item.shape.widget.empty();
    if (has_accessors || (base == Treatment::Base::Class && !is_widget)) {
      line(runtime("finalize", "class") + "(" + class_.name + ")");
    }
    for (const std::string& statement : class_.statics) line(statement);
  }

  // ---- Checks, wrappers, and the calls that go to the runtime in place of the library

  const Routine* routine(NodeId function) const {
    const auto found = in_.routines.find(function);
    return found != in_.routines.end() ? &found->second : nullptr;
  }

  // An expression that is true if `subject` has the type.
  std::string type_test(const std::vector<TypeOption>& options, const std::string& subject) {
    std::vector<std::string> tests;
    for (const TypeOption& option : options) {
      if (option.primitive.empty()) {
        tests.push_back(std::format("{}({}, {})", runtime("is", "check"), subject, option.literal));
        continue;
      }
      tests.push_back(std::format("{}({}) == \"{}\"", global("type"), subject, option.primitive));
      if (option.fields.empty()) continue;
      std::vector<std::string> fields;
      fields.reserve(option.fields.size());
      for (const TypeOption::Field& field : option.fields) {
        fields.push_back("(" + type_test(field.options, subject + field_text(field.name)) + ")");
      }
      tests.back() += std::format(" and ({}({}) or {})", runtime("sealed", "check"), subject,
                                  join(fields, " and "));
    }
    return join(tests, " or ");
  }

  void check_arguments(NodeId function) {
    const Routine* about = routine(function);
    if (about == nullptr) return;
    for (const Check& check : about->checks) {
      const bool is_rest = tree_[check.node].kind == Kind::Vararg;
      const std::string subject =
          is_rest ? fresh("__wl_value") : std::string(in_.name_of(check.node));
      const std::string start = in_.location(function) + ": bad argument #";
      const std::string end = std::format(" '{}' to '{}'", is_rest ? "..." : subject,
                                          about->name.empty() ? "?" : about->name);
      const std::string index = fresh("__wl_i");
      const std::string what =
          is_rest ? std::format("{} .. {} + {} .. {}", quote_string(start), check.position - 1,
                                index, quote_string(end))
                  : quote_string(std::format("{}{}{}", start, check.position, end));
      const std::string test =
          std::format("if not ({}) then {}({}, {}, {}) end", type_test(check.options, subject),
                      runtime("badValue", "check"), what, quote_string(check.expected), subject);
      line(!is_rest
               ? test
               : std::format(R"(for {0} = 1, {1}("#", ...) do local {2} = {1}({0}, ...); {3} end)",
                             index, global("select"), subject, test));
    }
  }

  void checked_cast(NodeId id) {
    const Check& check = in_.casts.at(id);
    const std::string subject = fresh("__wl_value");
    out_ << std::format("{}(function({}) return {} end, {}, {}, ", runtime("cast", "check"),
                        subject, type_test(check.options, subject),
                        quote_string(in_.location(id) + ": bad value for '::'"),
                        quote_string(check.expected));
    facts_[id].clear(kChecked);
    expression(id);
    facts_[id].set(kChecked);
    out_ << ")";
  }

  // The text that goes before and after a function to time or trace it.
  std::pair<std::string, std::string> wrappers(NodeId function) {
    const Routine* about = routine(function);
    std::string before;
    std::string after;
    if (about != nullptr && about->timed) {
      Value options;
      if (about->counts_errors) options["errors"] = Value::boolean(true);
      if (about->counts_memory) options["memory"] = Value::boolean(true);
      before = runtime("prof.wrap", "prof") + "(";
      after = std::format(", {}, {}{})", quote_string(about->name),
                          quote_string(in_.location(function)),
                          options.keys.empty() ? "" : ", " + lua_text(options));
    }
    if (about != nullptr && about->traced) {
      const bool has_self = tree_[tree_[function].first].has(kImplicit);
      before.insert(0, runtime("trace", "trace") + "(");
      after += std::format(", {}{})", quote_string(about->name),
                           !about->shows_arguments ? ""
                           : has_self              ? ", 2"
                                                   : ", 1");
    }
    return {before, after};
  }

  // Each function that a statement or a class declares passes here, before its decorators.
  void wrap(NodeId function, const Declaration* declared, const std::string& target) {
    if (const auto [before, after] = wrappers(function); !before.empty()) {
      line(target + " = " + before + target + after);
    }
    if (declared == nullptr || !in_.debug || declared->form > Form::Method) return;
    if (const std::optional<std::string>& why = in_.plan(*declared).item.deprecated) {
      const std::string notice =
          std::format("{} is deprecated{}{}", target, why->empty() ? "" : ": ", *why);
      line(std::format("{0} = {1}({0}, {2})", target, runtime("deprecated", "decorate"),
                       quote_string(notice)));
    }
  }

  void reflect(const std::string& value, const std::string& metadata) {
    if (!metadata.empty())
      line(std::format("{}({}, {})", runtime("reflect", "reflect"), value, metadata));
  }

  bool is_redirected(NodeId id) const {
    return tree_[id].kind == Kind::Call && in_.is(tree_[id].first) == Is::Redirected;
  }

  void redirected_call(NodeId id) {
    const Meaning& callee = in_.meaning(tree_[id].first);
    NodeId first = tree_.second(id);
    if (callee.path.empty()) {
      const Kind kind = tree_[first].kind;
      const bool enclose = kind != Kind::Variable && kind != Kind::Global && kind != Kind::Field;
      if (enclose) out_ << "(";
      value(first, enclose ? Position::Free : Position::Prefix);
      out_ << (enclose ? ")(" : "(");
      first = tree_[first].next;
    } else {
      std::vector<std::string> leading;
      leading.reserve(callee.value.items.size());
      for (const Value& each : callee.value.items) leading.push_back(lua_text(each));
      out_ << (callee.path[0] == "_G" ? global(callee.path[1]) : runtime(join(callee.path, ".")))
           << "(" << join(leading, ", ") << (first != 0 ? ", " : "");
    }
    values(first);
    out_.move_to(tree_[id].value);
    out_ << ")";
  }

  Analysis& in_;
  const Tree& tree_;
  std::vector<Fact>& facts_;
  LineWriter out_;
  bool may_collide_ = false;  // the file has names that start with `__wl`
  uint32_t temporaries_ = 0;  // how many are in scope
  uint32_t break_flag_ = 0;  // in a loop with `continue`: the temporary that says `break` was meant
  ClassWork class_;
  const Declaration* member_ = nullptr;
  std::vector<NodeId> spine_;    // the chains that are being written, outermost node first
  std::set<SymbolId> declared_;  // a module's functions that were not hoisted after all

  // What the prologue and the runtime must provide.
  bool needs_runtime_ = false;
  bool has_exports_ = false;
  bool has_own_meta_ = false;  // a library's, with its own `config` and `features`
  std::set<std::string, std::less<>> slices_;
  std::set<std::string> aliased_;  // globals that a local hides somewhere
};

}  // namespace

std::string emit(Analysis& analysis) { return Emitter(analysis).run(); }

}  // namespace wowlua::lower
