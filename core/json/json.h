#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

namespace wowlua::json {

// A JSON value that keeps its members' order and knows where it was written. The parser's own tree
// has no positions, and diagnostics about a manifest or a locale file need them.
class Json {
 public:
  enum class Kind : uint8_t { Absent, Null, Boolean, Number, String, Array, Object };
  struct Span {
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t end_column = 0;
  };

  Json() = default;
  explicit Json(bool value) : kind(Kind::Boolean), text(value ? "true" : "false") {}
  explicit Json(uint32_t value) : kind(Kind::Number), text(std::to_string(value)), number(value) {}
  explicit Json(std::string_view value) : kind(Kind::String), text(value) {}
  explicit Json(const char* value) : Json(std::string_view(value)) {}
  template <typename Item>
  explicit Json(const std::vector<Item>& values) : kind(Kind::Array) {
    for (const Item& value : values) items.emplace_back(value);
  }
  static Json of(Kind kind);
  static Json object() { return of(Kind::Object); }

  // Absent if there is no such member, so look-ups chain. Takes time in the number of members.
  const Json& operator[](std::string_view name) const;
  explicit operator bool() const { return kind != Kind::Absent; }
  bool is_container() const { return kind == Kind::Object || kind == Kind::Array; }
  bool flag_or(bool otherwise) const { return kind == Kind::Boolean ? text == "true" : otherwise; }
  std::string text_or(std::string_view otherwise) const;
  std::vector<std::string> texts() const;
  std::vector<std::string> keys() const;

  // Adds a member that it does not have yet.
  Json& add(std::string_view name, Json value);
  Json& set(std::string_view name, Json value);
  // The member of that name, made an empty object if it is absent.
  Json& member(std::string_view name);
  // Objects merge member by member, null deletes, and anything else replaces.
  void merge(const Json& over);

  Kind kind = Kind::Absent;
  std::string key;   // its name in the object that holds it
  std::string text;  // a string's value, or the spelling of another scalar
  double number = 0;
  std::vector<Json> items;
  Span span;
  Span key_span;
};

// Throws Failure for anything but strict JSON, after a BOM, with no key twice in an object.
Json parse_json(std::string_view bytes, const std::string& file);

// Indented, with a final line break. Every string must be UTF-8.
std::string write_json(const Json& value);
bool is_json_text(std::string_view text);

// No place at all for a value that was not read from a file.
Place place_in(const std::string& file, const Json::Span& span);

// Collects what is wrong with one JSON file.
struct Report {
  std::string file;
  Diagnostics& diagnostics;

  Place place(const Json::Span& span) const { return place_in(file, span); }
  void fail(Code code, std::string message, const Json::Span& span, std::string help = {});
};

}  // namespace wowlua::json

namespace wowlua {
using json::Json;
}
