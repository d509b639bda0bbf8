#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "lower/passes.h"
#include "lower/types.h"

namespace wowlua::lower {
namespace {

// Nothing if the node has no annotation, or one that any value passes.
std::optional<Check> check_of(Analysis& in, NodeId id, uint32_t position) {
  const std::string_view type = in.annotation(id);
  if (type.empty()) return std::nullopt;
  std::vector<TypeOption> options = type_options(type);
  if (options.empty()) return std::nullopt;
  return Check{id, position, type_text(type), std::move(options)};
}

std::vector<Check> argument_checks(Analysis& in, NodeId function) {
  const Tree& tree = in.tree;
  std::vector<Check> checks;
  uint32_t position = 0;
  for (const NodeId id : tree.children(function)) {
    if (tree[id].kind == Kind::Block || tree[id].has(kImplicit)) continue;
    // A later parameter of the same name hides the earlier one from its check.
    if (tree[id].kind == Kind::Declare) {
      std::erase_if(checks,
                    [&](const Check& each) { return in.name_of(each.node) == in.name_of(id); });
    }
    if (std::optional<Check> check = check_of(in, id, ++position))
      checks.push_back(std::move(*check));
  }
  return checks;
}

// An option such as `memory` in `@profile({ memory = true })`. A member's overrides its class's.
std::optional<bool> decorator_option(Analysis& in, const FunctionSite& site, Core core,
                                     std::string_view name) {
  for (const Declaration* declared : {site.declared, site.owner}) {
    if (declared == nullptr) continue;
    for (const auto& [decorator, which] : in.plan(*declared).core) {
      const NodeId id = which == core ? in.field_of(in.first_argument(*decorator), name) : 0;
      if (id != 0) return in.tree[id].kind == Kind::True;
    }
  }
  return std::nullopt;
}

void instrument(Analysis& in, const Instruments& wanted, const FunctionSite& site) {
  static const Treatment kNothing;
  const Declaration* declared = site.declared;
  const bool is_member = site.owner != nullptr;
  const bool is_accessor = is_member && declared->form >= Form::Getter;
  const Treatment& own = declared != nullptr ? in.plan(*declared) : kNothing;
  const Treatment& owner = is_member && !is_accessor ? in.plan(*site.owner) : kNothing;
  const bool exported = is_member ? !is_accessor && site.owner->has(dialect::kExported) &&
                                        !declared->has(dialect::kPrivate | dialect::kProtected)
                                  : declared != nullptr && declared->has(dialect::kExported);
  // No coverage reaches an `@inline` function: whatever is added would keep it from being inlined.
  const auto covers = [&](Coverage coverage, bool is_entry) {
    return !own.has(Core::Inline) &&
           (coverage == Coverage::All || (coverage == Coverage::Exports && is_entry));
  };

  Routine routine;
  const bool is_handler = std::ranges::any_of(own.applied, &Treatment::Applied::registers);
  if (!own.has(Core::Unchecked) &&
      (own.has(Core::Checked) ||
       covers(wanted.checks, exported || is_handler || own.has(Core::Global)))) {
    routine.checks = argument_checks(in, site.function);
  }
  const bool covered = !owner.has(Core::NoProfile) && !is_accessor &&
                       (is_member || site.name != 0) && covers(wanted.profile, exported);
  routine.timed = wanted.profile != Coverage::None && !own.has(Core::NoProfile) &&
                  (own.has(Core::Profile) || owner.has(Core::Profile) || covered);
  routine.traced = wanted.trace && (own.has(Core::Trace) || owner.has(Core::Trace));
  if (routine.checks.empty() && !routine.timed && !routine.traced) return;

  routine.name = in.routine_name(site.name, is_member ? declared : nullptr, site.owner);
  routine.counts_memory =
      decorator_option(in, site, Core::Profile, "memory").value_or(wanted.profile_garbage);
  routine.counts_errors =
      decorator_option(in, site, Core::Profile, "errors").value_or(wanted.profile_errors);
  routine.shows_arguments = decorator_option(in, site, Core::Trace, "args").value_or(true);
  in.routines.emplace(site.function, std::move(routine));
  in.mark_rewritten(site.function);
}

}  // namespace

void plan_instruments(Analysis& analysis, const Instruments& wanted,
                      std::span<const FunctionSite> functions) {
  for (const FunctionSite& site : functions) instrument(analysis, wanted, site);
  if (wanted.checks != Coverage::All) return;
  for (const auto& [id, type] : analysis.syntax.annotations) {
    const Node& node = analysis.tree[id];
    Fact& fact = analysis.facts[id];
    // What the build knows the meaning of needs no check in the game.
    if (!node.has(kCast) || node.kind == Kind::Function || fact.meaning != 0 || fact.has(kSuper))
      continue;
    if (std::optional<Check> check = check_of(analysis, id, 0)) {
      analysis.casts.emplace(id, std::move(*check));
      fact.set(kChecked);
    }
  }
}

}  // namespace wowlua::lower
