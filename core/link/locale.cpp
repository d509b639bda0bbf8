#include "link/locale.h"

#include <algorithm>
#include <format>
#include <tuple>

#include "flavors.h"
#include "json/json.h"
#include "support/lists.h"
#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::link {
namespace {

// A key and its text are two of the 262,143 constants that a Lua function may have.
constexpr size_t kMostKeys = 100000;
// Each operand of `..` takes one of Lua's 200 syntax levels.
constexpr size_t kLongestChain = 50;
constexpr size_t kNamedKeys = 5;

constexpr std::string_view kKeyBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view kNameBytes =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

// The name of the placeholder that `text` starts with, or "".
std::string_view placeholder(std::string_view text) {
  if (!text.starts_with('{')) return {};
  const size_t end = text.find_first_not_of(kNameBytes, 1);
  if (end == std::string_view::npos || text[end] != '}' || (text[1] >= '0' && text[1] <= '9'))
    return {};
  return text.substr(1, end - 1);
}

std::string compile_entry(std::string_view text, std::vector<std::string>& placeholders) {
  std::vector<std::string> pieces;
  std::string literal;
  while (!text.empty()) {
    const std::string_view name = placeholder(text);
    if (name.empty()) {
      literal += text[0];
      text.remove_prefix(text.starts_with("{{") || text.starts_with("}}") ? 2 : 1);
      continue;
    }
    if (!literal.empty()) pieces.push_back(syntax::quote_string(literal));
    literal.clear();
    pieces.push_back(std::format("tostring(p[\"{}\"])", name));
    placeholders.emplace_back(name);
    text.remove_prefix(name.size() + 2);
  }
  if (pieces.empty()) return syntax::quote_string(literal);
  if (!literal.empty()) pieces.push_back(syntax::quote_string(literal));
  sort_unique(placeholders);
  return "function(p) return " +
         (pieces.size() > kLongestChain ? "table.concat({" + join(pieces, ", ") + "})"
                                        : join(pieces, " .. ")) +
         " end";
}

Place place_of(const Json::Span& span) { return {{}, span.line, span.column, span.end_column}; }

const LocaleKey* find_key(const LocaleFile& file, const std::string& name) {
  const auto found = std::ranges::lower_bound(file.keys, name, {}, &LocaleKey::name);
  return found != file.keys.end() && found->name == name ? &*found : nullptr;
}

std::string listed(const std::vector<std::string>& placeholders) {
  return placeholders.empty() ? "none" : "{" + join(placeholders, "}, {") + "}";
}

std::string guard(const std::vector<std::string>& clients) {
  if (clients.empty()) return {};
  return "if GetLocale() ~= \"" + join(clients, "\" and GetLocale() ~= \"") +
         "\" then return end\n";
}

}  // namespace

LocaleFile read_locale(std::string_view bytes) {
  LocaleFile file;
  const auto fail = [&](Code code, std::string message, const Json::Span& span,
                        std::string help = {}) {
    file.errors.push_back(diagnose(code, std::move(message), place_of(span), std::move(help)));
  };
  if (is_utf16(bytes)) {
    fail(E8115, "the file is UTF-16", {1, 1}, "save it as UTF-8");
    return file;
  }
  Json root;
  try {
    root = json::parse_json(bytes, {});
  } catch (const Failure& failure) {
    file.errors.push_back(failure.diagnostic);
    file.errors.back().code = E8115;
    return file;
  }
  if (root.kind != Json::Kind::Object) {
    fail(E8115, "a locale file must be one object", root.span, R"(write {"KEY": "text"})");
    return file;
  }
  if (root.items.size() > kMostKeys) {
    fail(E5001, std::format("more than {} keys do not fit in a Lua file", kMostKeys), root.span);
    return file;
  }
  for (const Json& item : root.items) {
    if (item.key.empty() || item.key.find_first_not_of(kKeyBytes) != std::string::npos) {
      fail(E8060, syntax::quote_string(item.key) + " is not a locale key", item.key_span,
           "keys have only A-Z, 0-9 and `_`");
    } else if (item.kind != Json::Kind::String) {
      fail(E8115, "the value of `" + item.key + "` is not a string", item.span);
    } else {
      LocaleKey& key = file.keys.emplace_back(LocaleKey{item.key, {}, place_of(item.key_span)});
      file.assignments +=
          std::format("L[\"{}\"] = {}\n", item.key, compile_entry(item.text, key.placeholders));
    }
  }
  std::ranges::sort(file.keys, {}, &LocaleKey::name);
  return file;
}

std::optional<std::string> locale_of_file(std::string_view name) {
  for (const std::string_view code : text_locales()) {
    if (equal_ignoring_case(name, std::string(code) + ".json")) return std::string(code);
  }
  return std::nullopt;
}

Diagnostics compare_locale(const LocaleFile& file, const LocaleFile& base,
                           const std::string& base_code) {
  Diagnostics found;
  if (!file.errors.empty() || !base.errors.empty()) return found;
  for (const LocaleKey& key : file.keys) {
    const LocaleKey* original = find_key(base, key.name);
    if (original == nullptr) {
      found.push_back(diagnose(E8061, std::format("{} has no key `{}`", base_code, key.name),
                               key.place, "add it there, or remove it here"));
    } else if (original->placeholders != key.placeholders) {
      found.push_back(
          diagnose(E8063,
                   std::format("the placeholders of `{}` are {} here, but {} in {}", key.name,
                               listed(key.placeholders), listed(original->placeholders), base_code),
                   key.place));
    }
  }
  std::ranges::stable_sort(found, {}, [](const Diagnostic& each) { return each.place.line; });

  std::vector<std::string> missing;
  for (const LocaleKey& key : base.keys) {
    if (find_key(file, key.name) == nullptr) missing.push_back(key.name);
  }
  if (const size_t count = missing.size(); count > 0) {
    missing.resize(std::min(count, kNamedKeys));
    found.push_back(diagnose(W8062,
                             std::format("{} of {} keys {} not translated: {}{}", count,
                                         base.keys.size(), count == 1 ? "is" : "are",
                                         join(missing, ", "), count > kNamedKeys ? ", ..." : ""),
                             {{}, 1, 1}, "players see the " + base_code + " text"));
  }
  return found;
}

bool locale_precedes(std::string_view a, std::string_view b, std::string_view base) {
  return std::tuple(a != base, a == "enGB", a) < std::tuple(b != base, b == "enGB", b);
}

std::vector<std::string> locale_clients(const std::string& code, std::string_view base) {
  if (code == base) return {};
  if (code == "enUS" && base != "enGB") return {"enUS", "enGB"};
  return {code};
}

std::string write_locales(const std::vector<LocalePart>& parts, const std::string& library) {
  std::string text = parts.size() == 1 ? guard(parts[0].clients) : "";
  text += "local _, ns = ...\nns.__wowlua = ns.__wowlua or {}\n";
  text += library.empty()
              ? "ns.__wowlua.locale = ns.__wowlua.locale or {}\nlocal L = ns.__wowlua.locale\n"
              : std::format("{0} = {0} or {{ L = {{}} }}\nlocal L = {0}.L\n",
                            "ns.__wowlua[" + syntax::quote_string("locale " + library) + "]");
  for (const LocalePart& part : parts) {
    // A function has room for its own constants, and an `if` could not jump over a long locale.
    const bool apart = parts.size() > 1 && !part.clients.empty();
    if (apart) text += "do (function() " + guard(part.clients);
    text += part.assignments;
    if (apart) text += "end)() end\n";
  }
  return text;
}

}  // namespace wowlua::link
