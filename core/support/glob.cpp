#include "support/glob.h"

#include <algorithm>
#include <locale>
#include <optional>
#include <utility>

#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxExpandedLength = 1 << 16;
constexpr size_t kMaxLength = 4096;

size_t byte(char c) { return static_cast<unsigned char>(c); }

// Where the class that opens at `at` closes. A `]` that comes first is a member.
size_t class_end(std::string_view pattern, size_t at) {
  const bool negated =
      at + 1 < pattern.size() && (pattern[at + 1] == '!' || pattern[at + 1] == '^');
  return pattern.find(']', at + (negated ? 3 : 2));
}

std::bitset<256> with_both_cases(std::bitset<256> bytes) {
  for (size_t upper = 'A'; upper <= 'Z'; ++upper) {
    if (bytes[upper] || bytes[upper + 32]) bytes.set(upper).set(upper + 32);
  }
  return bytes;
}

std::bitset<256> class_members(std::string_view body, bool ignore_case) {
  const bool negated = body[0] == '!' || body[0] == '^';
  std::bitset<256> bytes;
  for (size_t at = negated ? 1 : 0; at < body.size(); ++at) {
    const size_t first = byte(body[at]);
    if (at + 2 < body.size() && body[at + 1] == '-') at += 2;
    for (size_t each = first; each <= byte(body[at]); ++each) bytes.set(each);
  }
  if (ignore_case) bytes = with_both_cases(bytes);
  return negated ? ~bytes : bytes;
}

// Null for a name that is no class's.
std::optional<std::bitset<256>> named_class(std::string_view name) {
  using Kind = std::ctype_base;
  const std::pair<std::string_view, Kind::mask> classes[] = {
      {"alnum", Kind::alnum}, {"alpha", Kind::alpha}, {"blank", Kind::blank},
      {"cntrl", Kind::cntrl}, {"digit", Kind::digit}, {"graph", Kind::graph},
      {"lower", Kind::lower}, {"print", Kind::print}, {"punct", Kind::punct},
      {"space", Kind::space}, {"upper", Kind::upper}, {"xdigit", Kind::xdigit}};
  const auto& ascii = std::use_facet<std::ctype<char>>(std::locale::classic());
  for (const auto& [known, mask] : classes) {
    if (known != name) continue;
    std::bitset<256> bytes;
    for (size_t each = 0; each < 128; ++each) bytes[each] = ascii.is(mask, static_cast<char>(each));
    return bytes;
  }
  return std::nullopt;
}

// Reads the class that opens at `at` as git does, and leaves `at` on its `]`. Null if it is
// malformed.
std::optional<std::bitset<256>> take_git_class(std::string_view pattern, size_t& at,
                                               bool ignore_case) {
  const std::string_view mark = pattern.substr(++at, 1);
  const bool negated = mark == "!" || mark == "^";
  if (negated) ++at;
  const auto member = [&] {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    return byte(pattern[at]);
  };
  std::bitset<256> bytes;
  for (const size_t start = at; at < pattern.size(); ++at) {
    if (pattern[at] == ']' && at > start) {
      if (ignore_case) bytes = with_both_cases(bytes);
      return negated ? ~bytes : bytes;
    }
    const size_t close = pattern.substr(at).starts_with("[:") ? pattern.find(']', at) : kNone;
    if (close != kNone && close > at + 2 && pattern[close - 1] == ':') {
      const auto named = named_class(pattern.substr(at + 2, close - at - 3));
      if (!named) return std::nullopt;
      bytes |= *named;
      at = close;
      continue;
    }
    const size_t first = member();
    bytes.set(first);
    if (at + 2 >= pattern.size() || pattern[at + 1] != '-' || pattern[at + 2] == ']') continue;
    at += 2;
    for (size_t each = first, last = member(); each <= last; ++each) bytes.set(each);
  }
  return std::nullopt;
}

