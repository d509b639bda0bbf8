#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

// From `locales/<code>.json` to the Lua that fills `L` of `wowlua:locale`.
namespace wowlua::link {

struct LocaleKey {
  std::string name;
  std::vector<std::string> placeholders;  // sorted, each once
  Place place;
};

struct LocaleFile {
  Diagnostics errors;
  std::vector<LocaleKey> keys;  // sorted by name
  std::string assignments;      // a line for each key
};

LocaleFile read_locale(std::string_view bytes);

// The code that a file name such as `deDE.json` stands for, in any letter case.
std::optional<std::string> locale_of_file(std::string_view name);

// Keys that the base lacks, placeholders that differ, and one warning for all that is missing.
Diagnostics compare_locale(const LocaleFile& file, const LocaleFile& base,
                           const std::string& base_code);

// Whether `a` loads ahead of `b`: the base, then by code, and enGB last, over enUS.
bool locale_precedes(std::string_view a, std::string_view b, std::string_view base);

// The languages of the clients that read a locale; none for the base, which all do.
std::vector<std::string> locale_clients(const std::string& code, std::string_view base);

// One file of `wowlua/locales`.
struct LocaleOutput {
  std::string path;                  // as a built-in file
  std::vector<std::string> clients;  // the languages that load it; none is all
  std::vector<std::string> sources;
};

struct LocalePart {
  std::vector<std::string> clients;
  std::string_view assignments;
};

// One Lua file that needs no runtime. It tests the client's language itself, whatever the TOC does.
// A library's keys go in a table of its own, which its imports of `wowlua:locale` give.
std::string write_locales(const std::vector<LocalePart>& parts, const std::string& library);

}  // namespace wowlua::link
