#include "packager/toc_switches.h"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "toc/conditions.h"

namespace wowlua::packager {
namespace {

constexpr std::string_view kCondition = "LoadIf";
constexpr std::string_view kOpposite = "non-";

// A line, and the switches that are on, and off, in some build that has it.
struct Seen {
  std::string text;
  size_t on = 0;
  size_t off = 0;
};

}  // namespace

toc::TocFile with_switch_conditions(const toc::TocFile& toc, FlavorId flavor,
                                    const std::vector<std::string>& switches) {
  const KeywordUse use = find_keywords(*toc.bytes);
  if (use.switches.empty()) return toc;
  // Keywords move no line, so every way of setting the switches can be compared by line.
  std::map<uint32_t, Seen> lines;
  for (size_t on = 0; on < size_t{1} << switches.size(); ++on) {
    KeywordChanges changes{.off = {"debug"}};
    for (size_t i = 0; i < switches.size(); ++i) {
      changes.off.erase(switches[i]);
      if ((on >> i & 1) == 0) changes.off.insert(switches[i]);
    }
    if (changes.off.contains("debug")) changes.off.insert("do-not-package");
    add_flavor_changes(use, flavor, changes);
    Diagnostics found;
    const toc::TocFile read = toc::parse_toc(
        toc.path,
        std::make_shared<std::string>(apply_keywords(*toc.bytes, Markup::Toc, changes, found)));
    if (!found.empty()) {
      found[0].place.file = toc.path;
      throw Failure{found[0]};
    }
    for (const auto* list : {&read.directives, &read.files}) {
      for (const toc::TocLine& line : *list) {
        Seen& seen = lines[line.line];
        seen = {std::string(line.text), seen.on | on, seen.off | ~on};
      }
    }
  }
  auto text = std::make_shared<std::string>();
  uint32_t number = 1;
  for (const auto& [line, seen] : lines) {
    text->append(line - std::exchange(number, line), '\n').append(seen.text);
    for (size_t i = 0; i < switches.size(); ++i) {
      if (((seen.on & seen.off) >> i & 1) != 0) continue;
      *text += std::format(" [{} {}{}]", kCondition, (seen.on >> i & 1) != 0 ? "" : kOpposite,
                           switches[i]);
    }
  }
  return toc::parse_toc(toc.path, std::move(text));
}

bool decide_switches(Snapshot& snapshot, const KeywordRules& rules, std::string& line,
                     const Place& place) {
  std::vector<toc::Condition> ours = toc::find_conditions(line);
  std::erase_if(ours, [](const toc::Condition& each) { return each.name != kCondition; });
  for (const toc::Condition& condition : ours) {
    const bool opposite = condition.values.starts_with(kOpposite);
    const std::string_view name = condition.values.substr(opposite ? kOpposite.size() : 0);
    if (!is_one_of(name, {"debug", "alpha", "no-lib-strip"})) {
      throw Failure{
          diagnose(E4002, std::format("`{}` names no switch", condition.text), place,
                   "they are `debug`, `alpha` and `no-lib-strip`, each also with `non-`")};
    }
    if (is_switch_on(snapshot, rules, name, "the.toc") == opposite) return false;
  }
  if (!ours.empty()) line = toc::without_conditions(line, ours);
  return true;
}

void decide_switches(Snapshot& snapshot, const KeywordRules& rules,
                     std::vector<toc::TocField>& fields, const Place& place) {
  const auto is_open = [](const toc::TocField& field) { return field.value.contains(kCondition); };
  if (std::ranges::none_of(fields, is_open)) return;
  for (toc::TocField& field : std::exchange(fields, {})) {
    if (decide_switches(snapshot, rules, field.value, place)) fields.push_back(std::move(field));
  }
  toc::join_lists(fields);
}

bool is_only_for_debug(std::string_view line) {
  return std::ranges::any_of(toc::find_conditions(line), [](const toc::Condition& each) {
    return each.name == kCondition && each.values == "debug";
  });
}

}  // namespace wowlua::packager
