#include "link/trace.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <map>

#include "link/toc.h"
#include "support/text.h"

namespace wowlua::link {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestPath = 1024;  // a TOC line holds no more

// `<path>:<line>` in a report.
struct Mention {
  std::string before;  // all up to the end of the path, in lowercase and with `/`
  uint32_t line = 0;
  std::string_view after;
};

// The game writes `a.lua:12`, `[string "@a.lua"]:12` or `[a.lua]:12`, and `<a.lua:12>` for the line
// where a function starts.
std::vector<Mention> find_mentions(std::string_view line) {
  std::vector<Mention> mentions;
  for (size_t colon = line.find(':'); colon != kNone; colon = line.find(':', colon + 1)) {
    Mention mention;
    const char* end = line.data() + line.size();
    const auto number = std::from_chars(line.data() + colon + 1, end, mention.line);
    if (number.ec != std::errc() || mention.line == 0) continue;
    std::string_view before = line.substr(0, colon);
    before = before.substr(0, before.find_last_not_of("\"]") + 1);
    mention.before =
        lowercase(before.substr(before.size() - std::min(before.size(), kLongestPath)));
    std::ranges::replace(mention.before, '\\', '/');
    mention.after = {number.ptr, end};
    mentions.push_back(std::move(mention));
  }
  return mentions;
}

// Whether the mention's path is `file` of this addon. Lua cuts a long path down to `...tail`.
bool names(const Mention& mention, const std::string& addon, const std::string& file) {
  const std::string path = lowercase(addon + "/" + file);
  std::string_view before = mention.before;
  if (before.ends_with(path)) {
    before.remove_suffix(path.size());
    if (before.empty() || std::string_view(" \t\"'@<[(:").find(before.back()) != kNone) return true;
    if (before.ends_with("addons/")) return true;
  }
  const size_t dots = mention.before.rfind("...");
  return dots != kNone && dots + 3 < mention.before.size() &&
         ("interface/addons/" + path).ends_with(mention.before.substr(dots + 3));
}

// The id that a bundle's loader, or the user, put in the line.
std::string_view find_build_id(std::string_view line) {
  constexpr std::string_view kWord = "build ";
  for (size_t at = line.find(kWord); at != kNone; at = line.find(kWord, at + 1)) {
    const std::string_view rest = line.substr(at + kWord.size());
    const std::string_view id = rest.substr(0, rest.find_first_not_of("0123456789abcdef"));
    if (id.size() == kBuildIdBlank.size()) return id;
  }
  return {};
}

std::string in_function(const std::vector<FunctionSpan>& functions, uint32_t line) {
  const FunctionSpan* innermost = nullptr;
  for (const FunctionSpan& span : functions) {
    if (line < span.first_line || line > span.last_line) continue;
    if (innermost == nullptr ||
        span.last_line - span.first_line <= innermost->last_line - innermost->first_line) {
      innermost = &span;
    }
  }
  return innermost == nullptr ? "" : " in " + innermost->name;
}

std::string look_up(const MapFile& map, const Mention& mention) {
  const auto [first, last] =
      std::equal_range(map.mappings.begin(), map.mappings.end(), Mapping{.line = mention.line - 1},
                       [](const Mapping& a, const Mapping& b) { return a.line < b.line; });
  if (first == last) return "a line that the build added";
  const uint32_t line = first->source_line + 1;
  std::string text = std::format("{}:{}{}", map.sources[first->source], line,
                                 in_function(map.functions[first->source], line));
  for (auto mapping = first; mapping != last; ++mapping) {
    if (mapping->name < 0) continue;
    const Rename& name = map.names[static_cast<size_t>(mapping->name)];
    for (const char* kind : {"local", "upvalue"}) {
      if (mention.after.find(std::format("{} '{}'", kind, name.generated)) == kNone) continue;
      text += std::format("   ('{}' is '{}')", name.generated, name.original);
    }
  }
  return text;
}

class Tracer {
 public:
  explicit Tracer(const std::vector<KnownBuild>& builds) : builds_(builds) {}

  // Empty if the mention is not of our addon.
  std::string explain(const Mention& mention, std::string_view id) {
    for (const KnownBuild& build : builds_) {
      if (!build.id.starts_with(id)) continue;
      const std::vector<const BuildRecord::File*> files = candidates(build, mention);
      if (files.size() == 1) return explain(build, *files[0], mention);
      if (files.size() > 1) return "the shortened path fits several files";
    }
    const bool ours = std::ranges::any_of(builds_, [&](const KnownBuild& build) {
      return mention.before.find(lowercase(build.record.addon) + "/") != kNone ||
             !candidates(build, mention).empty();
    });
    if (!ours || is_known(id)) return {};
    if (unknown_.empty() || unknown_.back() != id) unknown_.emplace_back(id);
    return std::format("no map for build {}", id);
  }

  bool is_known(std::string_view id) const {
    return std::ranges::any_of(builds_,
                               [&](const KnownBuild& build) { return build.id.starts_with(id); });
  }
  std::vector<std::string> take_unknown() { return std::move(unknown_); }

 private:
  static std::vector<const BuildRecord::File*> candidates(const KnownBuild& build,
                                                          const Mention& mention) {
    std::vector<const BuildRecord::File*> files;
    for (const BuildRecord::File& file : build.record.files) {
      if (names(mention, build.record.addon, file.path)) files.push_back(&file);
    }
    return files;
  }

  std::string explain(const KnownBuild& build, const BuildRecord::File& file,
                      const Mention& mention) {
    if (!file.same_lines_as.empty()) {
      return std::format("{}:{}{}", file.same_lines_as, mention.line,
                         in_function(build.functions(file.path), mention.line));
    }
    const auto [map, is_new] = maps_.try_emplace(&file);
    if (is_new) map->second = read_map_file(build.read_map(file.map).value_or(""));
    if (!map->second) return std::format("no map for {} in build {}", file.path, build.id);
    return look_up(*map->second, mention);
  }

  const std::vector<KnownBuild>& builds_;
  std::map<const BuildRecord::File*, std::optional<MapFile>> maps_;
  std::vector<std::string> unknown_;
};

}  // namespace

Traced trace(std::string_view text, const std::vector<KnownBuild>& builds,
             std::string_view wanted_id) {
  Tracer tracer(builds);
  std::string result;
  // A report may hold several errors: an id holds until the next one.
  std::string_view id = wanted_id.empty() ? find_build_id(text) : wanted_id;
  for (text = without_bom(text); !text.empty();) {
    const std::string_view line = take_line(text);
    if (wanted_id.empty() && !find_build_id(line).empty()) id = find_build_id(line);
    result.append(line).append("\n");
    for (const Mention& mention : find_mentions(line)) {
      const std::string place = tracer.explain(mention, id);
      if (!place.empty()) result += std::format("  → {}\n", place);
    }
  }
  return {std::move(result), tracer.take_unknown()};
}

}  // namespace wowlua::link
