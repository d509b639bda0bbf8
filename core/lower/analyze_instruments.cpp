// Decides which functions are timed, traced or have their arguments checked.

#include <algorithm>
#include <format>

#include "lower/analyzer.h"
#include "lower/constants.h"

namespace wowlua::lowering {

// Empty if it has none.
std::string_view Analyzer::annotation(NodeId id) {
  if (annotations_.empty()) {
    annotations_.resize(tree_.size());
    for (const dialect::Annotation& each : out_.syntax.annotations)
      annotations_[each.node] = each.type;
  }
  return text_at(annotations_[id]);
}

// As written. `path` is what the function is assigned to; without one, it is `member`.
std::string Analyzer::routine_name(NodeId path, const Declaration* member) const {
  if (path == 0 && member != nullptr) {
    const bool has_self = member->form == Form::Method && !member->has(dialect::kStatic);
    return std::format("{}{}{}{}", tree_.names[frame_.owner->name], has_self ? ":" : ".",
                       member->form == Form::Constructor ? "new" : tree_.names[member->name],
                       member->form == Form::Getter   ? " (get)"
                       : member->form == Form::Setter ? " (set)"
                                                      : "");
  }
  return path != 0 ? source_text(path) : "";
}

// Of an option such as `memory` in `@profile({ memory = true })`; the member's own goes first.
std::optional<bool> Analyzer::option(const Declaration* declared, Core core,
                                     std::string_view name) {
  for (const Declaration* each :
       {declared, declared && declared->form > Form::Field ? frame_.owner : nullptr}) {
    if (each == nullptr) continue;
    for (const dialect::Decorator& decorator : each->decorators) {
      if (decorator.expression == decorator.path || core_of(decorator) != core) continue;
      if (const NodeId id = field_of(tree_.second(decorator.expression), name)) {
        return tree_[id].kind == Kind::True;
      }
    }
  }
  return std::nullopt;
}

std::optional<Check> Analyzer::check_of(NodeId id, uint32_t position) {
  const std::string_view type = annotation(id);
  if (type.empty()) return std::nullopt;
  std::vector<TypeOption> options = type_options(type);
  if (options.empty()) return std::nullopt;
  return Check{id, position, type_text(type), std::move(options)};
}

std::vector<Check> Analyzer::argument_checks(NodeId function) {
  std::vector<Check> checks;
  uint32_t position = 0;
  for (const NodeId id : tree_.children(function)) {
    if (tree_[id].kind == Kind::Block || tree_[id].has(kImplicit)) continue;
    if (tree_[id].kind == Kind::Declare) {
      std::erase_if(checks, [&](const Check& each) { return name_of(each.node) == name_of(id); });
    }
    if (std::optional<Check> check = check_of(id, ++position)) checks.push_back(std::move(*check));
  }
  return checks;
}

void Analyzer::check_cast(NodeId id) {
  if (tools_.checks != Coverage::All || facts_[id].meaning != 0 || facts_[id].has(kSuper) ||
      tree_[id].kind == Kind::Function) {
    return;
  }
  if (std::optional<Check> check = check_of(id, 0)) {
    out_.casts.emplace(id, std::move(*check));
    facts_[id].set(kChecked);
  }
}

// `path` is what the function is assigned to, if it is no member and has a name.
void Analyzer::instrument(NodeId function, NodeId path, const Declaration* declared) {
  static const Treatment kNothing;
  const bool everywhere = tools_.profile == Coverage::All || tools_.checks == Coverage::All;
  if (scanning() || (declared == nullptr && !everywhere)) return;
  const bool is_member = declared != nullptr && declared->form > Form::Field;
  const bool is_accessor = is_member && declared->form >= Form::Getter;
  const Treatment& own = declared != nullptr ? plan(*declared) : kNothing;
  const Treatment& owner = is_member && !is_accessor ? plan(*frame_.owner) : kNothing;
  const bool exported = is_member ? !is_accessor && frame_.owner->has(dialect::kExported) &&
                                        !declared->has(dialect::kPrivate | dialect::kProtected)
                                  : declared != nullptr && declared->has(dialect::kExported);
  // Whatever is added would keep it from being inlined.
  const auto covers = [&](Coverage coverage, bool is_entry) {
    return !own.has(Core::Inline) &&
           (coverage == Coverage::All || (coverage == Coverage::Exports && is_entry));
  };

  Routine routine;
  const bool is_handler = std::ranges::any_of(own.applied, &Treatment::Applied::registers);
  if (!own.has(Core::Unchecked) &&
      (own.has(Core::Checked) ||
       covers(tools_.checks, exported || is_handler || own.has(Core::Global)))) {
    routine.checks = argument_checks(function);
  }
  const bool wanted =
      owner.has(Core::Profile) || (!owner.has(Core::NoProfile) && !is_accessor &&
                                   (is_member || path != 0) && covers(tools_.profile, exported));
  routine.timed = tools_.profile != Coverage::None && !own.has(Core::NoProfile) &&
                  (own.has(Core::Profile) || wanted);
  routine.traced = tools_.trace && (own.has(Core::Trace) || owner.has(Core::Trace));
  if (routine.checks.empty() && !routine.timed && !routine.traced) return;

  routine.name = routine_name(path, is_member ? declared : nullptr);
  routine.counts_memory =
      option(declared, Core::Profile, "memory").value_or(tools_.profile_garbage);
  routine.counts_errors = option(declared, Core::Profile, "errors").value_or(tools_.profile_errors);
  routine.shows_arguments = option(declared, Core::Trace, "args").value_or(true);
  out_.routines.emplace(function, std::move(routine));
  facts_[function].set(kRewritten);
}

}  // namespace wowlua::lowering
