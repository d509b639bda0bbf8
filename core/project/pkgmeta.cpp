#include "project/pkgmeta.h"

#include <algorithm>

#include "project/toc_file.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

std::string scalar(std::string_view text) {
  text = trim(text);
  if (text.starts_with('"') || text.starts_with('\'')) {
    return std::string(text.substr(1, text.find(text[0], 1) - 1));
  }
  return std::string(trim(text.substr(0, std::min(text.find(" #"), text.find("\t#")))));
}

void add_pattern(std::vector<std::string>& globs, std::string_view item) {
  const std::string pattern = normalize_path(scalar(item));
  std::string glob;
  // Shell patterns have no braces.
  for (const char c : pattern) {
    if (c != '/' || !glob.empty())
      glob += c == '{' || c == '}' ? escape_glob({&c, 1}) : std::string{c};
  }
  if (!glob.empty()) globs.push_back(Glob(glob).problem().empty() ? glob : escape_glob(pattern));
}

}  // namespace

// By lines, as the packager does: `- *.psd` is not YAML.
Pkgmeta read_pkgmeta(Snapshot& snapshot) {
  auto bytes = read_text(snapshot, ".pkgmeta", "E4002");
  if (!bytes) bytes = read_text(snapshot, "pkgmeta.yaml", "E4002");
  Pkgmeta result;
  std::string section;
  std::vector<std::string>* patterns = nullptr;
  for (std::string_view rest = bytes ? without_bom(*bytes) : ""; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string_view text = trim(line);
    const size_t colon = text.find(':');
    if (text.empty() || text[0] == '#' || text == "---") continue;
    if (text[0] == '-') {
      if (patterns) add_pattern(*patterns, text.substr(1));
    } else if (colon != std::string_view::npos && text.data() == line.data()) {
      section = scalar(text.substr(0, colon));
      const std::string value = scalar(text.substr(colon + 1));
      if (section == "package-as") result.package_as = value;
      patterns = section == "ignore"       ? &result.ignore
                 : section == "plain-copy" ? &result.plain_copy
                                           : nullptr;
      if (patterns && value.starts_with('[') && value.ends_with(']')) {
        const std::string_view items = std::string_view(value).substr(1, value.size() - 2);
        for (const std::string_view item : split(items, ",")) add_pattern(*patterns, item);
      }
    } else if (colon != std::string_view::npos && section == "move-folders") {
      result.move_folders.emplace_back(normalize_path(scalar(text.substr(0, colon))),
                                       normalize_path(scalar(text.substr(colon + 1))));
    }
  }
  return result;
}

}  // namespace wowlua
