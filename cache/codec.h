#pragma once

#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "hash.h"
#include "members.h"

// Hashes, stores and restores plain data: numbers, strings, optionals, containers, Hashed values
// and aggregates of these. The bytes are this machine's own; the cache is not for exchange.
namespace wowlua {

// An input that is no part of a key: a place where one pass leaves work for the next. It may save
// time, but must never change a result.
template <class T>
struct Scratch {
  T* value = nullptr;
};

namespace codec {

template <class T, template <class...> class Family>
constexpr bool kIs = false;
template <template <class...> class Family, class... Arguments>
inline constexpr bool kIs<Family<Arguments...>, Family> = true;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Container = requires(T value) { value.begin(); };

struct Writer {
  bool by_hash = false;  // a Hashed value is written as its hash alone
  std::string bytes;

  template <class T>
  void write(const T& value) {
    if constexpr (kIs<T, Scratch>) {
      return;
    } else if constexpr (Scalar<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      write(static_cast<uint32_t>(value.size()));
      bytes += value;
    } else if constexpr (kIs<T, Hashed> || kIs<T, std::optional>) {
      write(static_cast<bool>(value));
      if constexpr (kIs<T, Hashed>) {
        write(value.hash());
        if (by_hash) return;
      }
      if (value) write(*value);
    } else if constexpr (Container<T>) {
      write(static_cast<uint32_t>(value.size()));
      for (const auto& item : value) write(item);
    } else if constexpr (kIs<T, std::pair>) {
      write(value.first);
      write(value.second);
    } else {
      std::apply([this](const auto&... member) { (this->write(member), ...); }, members(value));
    }
  }
};

struct Reader {
  std::string_view bytes;

  std::string_view take(size_t size) {
    if (size > bytes.size()) throw std::runtime_error("a stored result does not fit its type");
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return taken;
  }

  template <class T>
  T read() {
    T value{};
    if constexpr (Scalar<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(read<uint32_t>());
    } else if constexpr (kIs<T, Hashed>) {
      using Inner = std::decay_t<decltype(*value)>;
      const bool present = read<bool>();
      const Hash hash = read<Hash>();
      if (present) value = {std::make_shared<const Inner>(read<Inner>()), hash};
    } else if constexpr (kIs<T, std::optional>) {
      if (read<bool>()) value = read<typename T::value_type>();
    } else if constexpr (Container<T>) {
      for (auto left = read<uint32_t>(); left > 0; --left) {
        value.insert(value.end(), read<typename T::value_type>());
      }
    } else if constexpr (kIs<T, std::pair>) {
      return {read<std::remove_const_t<typename T::first_type>>(), read<typename T::second_type>()};
    } else {
      std::apply(
          [this](auto&... member) {
            ((member = this->read<std::decay_t<decltype(member)>>()), ...);
          },
          members(value));
    }
    return value;
  }
};

}  // namespace codec

template <class... T>
Hash digest(const T&... values) {
  codec::Writer writer{.by_hash = true};
  (writer.write(values), ...);
  return hash_bytes(writer.bytes);
}

template <class T>
Hashed<T> hashed(T value) {
  const Hash hash = digest(value);
  return {std::make_shared<const T>(std::move(value)), hash};
}

// A blob's hash is that of the same bytes in a file.
inline Blob hashed(std::string bytes) {
  const Hash hash = hash_bytes(bytes);
  return {std::make_shared<const std::string>(std::move(bytes)), hash};
}

template <class T>
std::string encode(const T& value) {
  codec::Writer writer;
  writer.write(value);
  return std::move(writer.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  return codec::Reader{bytes}.read<T>();
}

}  // namespace wowlua
