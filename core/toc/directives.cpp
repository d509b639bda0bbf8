#include "toc/directives.h"

#include <map>
#include <ranges>
#include <utility>

#include "support/text.h"
#include "toc/conditions.h"

namespace wowlua::toc {
namespace {

using enum DirectiveKind;

constexpr Directive kDirectives[] = {
    {"Title", "title", Text},
    {"Title-", "title-localized", Localized},
    {"Notes", "notes", Text},
    {"Notes-", "notes-localized", Localized},
    {"Author", "author", Text},
    {"Version", "toc-version", Version},
    {"IconTexture", "icon-texture", Text},
    {"IconAtlas", "icon-atlas", Text},
    {"Category", "category", Text},
    {"Category-", "category-localized", Localized},
    {"Group", "group", Text},
    {"LoadOnDemand", "load-on-demand", Flag},
    {"DefaultState", "default-state", State},
    {"OnlyBetaAndPTR", "only-beta-and-ptr", Flag},
    {"Dependencies", "required", Addons},
    {"OptionalDeps", "optional", Addons},
    {"LoadWith", "load-with", Addons},
    {"LoadManagers", "load-managers", Addons},
    {"SavedVariables", "saved-variables", Variables},
    {"SavedVariablesPerCharacter", "saved-variables-per-character", Variables},
    {"LoadSavedVariablesFirst", "load-saved-variables-first", Flag},
    {"AllowAddOnTableAccess", "allow-table-access", Flag},
};

}  // namespace

std::span<const Directive> directives() { return kDirectives; }

const Directive* find_directive(std::string_view key) {
  if (starts_with_ignoring_case(key, "X-")) return nullptr;
  if (starts_with_ignoring_case(key, "Dep") || starts_with_ignoring_case(key, "RequiredDep")) {
    key = "Dependencies";
  }
  for (const Directive& each : kDirectives) {
    if (each.kind == Localized ? starts_with_ignoring_case(key, each.key)
                               : equal_ignoring_case(key, each.key)) {
      return &each;
    }
  }
  return nullptr;
}

bool is_appendable(const Directive* directive) {
  return directive && (directive->kind == Addons || directive->kind == Variables);
}

bool is_extra_key(std::string_view key) {
  return starts_with_ignoring_case(key, "X-") ||
         is_one_of(key, {"AllowLoadGameType", "ExcludeLoadGameType", "AddonCompartmentFunc",
                         "AddonCompartmentFuncOnEnter", "AddonCompartmentFuncOnLeave"});
}

bool is_stamped_key(std::string_view key) {
  return is_one_of(key, {"Interface", "X-Wowlua-Build"});
}

std::string field_line(const TocField& field) {
  return "## " + field.key + (field.value.empty() ? ":" : ": ") + field.value;
}

std::vector<std::string> list_items(std::string_view value) {
  std::vector<std::string> items;
  for (const std::string_view item : split(value, ",")) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

void sort_fields(std::vector<TocField>& fields) {
  std::vector<TocField> groups[std::size(kDirectives) + 1];
  for (TocField& field : fields) {
    const Directive* directive = find_directive(field.key);
    groups[(directive ? directive : std::end(kDirectives)) - kDirectives].push_back(
        std::move(field));
  }
  fields.assign_range(std::views::as_rvalue(std::views::join(groups)));
}

void join_lists(std::vector<TocField>& fields) {
  std::map<const Directive*, size_t> open_lists;
  for (TocField& field : std::exchange(fields, {})) {
    const Directive* directive = find_directive(field.key);
    if (!is_appendable(directive) || field.overlong || !find_conditions(field.value).empty()) {
      open_lists.erase(directive);
      fields.push_back(std::move(field));
    } else if (const std::string items = join(list_items(field.value), ", "); !items.empty()) {
      const auto [open, added] = open_lists.try_emplace(directive, fields.size());
      if (added) fields.push_back({std::string(directive->key)});
      fields[open->second].value += (added ? "" : ", ") + items;
    }
  }
}

}  // namespace wowlua::toc
