#include <algorithm>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lower/constants.h"
#include "lower/passes.h"
#include "lower/types.h"
#include "support/text.h"

namespace wowlua::lower {
namespace {

bool is_binding_name(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
         name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == name.npos;
}

bool is_argument_kind(std::string_view kind, bool last) {
  if (kind == "rest") return last;
  if (kind.ends_with('?')) kind.remove_suffix(1);
  return kind == "string" || kind == "number" || kind == "boolean";
}

bool holds(const Value* list, const std::string& name) {
  return list != nullptr && std::ranges::count(list->items, name, &Value::text) > 0;
}

// Each clause of a macro conditional, less its conditions. Null if its brackets do not pair.
std::optional<std::vector<std::string>> clause_values(std::string_view conditional) {
  std::vector<std::string> values(1);
  bool inside = false;
  for (const char c : conditional) {
    if (c == '[' || c == ']') {
      if (inside == (c == '[')) return std::nullopt;
      inside = !inside;
    } else if (!inside && c == ';') {
      values.emplace_back();
    } else if (!inside) {
      values.back() += c;
    }
  }
  return inside ? std::nullopt : std::optional(std::move(values));
}

// Arguments that are not constant are left to the checks that the library makes in the game.
class ClaimFinder {
 public:
  explicit ClaimFinder(Analysis& analysis) : in_(analysis), tree_(analysis.tree) {}

  void read_call(const CallSite& site) {
    const NodeId call = site.call;
    const std::optional<Provenance> from = in_.provenance(tree_[call].first);
    if (!from->specifier.starts_with("wowlua:")) return;
    const std::string name = std::format("{}.{}", from->specifier.substr(7), from->name);
    const NodeId first = tree_.second(call);
    if (name == "slash.slash") {
      for (NodeId id = first; id != 0; id = tree_[id].next) claim_command(id);
    } else if (name == "slash.router") {
      for (const NodeId item : tree_.items(first)) {
        check_subcommand(tree_[item].kind == Kind::KeyedItem ? tree_.second(item)
                                                             : tree_[item].first);
      }
    } else if (name == "saved.bind") {
      claim_variable(call);
    } else if (name == "bindings.header" || name == "bindings.binding") {
      claim_binding(site, from->name == "header");
    } else if (name == "secure.evaluate") {
      check_conditional(first, false);
    } else if (name == "secure.visibility") {
      check_conditional(tree_[first].next, true);
    } else if (name == "secure.state") {
      check_conditional(tree_[tree_[first].next].next, false);
    } else if (name == "launcher.register" && site.outermost) {
      in_.lowered.claims.push_back({Claim::Kind::Launcher, {}, in_.place(tree_[call].first)});
    }
  }

  void check_decorator(const Declaration& declared, const dialect::Decorator& decorator) {
    const Provenance from = in_.provenance(decorator.path).value_or(Provenance{});
    const NodeId function = in_.function_of(declared);
    if (from.specifier == "wowlua:events" && declared.form == Form::Method &&
        !declared.has(dialect::kStatic)) {
      in_.report(E8002, std::format("`@{}` cannot be used on an instance method", from.name),
                 decorator.span, "subscribe in the constructor with `on`, or make it static");
    } else if ((from.specifier == "wowlua:timer" || from.specifier == "wowlua:combat") &&
               function != 0) {
      const std::string_view result = in_.annotation(function);
      if (!tree_[function].has(kReturns) && (result.empty() || type_text(result) == "()")) return;
      in_.report(E8030, std::format("a function with `@{}` cannot return a value", from.name),
                 decorator.span, "it may run later, when its caller has gone");
    }
  }

 private:
  // Checks a macro conditional, such as `[combat] hide; show`.
  void check_conditional(NodeId id, bool for_visibility) {
    const std::string* conditional = in_.text_of(id);
    if (conditional == nullptr) return;
    const std::optional<std::vector<std::string>> values = clause_values(*conditional);
    if (!values) return in_.report(E8440, "the brackets of this conditional do not pair", id);
    for (const std::string& each : *values) {
      const std::string_view value = trim(each);
      if (!for_visibility || value.empty() || value == "show" || value == "hide") continue;
      return in_.report(E8441, std::format("`{}` is neither `show` nor `hide`", value), id);
    }
  }

  void claim_command(NodeId id) {
    const std::string* command = in_.text_of(id);
    if (command == nullptr) return;
    if (command->size() < 2 || (*command)[0] != '/' ||
        command->find_first_of(" \t\r\n\f\v") != std::string::npos) {
      return in_.report(E8101, std::format("`{}` is not a slash command", *command), id,
                        "write `/` and then a word without spaces");
    }
    in_.lowered.claims.push_back({Claim::Kind::Slash, *command, in_.place(id)});
  }

