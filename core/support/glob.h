#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wowlua {

struct GlobSyntax {
  bool ignore_case = false;
  // As in `.gitignore`: no wildcard but `**` matches `/`, braces are text, `\` escapes, and a
  // class may hold such names as `[:digit:]`.
  bool git = false;
};

// A path pattern with `*`, `**`, `?`, `[ab]`, `[!a-z]` and `{a,b}`. Either slash parts names.
class Glob {
 public:
  explicit Glob(std::string_view pattern, GlobSyntax syntax = {});

  // Why the pattern is malformed, or "". A malformed pattern matches nothing.
  std::string_view problem() const { return problem_; }
  bool matches(std::string_view path) const;
  // False only if no path below `folder` can match.
  bool reaches_into(std::string_view folder) const;
  // The one path that it matches, or null.
  const std::string* literal() const;

 private:
  enum class Repeat : uint8_t { Once, Any, Folders };
  struct Step {
    std::bitset<256> bytes;
    Repeat repeat = Repeat::Once;
  };
  // One choice among the braces. Most paths fail on its literal ends.
  struct Choice {
    std::string prefix;
    std::vector<Step> steps;
    std::string suffix;
  };

  void add_choice(std::string_view pattern);
  bool equal(std::string_view pattern_text, std::string_view text) const;
  static bool run(const std::vector<Step>& steps, std::string_view text);

  GlobSyntax syntax_;
  std::vector<Choice> choices_;
  std::string_view problem_;
};

// Many globs. Those without wildcards cost one look-up together.
class GlobSet {
 public:
  GlobSet() = default;
  explicit GlobSet(const std::vector<std::string>& patterns, GlobSyntax syntax = {});

  bool empty() const { return literals_.empty() && globs_.empty(); }
  // The indexes of the patterns that match.
  std::vector<size_t> matching(std::string_view path) const;
  bool matches(std::string_view path) const { return !matching(path).empty(); }
  // Whether a pattern matches `path` or a folder that holds it.
  bool covers(std::string_view path) const;
  bool reaches_into(std::string_view folder) const;

 private:
  std::string key(std::string_view path) const;

  GlobSyntax syntax_;
  std::multimap<std::string, size_t> literals_;
  std::vector<std::pair<Glob, size_t>> globs_;
};

// The pattern that matches only `path`.
std::string escape_glob(std::string_view path);

}  // namespace wowlua
