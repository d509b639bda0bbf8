#include "packager/keyword_values.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <format>
#include <set>

#include "packager/lua_text.h"
#include "support/folders.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::packager {
namespace {

constexpr size_t kShortHash = 7;

bool is_foreign(const KeywordRules& rules, std::string_view path) {
  return std::ranges::any_of(rules.foreign,
                             [&](const std::string& folder) { return is_within(path, folder); });
}

// An export begins by making its table, which in the addon is a local of the file.
std::string_view without_table_line(std::string_view text) {
  std::string_view rest = text;
  return trim(take_line(rest)) == "L = L or {}" ? rest : text;
}

}  // namespace

std::string time_value(std::string_view name, int64_t seconds) {
  if (name == "timestamp") return std::to_string(seconds);
  const std::chrono::sys_seconds moment{std::chrono::seconds(seconds)};
  if (name == "date") return std::format("{:%F}", moment);
  if (name == "date-iso") return std::format("{:%FT%TZ}", moment);
  return std::format("{:%Y%m%d%H%M%S}", moment);
}

std::string keyword_value(Snapshot& snapshot, const KeywordRules& rules, std::string_view name,
                          const std::string& path) {
  if (name.starts_with("build-")) return "";
  const bool of_file = name.starts_with("file-");
  const bool foreign = is_foreign(rules, path);
  // One answer then serves all of the addon's own files.
  const std::string subject = of_file || foreign ? path : "";
  const auto answer = [&](History what) {
    return snapshot.repository().history({what, subject, of_file});
  };
  name.remove_prefix(name.find('-') + 1);
  if (name == "version") {
    return foreign || rules.version.empty() ? answer(History::Description) : rules.version;
  }
  if (name == "author") return answer(History::Author);
  if (name == "revision") return answer(History::Revision);
  if (name.ends_with("hash")) {
    const std::string hash = answer(History::Commit);
    return name == "hash" ? hash : hash.substr(0, kShortHash);
  }
  const std::string time = answer(History::AuthorTime);
  int64_t seconds = 0;
  std::from_chars(time.data(), time.data() + time.size(), seconds);
  return time.empty() ? "" : time_value(name, seconds);
}

std::string release_type(Snapshot& snapshot, const KeywordRules& rules) {
  if (!rules.release) return "alpha";
  const std::string tags =
      lowercase(rules.packager ? snapshot.repository().history({History::Tags}) : rules.version);
  const std::string tag = tags.substr(0, tags.find('\n'));
  if (tag.empty() || tag.contains("alpha")) return "alpha";
  return tag.contains("beta") ? "beta" : "release";
}

bool is_switch_on(Snapshot& snapshot, const KeywordRules& rules, std::string_view name,
                  const std::string& path) {
  const bool foreign = is_foreign(rules, path);
  const bool toc = has_extension(path, ".toc");
  if (name == "debug" || name == "do-not-package")
    return rules.debug && !foreign && !(toc && rules.released_tocs);
  if (name == "alpha") return foreign || release_type(snapshot, rules) == "alpha";
  return name != "no-lib-strip" || !(rules.nolib || (foreign && rules.packager && !toc));
}

KeywordChanges keyword_changes(Snapshot& snapshot, const KeywordRules& rules, const KeywordUse& use,
                               const std::string& path, Diagnostics& diagnostics) {
  const bool foreign = is_foreign(rules, path);
  KeywordChanges changes{.wants_phrases = rules.release && !foreign && !use.locales.empty()};
  std::vector<std::string> unknown;
  // Code tests for the values being unfilled, to know that it runs from a checkout. A library is
  // always as it was released.
  for (const std::string& name : rules.release || foreign ? use.values : std::set<std::string>()) {
    if (name.starts_with("build-")) continue;
    std::string value = keyword_value(snapshot, rules, name, path);
    if (value.empty()) unknown.push_back('@' + name + '@');
    if (!value.empty()) changes.values.emplace(name, std::move(value));
  }
  if (!unknown.empty()) {
    diagnostics.push_back(
        note(std::format("left {} unfilled: no commit of a git or svn checkout gives a value",
                         join(unknown, ", "))));
  }
  for (const std::string& name : use.switches) {
    if (!is_switch_on(snapshot, rules, name, path)) changes.off.insert(name);
  }
  for (const std::string& locale : use.locales) {
    if (rules.localization.empty() || foreign) break;
    if (const auto found = find_phrases(snapshot, rules, locale)) {
      const auto text = read_text(snapshot, *found, E5002);
      if (!text) continue;
      changes.phrases[locale] = LuaStrings(without_table_line(without_bom(*text))).on_one_line();
    }
  }
  return changes;
}

std::optional<std::string> find_phrases(Snapshot& snapshot, const KeywordRules& rules,
                                        const std::string& locale) {
  constexpr std::string_view kSlot = "{locale}";
  std::string path = rules.localization;
  for (size_t at = 0; (at = path.find(kSlot, at)) != std::string::npos; at += locale.size()) {
    path.replace(at, kSlot.size(), locale);
  }
  return snapshot.find(normalize_path(path));
}

void add_flavor_changes(const KeywordUse& use, FlavorId flavor, KeywordChanges& changes) {
  for (const std::string& name : use.switches) {
    const bool names_game = name == "retail" || name.starts_with("version-");
    if (names_game && toc::packager_game(name.substr(name.find('-') + 1)) != flavor) {
      changes.off.insert(name);
    }
  }
}

std::string toc_keywords(Snapshot& snapshot, const KeywordRules& rules, std::string_view text,
                         const std::string& path, FlavorId flavor, Diagnostics& diagnostics) {
  const KeywordUse use = rules.enabled ? find_keywords(text) : KeywordUse();
  if (use.empty()) return std::string(text);
  Diagnostics found;
  KeywordChanges changes = keyword_changes(snapshot, rules, use, path, found);
  add_flavor_changes(use, flavor, changes);
  std::string result = apply_keywords(text, Markup::Toc, changes, found);
  for (Diagnostic& each : found) {
    // Several flavors read one TOC, and the TOCs of an addon are much alike.
    const auto repeats = [&](const Diagnostic& other) { return other.message == each.message; };
    each.place.file = path;
    if (std::ranges::none_of(diagnostics, repeats)) diagnostics.push_back(std::move(each));
  }
  return result;
}

toc::TocFile with_keywords(Snapshot& snapshot, const KeywordRules& rules, const toc::TocFile& toc,
                           FlavorId flavor, Diagnostics& diagnostics) {
  if (!toc.bytes || toc.bytes->find('@') == std::string::npos) return toc;
  return toc::parse_toc(toc.path, std::make_shared<std::string>(toc_keywords(
                                      snapshot, rules, *toc.bytes, toc.path, flavor, diagnostics)));
}

}  // namespace wowlua::packager
