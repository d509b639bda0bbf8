#include "packager/keywords.h"

#include <algorithm>
#include <format>
#include <optional>

#include "packager/lua_text.h"
#include "packager/xml_values.h"
#include "support/line_counter.h"
#include "support/text.h"
#include "toc/root_tocs.h"

namespace wowlua::packager {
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
  if (take_prefix(name, "build-"))
    return is_one_of(name, {"date", "date-iso", "date-integer", "timestamp"});
  return name == "project-version" ||
         ((take_prefix(name, "project-") || take_prefix(name, "file-")) &&
          is_one_of(name, {"hash", "abbreviated-hash", "revision", "author", "timestamp",
                           "date-iso", "date-integer"}));
}

bool is_switch(std::string_view name) {
  return take_prefix(name, "version-")
             ? toc::packager_game(name).has_value()
             : is_one_of(name, {"debug", "alpha", "do-not-package", "no-lib-strip", "retail"});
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

std::string line_breaks_of(std::string_view text) {
  std::string breaks;
  while (!text.empty()) {
    const std::string_view rest = text;
    const size_t length = take_line(text).size();
    // Side by side, a lone CR and a lone LF would read as one break.
    const std::string_view ending = rest.substr(length, rest.size() - text.size() - length);
    if (!ending.empty()) breaks += ending == "\r\n" ? ending : "\n";
  }
  return breaks;
}

// The lowest level from `least` whose closing bracket is not in `body`.
std::string comment_level(std::string_view body, size_t least) {
  std::set<size_t> taken;
  for (size_t at = body.find(']'); at != kNotFound; at = body.find(']', at + 1)) {
    taken.insert(std::min(body.find_first_not_of('=', at + 1), body.size()) - at - 1);
  }
  while (taken.contains(least)) ++least;
  return std::string(least, '=');
}

class Rewriter {
 public:
  Rewriter(std::string_view text, Markup markup, const KeywordChanges& changes,
           Diagnostics& diagnostics)
      : text_(text),
        markup_(markup),
        changes_(changes),
        diagnostics_(diagnostics),
        markers_(find_markers(text)),
        strings_(text) {}

  std::string run() {
    for (size_t i = 0; i < markers_.size(); ++i) {
      const Marker& marker = markers_[i];
      if (marker.begin < done_) continue;
      if (marker.kind == Marker::Kind::Value) {
        fill(marker);
      } else if (marker.kind == Marker::Kind::Localization) {
        localize(marker);
      } else if (changes_.off.contains(std::string(marker.name))) {
        marker.opposite ? open_up(marker) : turn_off(i);
      } else if (markup_ == Markup::Toc && marker.opposite) {
        turn_off(i);
      }
    }
    replace(text_.size(), text_.size(), "");
    return std::move(result_);
  }

 private:
  void replace(size_t begin, size_t end, std::string_view text) {
    begin = std::max(begin, done_);
    std::string_view kept = text_.substr(done_, begin - done_);
    // Between `#@non-…@` and its end, a TOC's lines are written as comments.
    for (size_t at = 0; opened_ > 0 && (at = kept.find('#', at)) != kNotFound; ++at) {
      const bool first = at > 0 && (kept[at - 1] == '\n' || kept[at - 1] == '\r');
      const size_t start = std::min(kept.find_first_not_of(" \t", at + 1), kept.size());
      if (!first || start == at + 1) continue;
      result_ += kept.substr(0, at);
      kept.remove_prefix(start);
      at = 0;
    }
    result_.append(kept).append(text);
    done_ = end;
  }

  bool follows(const Marker& marker, std::string_view prefix) const {
    return text_.substr(0, marker.begin).ends_with(prefix);
  }
  bool precedes(const Marker& marker, std::string_view suffix) const {
    return text_.substr(marker.end).starts_with(suffix);
  }
  // Whether it is a comment of its own, as the markers of a block that is on are.
  bool is_comment(const Marker& marker) const {
    if (markup_ == Markup::Xml) return follows(marker, "<!--") && precedes(marker, "-->");
    return follows(marker, markup_ == Markup::Lua ? "--" : "#");
  }
  size_t line_start(const Marker& marker) const {
    const size_t first = text_.size() - without_bom(text_).size();
    const size_t before = text_.substr(done_, marker.begin - done_).find_last_of("\r\n");
    return std::max(before == kNotFound ? done_ : done_ + before + 1, first);
  }
  size_t line_end(const Marker& marker) const {
    return std::min(text_.find_first_of("\r\n", marker.end), text_.size());
  }
  Place place(const Marker& marker) { return {.line = lines_.place(marker.begin).line}; }

  void fill(const Marker& marker) {
    const auto value = changes_.values.find(std::string(marker.name));
    if (value == changes_.values.end() || markup_ == Markup::Xml) return;
    const std::optional<std::string> text =
        markup_ == Markup::Lua ? strings_.fit(value->second, marker.begin) : value->second;
    if (!text) diagnostics_.push_back(value_would_be_code(marker.name, place(marker).line));
    replace(marker.begin, marker.end, text.value_or("nil"));
  }

  void localize(const Marker& marker) {
    const auto phrases = changes_.phrases.find(std::string(marker.name));
    if (phrases != changes_.phrases.end() && markup_ == Markup::Lua && is_comment(marker)) {
      return replace(marker.begin - 2, marker.end, phrases->second);
    }
    if (!changes_.wants_phrases || markup_ == Markup::Xml) return;
    diagnostics_.push_back(diagnose(
        W4030, std::format("there are no phrases for this `@localization@` of {}", marker.name),
        place(marker),
        "export them to files, and name those in `compat.localization` of wowlua.json, which "
        "`wowlua init` writes"));
    if (markup_ == Markup::Toc) replace(line_start(marker), line_end(marker), "");
  }

  void open_up(const Marker& marker) {
    if (markup_ == Markup::Toc) {
      if (!is_comment(marker)) return;
      replace(marker.begin, marker.begin, "");
      opened_ = std::max(opened_ + (marker.closes ? -1 : 1), 0);
    } else if (markup_ == Markup::Lua) {
      if (!marker.closes && follows(marker, "--[===[")) {
        replace(marker.begin - 5, marker.begin, "");
        strings_.move_comment_end(marker.begin - 7, line_end(marker));
      }
      if (marker.closes && is_comment(marker) && precedes(marker, "]===]")) {
        replace(marker.end, marker.end + 5, "");
      }
    } else if (!is_comment(marker)) {
      if (!marker.closes && follows(marker, "<!--")) replace(marker.end, marker.end, "-->");
      if (marker.closes && precedes(marker, "-->")) replace(marker.begin, marker.begin, "<!--");
    }
  }

  const Marker* find_end(size_t index) {
    const Marker& start = markers_[index];
    const auto key = std::pair(start.name, start.opposite);
    if (endless_.contains(key)) return nullptr;
    for (size_t i = index + 1; i < markers_.size(); ++i) {
      const Marker& each = markers_[i];
      if (each.closes && std::pair(each.name, each.opposite) == key && is_comment(each)) {
        return &each;
      }
    }
    endless_.insert(key);
    return nullptr;
  }

  void turn_off(size_t index) {
    const Marker& start = markers_[index];
    if (start.closes || !is_comment(start)) return;
    const bool whole_lines = markup_ == Markup::Toc || start.name == "do-not-package";
    if (markup_ == Markup::Lua) {
      // The packager takes no notice of this block in Lua, and three dashes defeat its comment.
      const bool inert = start.name == "no-lib-strip" || (!whole_lines && follows(start, "---"));
      if (inert || strings_.holds(start.begin)) return;
    }
    const Marker* end = find_end(index);
    if (whole_lines) {
      const size_t from = line_start(start);
      const size_t to = end != nullptr ? line_end(*end) : text_.size();
      return replace(from, to, line_breaks_of(text_.substr(from, to - from)));
    }
    if (end == nullptr) {
      diagnostics_.push_back(
          diagnose(E4344, std::format("this `@{}@` block has no end", start.name), place(start),
                   std::format("close it with `@end-{}@`", start.name)));
      return;
    }
    const std::string_view body = text_.substr(start.begin, end->end - start.begin);
    if (markup_ == Markup::Xml) {
      // A comment cannot hold the comments that the block may have.
      return replace(start.end, end->begin, " " + line_breaks_of(body));
    }
    const std::string level = comment_level(body, start.name == "alpha"   ? 1
                                                  : start.name == "debug" ? 2
                                                                          : 4);
    replace(start.begin, end->end, std::format("[{0}[{1}]{0}]", level, body));
    strings_.move_comment_end(start.begin - 2, end->end);
  }

  std::string_view text_;
  Markup markup_;
  const KeywordChanges& changes_;
  Diagnostics& diagnostics_;
  std::vector<Marker> markers_;
  LuaStrings strings_;
  std::set<std::pair<std::string_view, bool>> endless_;  // blocks that no later marker closes
  std::string result_;
  size_t done_ = 0;  // how much of the text is in the result
  int opened_ = 0;
  LineCounter lines_{text_};
};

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

Diagnostic value_would_be_code(std::string_view name, uint32_t line) {
  return diagnose(E4345, std::format("the value of `@{}@` would be run as code here", name),
                  {.line = line}, "put the keyword in quotes");
}

std::vector<std::pair<size_t, size_t>> debug_blocks(std::string_view xml) {
  std::vector<std::pair<size_t, size_t>> blocks;
  for (size_t at = 0; (at = xml.find("<!--@debug@-->", at)) != kNotFound;
       at = blocks.back().second) {
    blocks.emplace_back(at, xml.find("<!--@end-debug@-->", at));
  }
  return blocks;
}

Diagnostic absent_debug_file(const std::string& path, const Place& place) {
  return diagnose(W5003, std::format("cannot find `{}`, which only a debug block loads", path),
                  place);
}

std::string apply_keywords(std::string_view text, Markup markup, const KeywordChanges& changes,
                           Diagnostics& diagnostics) {
  std::string result = Rewriter(text, markup, changes, diagnostics).run();
  // Blocks turn XML into comments and back, so only now is it known what each value stands in.
  if (markup == Markup::Xml && !changes.values.empty())
    return fill_xml_values(result, changes.values, diagnostics);
  return result;
}

}  // namespace wowlua::packager