// Gives one pattern for each choice among the braces, or says what is wrong.
std::string_view expand_braces(std::string_view pattern, std::vector<std::string>& choices) {
  std::vector<std::string> options;  // of the open brace
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '{') {
      if (!options.empty()) return "braces cannot nest";
      options.emplace_back();
    } else if (c == ',' && !options.empty()) {
      options.emplace_back();
    } else if (c == '}') {
      if (options.empty()) return "`}` closes nothing";
      if (choices.size() * options.size() * pattern.size() > kMaxExpandedLength)
        return "it has too many alternatives";
      std::vector<std::string> longer;
      for (const std::string& start : choices) {
        for (const std::string& option : options) longer.push_back(start + option);
      }
      choices = std::move(longer);
      options.clear();
    } else {
      const size_t last = c == '[' ? class_end(pattern, at) : at;
      if (last == kNone) return "`[` is not closed";
      const std::string_view piece = c == '\\' ? "/" : pattern.substr(at, last + 1 - at);
      if (!options.empty()) options.back() += piece;
      for (size_t i = 0; options.empty() && i < choices.size(); ++i) choices[i] += piece;
      at = last;
    }
  }
  return options.empty() ? "" : "`{` is not closed";
}

}  // namespace

Glob::Glob(std::string_view pattern, GlobSyntax syntax) : syntax_(syntax) {
  std::vector<std::string> choices{std::string(syntax.git ? pattern : "")};
  if (pattern.size() > kMaxLength) {
    problem_ = "it is longer than 4096 bytes";
  } else if (!syntax.git) {
    problem_ = expand_braces(pattern, choices);
  }
  for (size_t i = 0; problem_.empty() && i < choices.size(); ++i) add_choice(choices[i]);
  if (!problem_.empty()) choices_.clear();
}

void Glob::add_choice(std::string_view pattern) {
  Choice& choice = choices_.emplace_back();
  const auto add = [&](std::bitset<256> bytes, Repeat repeat, bool crosses_folders) {
    if (choice.steps.empty()) choice.prefix.swap(choice.suffix);
    for (const char c : choice.suffix) {
      const char range[] = {c, '-', c};
      const bool special = c == '!' || c == '^';
      choice.steps.push_back({special ? std::bitset<256>().set(byte(c))
                                      : class_members({range, 3}, syntax_.ignore_case)});
    }
    choice.suffix.clear();
    choice.steps.push_back({crosses_folders ? bytes : bytes.reset('/'), repeat});
  };
  const std::bitset<256> any = ~std::bitset<256>();
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool one_member = !syntax_.git && pattern[at] == '[' && class_end(pattern, at) == at + 2;
    if (one_member) {
      choice.suffix += pattern[at + 1];
      at += 2;
    } else if (pattern[at] == '*') {
      const size_t end = std::min(pattern.find_first_not_of('*', at), pattern.size());
      const bool whole_name = end - at > 1 && (at == 0 || pattern[at - 1] == '/') &&
                              (end == pattern.size() || pattern[end] == '/');
      const bool folders = whole_name && end < pattern.size();
      add(any, folders ? Repeat::Folders : Repeat::Any, whole_name || !syntax_.git);
      at = folders ? end : end - 1;
    } else if (pattern[at] == '?') {
      add(any, Repeat::Once, !syntax_.git);
    } else if (pattern[at] == '[' && syntax_.git) {
      const auto members = take_git_class(pattern, at, syntax_.ignore_case);
      if (!members) {
        problem_ = "a `[…]` is malformed";
        return;
      }
      add(*members, Repeat::Once, false);
    } else if (pattern[at] == '[') {
      const size_t end = class_end(pattern, at);
      if (end == kNone) {
        problem_ = "`[` is not closed";
        return;
      }
      add(class_members(pattern.substr(at + 1, end - at - 1), syntax_.ignore_case), Repeat::Once,
          true);
      at = end;
    } else if (pattern[at] == '\\' && ++at == pattern.size()) {
      problem_ = "it ends in a backslash";
    } else {
      choice.suffix += pattern[at];
    }
  }
  if (choice.steps.empty()) choice.prefix.swap(choice.suffix);
}

