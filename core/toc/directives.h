#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The `##` lines that have a meaning, and where the manifest sets each.
namespace wowlua::toc {

// A `## Key: Value` line.
struct TocField {
  std::string key;
  std::string value;  // with any conditions that only the client can decide
  // Longer than the client reads, but so in the author's own TOC: it ships as it is.
  bool overlong = false;

  bool operator==(const TocField&) const = default;
};

// The client reads no more bytes of a TOC line.
constexpr size_t kTocLineLimit = 1024;

enum class DirectiveKind : uint8_t {
  Text,
  Localized,  // `Title-frFR`
  Version,
  Flag,
  State,
  Addons,     // appendable; set in `addon-dependencies`
  Variables,  // appendable
};

// Pairs a TOC key with the manifest key that sets it. Reading a manifest and writing one for `init`
// both go by these rows, so the two cannot disagree.
struct Directive {
  std::string_view key;  // for a localized one, up to the locale
  std::string_view manifest_key;
  DirectiveKind kind;
};

// In output order.
std::span<const Directive> directives();
// In any letter case, and by synonyms. Null for a key that is only passed on.
const Directive* find_directive(std::string_view key);
// Whether repeats of the line add up.
bool is_appendable(const Directive* directive);
// Whether a key that is no Directive means something to the client or is the author's own.
bool is_extra_key(std::string_view key);
// Whether the line is ours to write in every TOC.
bool is_stamped_key(std::string_view key);

std::string field_line(const TocField& field);
std::vector<std::string> list_items(std::string_view value);
// Into output order. Lines with the same key keep theirs.
void sort_fields(std::vector<TocField>& fields);

// Repeats of an appendable key become one line, which the TOC writer splits again if it is long.
void join_lists(std::vector<TocField>& fields);

}  // namespace wowlua::toc