  void check_subcommand(NodeId definition) {
    const NodeId arguments = in_.field_of(definition, "args");
    for (const NodeId id : tree_.items(arguments)) {
      const Value* known = in_.constant(id);
      bool valid = known == nullptr || is_argument_kind(known->text, tree_[id].next == 0);
      if (tree_[id].kind == Kind::Table) {
        valid = tree_[id].first != 0;
        for (const NodeId choice : tree_.children(id))
          valid &= in_.constant(choice) == nullptr || in_.text_of(choice) != nullptr;
      }
      if (valid) continue;
      in_.report(
          E8112, "this is not a kind of argument", id,
          R"(use "string", "number" or "boolean", each with an optional `?`; a list of words; )"
          R"(or, last, "rest")");
    }
  }

  void claim_variable(NodeId call) {
    const NodeId first = tree_.second(call);
    const Value* shared = in_.setting({"addon", "savedVariables"});
    const Value* own = in_.setting({"addon", "savedVariablesPerCharacter"});
    if (tree_[first].kind != Kind::String) {
      return in_.report(E8102, "the name of a saved variable must be a string literal",
                        first != 0 ? first : call);
    }
    const std::string name = *in_.text_of(first);
    const NodeId option = in_.field_of(tree_[first].next, "profiles");
    const Value* profiles = option != 0 ? in_.constant(option) : nullptr;
    const bool has_profiles = profiles != nullptr && is_truthy(*profiles);
    if (!holds(shared, name) && !holds(own, name)) {
      in_.report(E8020, std::format("`{}` is not one of the addon's saved variables", name), first,
                 "add it to addon.saved-variables or addon.saved-variables-per-character");
    } else if (has_profiles && holds(own, name)) {
      in_.report(E8117,
                 std::format("`{}` is saved for each character, so it can have no profiles", name),
                 option);
    } else if (has_profiles && !holds(own, name + "PerChar")) {
      in_.report(
          E8021,
          std::format("profiles need `{}PerChar`, to remember each character's choice", name),
          option, "add it to addon.saved-variables-per-character");
    }
    in_.lowered.claims.push_back({Claim::Kind::Saved, name, in_.place(first)});
  }

  void claim_binding(const CallSite& site, bool is_header) {
    const NodeId call = site.call;
    const NodeId first = tree_.second(call);
    const NodeId options = is_header ? 0 : tree_[first].next;
    const auto refuse = [&](NodeId id, std::string_view what) {
      in_.report(E8350, std::format("Bindings.xml is written by the build, so {}", what),
                 id != 0 ? id : call);
    };
    const auto name = [&](NodeId id) {
      const std::string* text = in_.text_of(id);
      if (text == nullptr) {
        refuse(id, "this name must be a constant string");
      } else if (!is_binding_name(*text)) {
        in_.report(E8352, std::format("`{}` cannot name a binding or a header", *text), id,
                   "use capital letters, digits and `_`, and start with a letter");
      }
      return text != nullptr ? *text : "";
    };
    const auto option = [&](std::string_view key) -> NodeId {
      const NodeId id = in_.field_of(options, key);
      if (id == 0) return 0;
      const Value* value = in_.constant(id);
      if (value == nullptr) refuse(id, std::format("`{}` must be a constant", key));
      return value != nullptr && is_truthy(*value) ? id : 0;
    };
    if (!site.outermost) {
      return refuse(tree_[call].first, "this must stand in the outermost block of a file");
    }
    if (!is_header && tree_[options].kind != Kind::Table) {
      return refuse(options, "the options must be written out as a table");
    }
    Claim result{is_header ? Claim::Kind::Header : Claim::Kind::Binding, name(first),
                 in_.place(first != 0 ? first : call)};
    if (const NodeId header = option("header")) result.header = name(header);
    result.run_on_up = option("runOnUp") != 0;
    if (const NodeId key = option("default")) {
      in_.report(W8354, "no client takes a default key from an addon, so this one is dropped", key);
    }
    in_.lowered.claims.push_back(std::move(result));
  }

  Analysis& in_;
  const Tree& tree_;
};

}  // namespace

void find_claims(Analysis& analysis, std::span<const CallSite> calls) {
  ClaimFinder finder(analysis);
  for (const CallSite& site : calls) finder.read_call(site);
  for (const Declaration& declared : analysis.syntax.declarations) {
    for (const auto& each : analysis.plan(declared).applied)
      finder.check_decorator(declared, *each.decorator);
  }
}

}  // namespace wowlua::lower
