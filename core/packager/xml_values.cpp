#include "packager/xml_values.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <vector>

#include "packager/keywords.h"
#include "packager/lua_text.h"
#include "support/text.h"

namespace wowlua::packager {
namespace {

enum class XmlPart : uint8_t { Text, Cdata, Comment, Tag };

// The kind and the length of the part that `rest` starts with.
std::pair<XmlPart, size_t> first_xml_part(std::string_view rest) {
  const auto through = [&](std::string_view end, size_t from) {
    const size_t found = rest.find(end, from);
    return found == kNotFound ? rest.size() : found + end.size();
  };
  if (rest[0] != '<') return {XmlPart::Text, std::min(rest.find('<'), rest.size())};
  if (rest.starts_with("<!--")) return {XmlPart::Comment, through("-->", 4)};
  if (rest.starts_with("<?")) return {XmlPart::Comment, through("?>", 2)};
  if (rest.starts_with("<![CDATA[")) return {XmlPart::Cdata, through("]]>", 0)};
  size_t at = 0;
  while (at < rest.size() && rest[at] != '>')
    at = rest[at] == '"' || rest[at] == '\'' ? through(rest.substr(at, 1), at + 1) : at + 1;
  return {XmlPart::Tag, std::min(at + 1, rest.size())};
}

// Right for the characters that start or end a Lua string or comment, which is all that is asked.
std::string decode_entities(std::string_view text) {
  constexpr size_t kLongestEntity = 12;
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t length = text[at] == '&' ? text.substr(at, kLongestEntity).find(';') : kNotFound;
    if (length == kNotFound) {
      decoded += text[at];
      continue;
    }
    const std::string_view name = text.substr(at + 1, length - 1);
    unsigned code = name == "quot" ? 0x22 : name == "apos" ? 0x27 : 0;
    if (name.starts_with('#')) {
      const bool hex = name.starts_with("#x");
      std::from_chars(name.data() + (hex ? 2 : 1), name.data() + name.size(), code, hex ? 16 : 10);
    }
    if (code == 0 && name != "amp" && name != "lt" && name != "gt") {
      decoded += '&';
      continue;
    }
    decoded += code > 0 && code < 0x80 ? static_cast<char>(code) : '?';
    at += length;
  }
  return decoded;
}

std::string with_entities(std::string_view value, std::string_view special) {
  std::string text;
  for (const char c : value)
    text += special.contains(c) ? std::format("&#{};", static_cast<int>(c)) : std::string{c};
  return text;
}

// Entities mean nothing in CDATA. Outside a quoted string, fit() has already broken up any `]]>`.
std::string for_cdata(std::string_view lua, bool quoted) {
  std::string text;
  for (const char c : lua) {
    const bool may_end_it = quoted && (c == ']' || c == '>');
    text += may_end_it ? std::format("\\{:03}", static_cast<int>(c)) : std::string{c};
  }
  return text;
}

struct XmlSlot {
  Marker marker;
  XmlPart part;
  size_t in_code;  // its position in the Lua of its element
};

}  // namespace

std::string fill_xml_values(std::string_view xml, const std::map<std::string, std::string>& values,
                            Diagnostics& diagnostics) {
  std::vector<Marker> markers = find_markers(xml);
  std::erase_if(markers, [&](const Marker& marker) {
    return marker.kind != Marker::Kind::Value || !values.contains(std::string(marker.name));
  });
  std::string result;
  size_t done = 0;
  uint32_t line = 1;  // at `done`
  std::string code;   // the text since the last tag, as Lua will get it
  std::vector<XmlSlot> slots;
  const auto fill = [&] {
    LuaStrings lua(code);
    for (const auto& [marker, part, in_code] : slots) {
      const std::string& value = values.at(std::string(marker.name));
      const std::string_view before = xml.substr(done, marker.begin - done);
      result += before;
      line += count_line_breaks(before);
      done = marker.end;
      if (part == XmlPart::Cdata || part == XmlPart::Text) {
        const std::optional<std::string> fitted = lua.fit(value, in_code);
        if (!fitted) diagnostics.push_back(value_would_be_code(marker.name, line));
        const std::string text = fitted.value_or("nil");
        result += part == XmlPart::Cdata ? for_cdata(text, lua.is_quoted(in_code))
                                         : with_entities(text, "<>&\"'");
      } else {
        const bool may_end_comment =
            part == XmlPart::Comment && (value.contains("--") || value.ends_with('-'));
        result += with_entities(value, may_end_comment ? "<>&\"'-" : "<>&\"'");
      }
    }
    slots.clear();
    code.clear();
  };
  auto marker = markers.begin();
  for (size_t at = 0; at < xml.size();) {
    const auto [part, length] = first_xml_part(xml.substr(at));
    const size_t end = at + length;
    const auto take = [&](size_t to) {
      const std::string_view text = xml.substr(at, to - at);
      if (part == XmlPart::Text) code += decode_entities(text);
      if (part == XmlPart::Cdata) code += text;
      at = to;
    };
    const bool is_closed_cdata = part == XmlPart::Cdata && xml.substr(at, length).ends_with("]]>");
    if (part == XmlPart::Cdata) at += std::string_view("<![CDATA[").size();
    for (; marker != markers.end() && marker->begin < end; ++marker) {
      take(marker->begin);
      slots.push_back({*marker, part, code.size()});
    }
    take(end - (is_closed_cdata ? 3 : 0));
    at = end;
    if (part == XmlPart::Tag) fill();
  }
  fill();
  return result.append(xml.substr(done));
}

}  // namespace wowlua::packager