bool Glob::equal(std::string_view pattern_text, std::string_view text) const {
  return syntax_.ignore_case ? equal_ignoring_case(pattern_text, text) : pattern_text == text;
}

// Tracks every place in the text that the steps so far can end at, so nothing backtracks.
bool Glob::run(const std::vector<Step>& steps, std::string_view text) {
  std::vector<uint8_t> ends(text.size() + 1);
  ends[0] = 1;
  for (const Step& step : steps) {
    if (step.repeat == Repeat::Once) {
      bool alive = false;
      for (size_t at = text.size(); at > 0; --at) {
        ends[at] = ends[at - 1] && step.bytes[byte(text[at - 1])];
        alive = alive || ends[at];
      }
      if (!alive) return false;
      ends[0] = 0;
      continue;
    }
    bool running = false;
    for (size_t at = 0; at < text.size(); ++at) {
      running = (running || ends[at]) && step.bytes[byte(text[at])];
      if (running && (step.repeat == Repeat::Any || text[at] == '/')) ends[at + 1] = 1;
    }
  }
  return ends.back();
}

bool Glob::matches(std::string_view path) const {
  return std::ranges::any_of(choices_, [&](const Choice& choice) {
    const size_t ends = choice.prefix.size() + choice.suffix.size();
    if (path.size() < ends) return false;
    // The last bytes, letter case aside, turn most paths away without a call.
    if (!choice.suffix.empty() && (choice.suffix.back() | 32) != (path.back() | 32)) return false;
    return equal(choice.suffix, path.substr(path.size() - choice.suffix.size())) &&
           equal(choice.prefix, path.substr(0, choice.prefix.size())) &&
           run(choice.steps, path.substr(choice.prefix.size(), path.size() - ends));
  });
}

bool Glob::reaches_into(std::string_view folder) const {
  const std::string start = std::string(folder) + '/';
  return std::ranges::any_of(choices_, [&](const Choice& choice) {
    const size_t shared = std::min(start.size(), choice.prefix.size());
    return equal(std::string_view(choice.prefix).substr(0, shared),
                 std::string_view(start).substr(0, shared));
  });
}

const std::string* Glob::literal() const {
  return choices_.size() == 1 && choices_[0].steps.empty() ? &choices_[0].prefix : nullptr;
}

GlobSet::GlobSet(const std::vector<std::string>& patterns, GlobSyntax syntax) : syntax_(syntax) {
  for (size_t index = 0; index < patterns.size(); ++index) {
    Glob glob(patterns[index], syntax);
    if (const std::string* path = glob.literal()) {
      literals_.emplace(key(*path), index);
    } else {
      globs_.emplace_back(std::move(glob), index);
    }
  }
}

std::string GlobSet::key(std::string_view path) const {
  return syntax_.ignore_case ? lowercase(path) : std::string(path);
}

std::vector<size_t> GlobSet::matching(std::string_view path) const {
  std::vector<size_t> found;
  if (!literals_.empty()) {
    for (auto [at, end] = literals_.equal_range(key(path)); at != end; ++at) {
      found.push_back(at->second);
    }
  }
  for (const auto& [glob, index] : globs_) {
    if (glob.matches(path)) found.push_back(index);
  }
  return found;
}

bool GlobSet::covers(std::string_view path) const {
  for (; !empty() && !path.empty() && path != "/"; path = parent_path(path)) {
    if (matches(path)) return true;
  }
  return false;
}

bool GlobSet::reaches_into(std::string_view folder) const {
  const std::string start = key(folder) + '/';
  const auto next = literals_.lower_bound(start);
  return (next != literals_.end() && next->first.starts_with(start)) ||
         std::ranges::any_of(globs_,
                             [&](const auto& each) { return each.first.reaches_into(folder); });
}

std::string escape_glob(std::string_view path) {
  std::string result;
  for (const char c : path) {
    const bool special = std::string_view("*?[{}").find(c) != kNone;
    result += special ? std::string{'[', c, ']'} : std::string{c};
  }
  return result;
}

}  // namespace wowlua
