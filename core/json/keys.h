#pragma once

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "flavors.h"
#include "json/json.h"

// The types from which the struct for a JSON file is built. `decode.h` fills such a struct.
namespace wowlua::json {

// A value together with where the author wrote it, so that a diagnostic can point there. `*` and
// `->` give the value.
template <class T>
struct Located {
  T value{};
  bool given = false;   // if not, `value` is the default and the spans are empty
  std::string name;     // of the key that holds it; empty for an item of a list
  std::string written;  // a scalar as the author spelled it
  Json::Span span;
  Json::Span key_span;

  auto& operator*(this auto&& self) { return self.value; }
  auto* operator->(this auto&& self) { return &self.value; }
  // For a key whose default depends on something else.
  T value_or(const T& otherwise) const { return given ? value : otherwise; }
};

using Strings = std::vector<std::string>;
using LocatedStrings = std::vector<Located<std::string>>;

// Lets a string literal be a template argument.
template <size_t kSize>
struct KeyName {
  consteval KeyName(const char (&name)[kSize]) { std::ranges::copy(name, text); }

  char text[kSize]{};
};

// One member of such a struct. Its declaration is all that is said of the key in C++: its name in
// the file, its type and, as the initializer, its default. Dots in a name lead into nested objects.
template <KeyName kName, class T, bool kIsPath = false>
struct Key : Located<T> {
  static constexpr std::string_view kKey = kName.text;

  Key() = default;
  explicit Key(T otherwise) : Located<T>{std::move(otherwise)} {}
};

// A key whose value is normalized as a path.
template <KeyName kName>
using PathKey = Key<kName, std::string, true>;

// An object whose keys the author chooses, such as the profiles, in the order that they are
// written.
template <class T>
struct Named : std::vector<Located<T>> {
  static Named single(std::string name, T value = {}) {
    return {{Located<T>{std::move(value), true, std::move(name)}}};
  }

  // These two give null if there is no such member. A flavor may be written as any of its aliases.
  const Located<T>* find(std::string_view name) const {
    const auto found = std::ranges::find(*this, name, &Located<T>::name);
    return found == this->end() ? nullptr : &*found;
  }
  const Located<T>* for_flavor(FlavorId flavor) const {
    const auto found =
        std::ranges::find(*this, flavor, [](auto& each) { return flavor_id(each.name); });
    return found == this->end() ? nullptr : &*found;
  }

  Strings names() const {
    return {std::from_range, std::views::transform(*this, &Located<T>::name)};
  }
};

// What a decoded file has besides its keys. One that is absent or has problems holds only defaults.
struct JsonFile {
  bool exists = false;
  Diagnostics problems;

  // The problems for a reader who knows the file as `path`.
  Diagnostics problems_at(const std::string& path) const {
    Diagnostics found = problems;
    for (Diagnostic& each : found) {
      if (!each.place.file.empty()) each.place.file = path;
    }
    return found;
  }
};

}  // namespace wowlua::json
