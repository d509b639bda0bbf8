#include "manifest/validate.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>

#include "json_schemas.h"
#include "manifest/semver.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"
#include "syntax/names.h"
#include "toc/conditions.h"

namespace wowlua::manifest {
namespace {

constexpr size_t kMaxErrors = 100;
constexpr std::string_view kLowercase = "abcdefghijklmnopqrstuvwxyz";

bool made_of(std::string_view text, std::string_view letters, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= '0' && c <= '9') || letters.contains(c) || others.contains(c);
  });
}

bool is_folder_name(std::string_view text) {
  return !text.empty() && !has_controls(text) && text.find_first_of("\\/:*?\"<>|\t") == kNotFound &&
         text.front() != ' ' && text.front() != '.' && text.back() != ' ' && text.back() != '.';
}

struct Format {
  std::string_view name;
  std::string_view expected;
  bool (*accepts)(std::string_view);
  Code code = E4002;
};

constexpr Format kFormats[] = {
    {"toc-text", "text without line breaks or other control characters",
     [](std::string_view text) { return !has_controls(text); }},
    {"toc-key", "a TOC key, which has no colon, bracket, blank or leading `#`",
     [](std::string_view text) {
       return !text.empty() && !has_controls(text) && text.find_first_of(": \t[") == kNotFound &&
              text[0] != '#';
     }},
    {"lua-name", "a Lua name", syntax::is_identifier},
    {"addon-name", "a folder name: no \\ / : * ? \" < > |, and no space or dot at either end",
     is_folder_name},
    {"addon-reference", "the name of one addon",
     [](std::string_view text) {
       return is_folder_name(text) && !text.contains(',') && toc::find_conditions(text).empty();
     }},
    {"profile-name", "a name of letters, digits, `-`, `_` and inner dots",
     [](std::string_view text) {
       return made_of(lowercase(text), kLowercase, "-_.") && is_folder_name(text);
     }},
    {"path", "a path inside the project",
     [](std::string_view text) {
       return !text.empty() && text[0] != '\\' && !has_controls(text) && !text.contains(':') &&
              !leaves_root(normalize_path(text));
     }},
    {"glob", "a well-formed glob",
     [](std::string_view text) { return Glob(text).problem().empty(); }},
    {"warning-code", "a warning's code, such as W4310",
     [](std::string_view text) {
       return text.size() == 5 && text[0] == 'W' && made_of(text.substr(1), "", "");
     }},
    {"package-name", "a package name of 2 to 64 lowercase letters, digits and `-`",
     [](std::string_view text) {
       return text.size() >= 2 && text.size() <= 64 && made_of(text, kLowercase, "-");
     },
     E4003},
    {"version", "a full version, such as 1.4.0", is_semver, E4003},
    {"flavor", "a flavor", [](std::string_view text) { return find_flavor(text).has_value(); },
     E4004},
};

std::string_view type_name(const Json& value) {
  constexpr std::string_view kNames[] = {"",       "null",  "boolean", "number",
                                         "string", "array", "object"};
  return kNames[static_cast<size_t>(value.kind)];
}

std::string with_article(std::string_view type) {
  if (type == "boolean") return "true or false";
  const char* article = type == "null" ? "" : type.find_first_of("aio") == 0 ? "an " : "a ";
  return article + std::string(type);
}

// A string as a message shows it: on one line, whatever it holds.
std::string shown(std::string_view text) {
  const std::string quoted = json::write_json(Json(text));
  return '`' + quoted.substr(1, quoted.size() - 3) + '`';
}

// Knows the keywords of JSON Schema that our two schemas use.
class Validator {
 public:
  Validator(const Json& schema, json::Report& report)
      : root_(schema), report_(report), known_(report.diagnostics.size()) {}

  bool run(const Json& value) {
    check(value, root_, "");
    return report_.diagnostics.size() == known_;
  }

 private:
  const Json& resolve(const Json& schema) const {
    return schema["$ref"] ? root_["definitions"][file_name(schema["$ref"].text)] : schema;
  }

  static std::string type_of(const Json& schema) {
    return schema["type"].text_or(schema["enum"] ? "string" : "");
  }

  static bool has_type(const Json& value, const std::string& type) {
    if (type != "integer") return type.empty() || type == type_name(value);
    return value.kind == Json::Kind::Number && value.number == std::floor(value.number);
  }

  static std::string subject(const std::string& path) {
    return path.empty() ? "the file" : shown(path);
  }

  void check(const Json& value, const Json& given, const std::string& path) {
    if (report_.diagnostics.size() >= known_ + kMaxErrors) return;
    const Json& schema = resolve(given);
    // The choices of an `anyOf` differ in type.
    const std::span<const Json> choices =
        schema["anyOf"] ? std::span(schema["anyOf"].items) : std::span(&schema, 1);
    std::vector<std::string> types;
    for (const Json& each : choices) {
      const Json& choice = resolve(each);
      if (has_type(value, type_of(choice))) return check_typed(value, choice, path);
      types.push_back(with_article(type_of(choice)));
    }
    report_.fail(E4002,
                 std::format("{} must be {}, not {}", subject(path), join(types, " or "),
                             value.text.empty() || value.kind == Json::Kind::String
                                 ? with_article(type_name(value))
                                 : value.text),
                 value.span, schema["enum"] ? suggest("", schema["enum"].texts()) : "");
  }

