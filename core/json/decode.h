#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>

#include "json/keys.h"
#include "members.h"
#include "support/folders.h"
#include "support/path.h"
#include "support/text.h"

// Fills the structs of `keys.h` from JSON that has passed its schema, so nothing here can fail. A
// type that needs more than this gets an overload of decode_into() beside its file's parser.
namespace wowlua::json {

inline void decode_into(const Json& json, Json& value) { value = json; }
inline void decode_into(const Json& json, std::string& value) { value = json.text; }
inline void decode_into(const Json& json, double& value) { value = json.number; }
inline void decode_into(const Json& json, bool& value) { value = json.flag_or(false); }

inline void decode_into(const Json& json, std::vector<uint32_t>& numbers) {
  for (const Json& item : json.items) numbers.push_back(static_cast<uint32_t>(item.number));
}

inline void decode_into(const Json& json, FlavorSet& flavors) {
  flavors = named_flavors(json.texts());
}

// `words` are in the order of the enum.
template <class Enum>
void decode_word(const Json& json, Enum& value, std::initializer_list<std::string_view> words) {
  value = static_cast<Enum>(std::ranges::find(words, json.text) - words.begin());
}

// For a key that takes either a scalar or a collection: this is the scalar, if it is one.
template <class T>
void decode_into(const Json& json, std::optional<T>& value) {
  if (!json.is_container()) decode_into(json, value.emplace());
}

template <class T>
void decode_into(const Json& json, std::vector<T>& list) {
  list.clear();
  for (const Json& item : json.items) decode_into(item, list.emplace_back());
}

template <class T>
void decode_into(const Json& json, Located<T>& located) {
  located = {std::move(located.value), true, json.key, json.text, json.span, json.key_span};
  decode_into(json, located.value);
}

template <KeyName kName, class T, bool kIsPath>
void decode_into(const Json& object, Key<kName, T, kIsPath>& key) {
  const Json* json = &object;
  for (const std::string_view name : split(kName.text, ".")) json = &(*json)[name];
  if (*json) decode_into(*json, static_cast<Located<T>&>(key));
  if constexpr (kIsPath) key.value = normalize_path(key.value);
}

// Each member looks at the same object, so one that is no Key is a group of that object's keys.
template <class T>
  requires(std::is_aggregate_v<T> && !std::ranges::range<T>)
void decode_into(const Json& object, T& section) {
  std::apply([&](auto&... member) { (decode_into(object, member), ...); }, members(section));
}

// Reads the file at `path`, and has `decode` check and decode its JSON.
template <class File>
File parse_file(Snapshot& tree, const std::string& path,
                File (*decode)(const Json&, const std::string&)) try {
  const auto text = read_text(tree, path, E4001);
  return text ? decode(parse_json(*text, path), path) : File();
} catch (const Failure& failure) {
  return File{{true, {failure.diagnostic}}};
}

// Lays the keys that `over` gives on top of those of `base`, as one profile inherits from another.
// Objects merge member by member; lists and scalars are replaced.
template <class T>
void overlay(T& base, const T& over) {
  if constexpr (requires { over.given; }) {
    if (!over.given) return;
    auto merged = std::move(base.value);
    overlay(merged, over.value);
    base = over;
    base.value = std::move(merged);
  } else if constexpr (requires { over.names(); }) {
    std::map<std::string, size_t> positions;
    for (const auto& each : base) positions.emplace(each.name, positions.size());
    for (const auto& each : over) {
      const auto found = positions.find(each.name);
      overlay(found == positions.end() ? base.emplace_back() : base[found->second], each);
    }
  } else if constexpr (std::is_same_v<T, Json>) {
    base.merge(over);
  } else if constexpr (std::is_aggregate_v<T>) {
    [&]<size_t... kAt>(std::index_sequence<kAt...>) {
      (overlay(std::get<kAt>(members(base)), std::get<kAt>(members(over))), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(members(base))>>());
  } else {
    base = over;
  }
}

}  // namespace wowlua::json
