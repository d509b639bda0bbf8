#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

// The BigWigs packager's keywords: values such as `@project-version@`, and blocks such as
// `--@debug@ … --@end-debug@` that a switch turns off. No change moves a line.
namespace wowlua::packager {

enum class Markup : uint8_t { Lua, Xml, Toc };

// One `@…@` that is a keyword of the packager.
struct Marker {
  enum class Kind : uint8_t { Value, Block, Localization } kind = Kind::Value;
  size_t begin = 0;       // its first `@`
  size_t end = 0;         // past its last
  std::string_view name;  // of the value, switch or locale
  bool closes = false;    // `end-`
  bool opposite = false;  // `non-`
};

std::vector<Marker> find_markers(std::string_view text);

// What one text mentions.
struct KeywordUse {
  std::set<std::string> values;
  std::set<std::string> switches;
  std::set<std::string> locales;  // of `@localization(…)@`

  bool empty() const { return values.empty() && switches.empty() && locales.empty(); }
};

KeywordUse find_keywords(std::string_view text);

// What is to become of the keywords of one text. All else stays as it is written.
struct KeywordChanges {
  std::map<std::string, std::string> values;
  std::set<std::string> off;
  std::map<std::string, std::string> phrases;  // Lua, by locale
  bool wants_phrases = false;                  // a locale that has none is W4030

  bool empty() const { return values.empty() && off.empty() && !wants_phrases && phrases.empty(); }
};

// The diagnostics have no file name.
std::string apply_keywords(std::string_view text, Markup markup, const KeywordChanges& changes,
                           Diagnostics& diagnostics);

// For the value keyword `name`, which stands on that line in code and has more than a number.
Diagnostic value_would_be_code(std::string_view name, uint32_t line);

// Where each `@debug@` block starts and ends. Authors load tools of their own there, which the
// repository need not have.
std::vector<std::pair<size_t, size_t>> debug_blocks(std::string_view xml);
Diagnostic absent_debug_file(const std::string& path, const Place& place);

}  // namespace wowlua::packager
