#include "toc/conditions.h"

#include <algorithm>

#include "support/path.h"
#include "support/text.h"

namespace wowlua::toc {
namespace {

constexpr std::string_view kSeparators = ", \t";

bool is_condition(std::string_view text) {
  const bool load = starts_with_ignoring_case(text, "Load") && text.size() > 4 &&
                    std::string_view(" \t:]").find(text[4]) == kNotFound;
  return load || starts_with_ignoring_case(text, "AllowLoad") ||
         starts_with_ignoring_case(text, "ExcludeLoad") ||
         starts_with_ignoring_case(text, "Bootstrap]");
}

std::string substitute(std::string_view path, std::string_view variable, std::string_view value) {
  std::string result;
  for (size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '[' && starts_with_ignoring_case(path.substr(at), variable)) {
      result += value;
      at += variable.size() - 1;
    } else {
      result += path[at];
    }
  }
  return result;
}

bool has_variable(std::string_view path, std::string_view variable) {
  return path.contains('[') && substitute(path, variable, "").size() != path.size();
}

}  // namespace

std::vector<Condition> find_conditions(std::string_view line) {
  std::vector<Condition> found;
  for (size_t at = 0; (at = line.find('[', at)) != kNotFound; ++at) {
    if (!is_condition(line.substr(at + 1))) continue;
    const size_t end = line.find(']', at);
    if (end == kNotFound) break;
    const std::string_view body = line.substr(at + 1, end - at - 1);
    const std::string_view name = body.substr(0, body.find_first_of(": \t"));
    std::string_view values = trim(body.substr(name.size()));
    if (values.starts_with(':')) values.remove_prefix(1);
    found.push_back({line.substr(at, end + 1 - at), name, values});
    at = end;
  }
  return found;
}

// Each condition takes the blanks before it along.
std::string without_conditions(std::string_view line, const std::vector<Condition>& conditions) {
  std::string result;
  size_t at = 0;
  for (const Condition& condition : conditions) {
    const auto start = static_cast<size_t>(condition.text.data() - line.data());
    const std::string_view before = line.substr(at, start - at);
    result += before.substr(0, before.find_last_not_of(" \t") + 1);
    at = start + condition.text.size();
  }
  return std::string(trim(result += line.substr(at)));
}

std::optional<FlavorSet> admitted_flavors(std::string_view name, std::string_view values) {
  const bool allow = equal_ignoring_case(name, "AllowLoadGameType");
  if (!allow && !equal_ignoring_case(name, "ExcludeLoadGameType")) return std::nullopt;
  FlavorSet listed = 0;
  for (const std::string_view type : split(values, kSeparators)) {
    listed |= flavors_of_game_type(type);
  }
  if (listed == 0) return std::nullopt;
  return allow ? listed : ~listed;
}

std::optional<std::string> decide_conditions(std::string_view line, FlavorId flavor) {
  std::vector<Condition> decided;
  for (const Condition& condition : find_conditions(line)) {
    const std::optional<FlavorSet> admitted = admitted_flavors(condition.name, condition.values);
    if (!admitted) continue;
    if (!(*admitted & flavor_bit(flavor))) return std::nullopt;
    decided.push_back(condition);
  }
  return decided.empty() ? std::string(trim(line)) : without_conditions(line, decided);
}

LoadEntry split_conditions(std::string_view line) {
  const std::vector<Condition> conditions = find_conditions(line);
  LoadEntry entry{conditions.empty() ? std::string(trim(line))
                                     : without_conditions(line, conditions)};
  for (const Condition& condition : conditions) {
    if (!entry.conditions.empty()) entry.conditions += ' ';
    entry.conditions += condition.text;
  }
  return entry;
}

std::string entry_text(const LoadEntry& entry) {
  return entry.conditions.empty() ? entry.path : entry.path + ' ' + entry.conditions;
}

bool has_variables(std::string_view path) {
  return has_variable(path, "[Game]") || has_variable(path, "[Family]") ||
         has_variable(path, "[TextLocale]");
}

std::optional<LoadEntry> read_reference(std::string_view line, FlavorId flavor) {
  const std::optional<std::string> text = decide_conditions(line, flavor);
  if (!text) return std::nullopt;
  LoadEntry entry = split_conditions(*text);
  // The client has no absolute paths: a leading slash changes nothing.
  entry.path.erase(0, entry.path.find_first_not_of("/\\"));
  if (entry.path.empty()) return std::nullopt;
  entry.path = normalize_path(entry.path);
  return entry;
}

std::vector<Expansion> expand_variables(const LoadEntry& entry, FlavorId flavor) {
  if (!entry.path.contains('[')) return {{entry.path}};
  const Flavor& row = flavor_table()[flavor];
  const std::string path =
      substitute(substitute(entry.path, "[Game]", row.variable), "[Family]", row.family->variable);
  if (!has_variable(path, "[TextLocale]")) return {{path}};

  std::vector<std::string_view> locales(text_locales().begin(), text_locales().end());
  bool promised = false;
  for (const Condition& condition : find_conditions(entry.conditions)) {
    if (!equal_ignoring_case(condition.name, "AllowLoadTextLocale")) continue;
    promised = true;
    const std::vector<std::string_view> listed = split(condition.values, kSeparators);
    std::erase_if(locales, [&](std::string_view locale) {
      return std::ranges::none_of(
          listed, [&](std::string_view each) { return equal_ignoring_case(each, locale); });
    });
  }
  std::vector<Expansion> expansions;
  expansions.reserve(locales.size());
  for (const std::string_view locale : locales) {
    expansions.push_back({substitute(path, "[TextLocale]", locale), promised});
  }
  return expansions;
}

std::vector<std::string> expand_for_all_flavors(const std::string& path) {
  if (!has_variables(path)) return {path};
  std::vector<std::string> paths;
  for (FlavorId flavor = 0; flavor < flavor_table().size(); ++flavor) {
    for (const Expansion& each : expand_variables({path}, flavor)) paths.push_back(each.path);
  }
  return paths;
}

}  // namespace wowlua::toc