  void check_typed(const Json& value, const Json& schema, const std::string& path) {
    const Json& least = schema[value.kind == Json::Kind::Array ? "minItems" : "minProperties"];
    if (least && value.items.empty()) {
      report_.fail(E4002, subject(path) + " must not be empty", value.span);
    }
    if ((schema["minimum"] && value.number < schema["minimum"].number) ||
        (schema["maximum"] && value.number > schema["maximum"].number)) {
      report_.fail(E4002, std::format("{} is out of range for {}", value.text, subject(path)),
                   value.span);
    }
    if (value.kind == Json::Kind::String) check_text(value.text, value.span, schema, path);
    if (value.kind == Json::Kind::Object) check_members(value, schema, path);
    if (!schema["items"]) return;
    for (size_t i = 0; i < value.items.size(); ++i) {
      check(value.items[i], schema["items"], std::format("{}[{}]", path, i));
    }
  }

  void check_text(const std::string& text, const Json::Span& span, const Json& schema,
                  const std::string& path) {
    if (schema["enum"] && std::ranges::count(schema["enum"].items, text, &Json::text) == 0) {
      report_.fail(E4002, std::format("{} is not allowed in {}", shown(text), subject(path)), span,
                   suggest(text, schema["enum"].texts()));
    }
    const Format* format = std::ranges::find(kFormats, schema["format"].text, &Format::name);
    if (format == std::end(kFormats) || format->accepts(text)) return;
    report_.fail(format->code,
                 std::format("{} in {} is not {}", shown(text), subject(path), format->expected),
                 span,
                 format->name == "flavor" ? suggest_flavor(text)
                 : format->name == "glob" ? std::string(Glob(text).problem())
                                          : "");
  }

  // A key that belongs in another section is a commoner slip than a misspelled one.
  std::string key_help(const std::string& key, const Json& schema) const {
    std::string help = suggest(key, schema["properties"].keys());
    if (help.starts_with("did")) return help;
    if (root_["properties"][key]) return "it belongs at the top level";
    for (const Json& section : root_["properties"].items) {
      if (section["properties"][key]) return std::format("it belongs in `{}`", section.key);
    }
    return help;
  }

  void check_members(const Json& object, const Json& schema, const std::string& path) {
    const Json& names = resolve(schema["propertyNames"]);
    const Json& others = schema["additionalProperties"];
    FlavorSet flavors = 0;
    for (const Json& member : object.items) {
      if (report_.diagnostics.size() >= known_ + kMaxErrors) return;
      check_text(member.key, member.key_span, names, path);
      if (const auto id =
              names["format"].text == "flavor" ? find_flavor(member.key) : std::nullopt) {
        if (flavors & flavor_bit(*id)) {
          report_.fail(E4002, std::format("{} names `{}` twice", subject(path), flavor_name(*id)),
                       member.key_span);
        }
        flavors |= flavor_bit(*id);
      }
      const Json& own = schema["properties"][member.key];
      const std::string inner = path.empty() ? member.key : path + '.' + member.key;
      if (own || others.kind == Json::Kind::Object) {
        check(member, own ? own : others, inner);
      } else if (!others.flag_or(true)) {
        report_.fail(E4002, "unknown key " + shown(inner), member.key_span,
                     key_help(member.key, schema));
      }
    }
    for (const Json& key : schema["required"].items) {
      if (object[key.text]) continue;
      report_.fail(E4002, std::format("{} needs the key `{}`", subject(path), key.text),
                   object.span);
    }
  }

  const Json& root_;
  json::Report& report_;
  size_t known_;
};

}  // namespace

bool validate_manifest(const Json& manifest, json::Report& report) {
  static const Json schema = json::parse_json(manifest_schema(), "wowlua.schema.json");
  return Validator(schema, report).run(manifest);
}

bool validate_lock(const Json& lock, json::Report& report) {
  static const Json schema = json::parse_json(lock_schema(), "wowlua.lock.schema.json");
  return Validator(schema, report).run(lock);
}

std::string suggest_flavor(std::string_view name) {
  if (equal_ignoring_case(name, "classic")) {
    return "`classic` is a family: name its flavors, such as `vanilla`, `tbc` or `mists`";
  }
  std::vector<std::string> names;
  for (const Flavor& flavor : flavor_table()) {
    names.emplace_back(flavor.name);
    for (const std::string_view alias : flavor.aliases) names.emplace_back(alias);
  }
  return suggest(name, names);
}

bool has_controls(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return c != '\t' && (c & 0xE0) == 0; });
}

}  // namespace wowlua::manifest
