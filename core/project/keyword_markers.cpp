#include "project/keyword_markers.h"

#include <algorithm>
#include <optional>

#include "project/keywords.h"
#include "project/root_tocs.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr std::string_view kLocalization = "@localization(";
constexpr size_t kLongestName = 40;
constexpr size_t kLongestLocalization = 1000;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_value(std::string_view name) {
  if (take_prefix(name, "build-")) return has_word("date date-iso date-integer timestamp", name);
  return name == "project-version" ||
         ((take_prefix(name, "project-") || take_prefix(name, "file-")) &&
          has_word("hash abbreviated-hash revision author timestamp date-iso date-integer", name));
}

bool is_switch(std::string_view name) {
  return take_prefix(name, "version-")
             ? packager_game(name).has_value()
             : has_word("debug alpha do-not-package no-lib-strip retail", name);
}

std::optional<Marker> localization_at(std::string_view text, size_t at) {
  std::string_view call = text.substr(at, kLongestLocalization);
  call = take_line(call);
  const size_t close = call.find(")@");
  if (close == kNotFound) return std::nullopt;
  constexpr std::string_view kKey = "locale=\"";
  const size_t key = call.substr(0, close).find(kKey);
  std::string_view locale = key == kNotFound ? "enUS" : call.substr(key + kKey.size());
  return Marker{Marker::Kind::Localization, at, at + close + 2, locale.substr(0, locale.find('"'))};
}

std::optional<Marker> marker_at(std::string_view text, size_t at) {
  const size_t limit = std::min(text.size(), at + kLongestName);
  size_t end = at + 1;
  while (end < limit && ((text[end] >= 'a' && text[end] <= 'z') || text[end] == '-')) ++end;
  if (end == limit || text[end] != '@') {
    return text.substr(at).starts_with(kLocalization) ? localization_at(text, at) : std::nullopt;
  }
  Marker marker{Marker::Kind::Value, at, end + 1, text.substr(at + 1, end - at - 1)};
  if (is_value(marker.name)) return marker;
  marker.kind = Marker::Kind::Block;
  marker.closes = take_prefix(marker.name, "end-");
  marker.opposite = take_prefix(marker.name, "non-");
  return is_switch(marker.name) ? std::optional(marker) : std::nullopt;
}

}  // namespace

std::vector<Marker> find_markers(std::string_view text) {
  std::vector<Marker> markers;
  for (size_t at = text.find('@'); at != kNotFound; at = text.find('@', at + 1)) {
    if (const std::optional<Marker> marker = marker_at(text, at)) {
      markers.push_back(*marker);
      at = marker->end - 1;
    }
  }
  return markers;
}

KeywordUse find_keywords(std::string_view text) {
  KeywordUse use;
  for (const Marker& marker : find_markers(text)) {
    (marker.kind == Marker::Kind::Value   ? use.values
     : marker.kind == Marker::Kind::Block ? use.switches
                                          : use.locales)
        .emplace(marker.name);
  }
  return use;
}

}  // namespace wowlua
