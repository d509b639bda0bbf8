#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace wowlua {

// XXH3-128. All zeros stands for "nothing".
struct Hash {
  uint64_t high = 0;
  uint64_t low = 0;

  bool operator==(const Hash&) const = default;
};

Hash hash_bytes(std::string_view bytes);
std::string to_hex(Hash hash);
std::optional<Hash> from_hex(std::string_view text);

// Gives hash_bytes of all the pieces joined.
class Hasher {
 public:
  Hasher();
  void add(std::string_view piece);
  Hash finish() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

// An immutable value, shared together with its hash, so that no key has to hash it again.
template <class T>
class Hashed {
 public:
  Hashed() = default;
  Hashed(std::shared_ptr<const T> value, Hash hash) : value_(std::move(value)), hash_(hash) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  explicit operator bool() const { return value_ != nullptr; }
  const std::shared_ptr<const T>& shared() const { return value_; }
  Hash hash() const { return hash_; }

 private:
  std::shared_ptr<const T> value_;
  Hash hash_;
};

using Blob = Hashed<std::string>;

}  // namespace wowlua

template <>
struct std::hash<wowlua::Hash> {
  size_t operator()(const wowlua::Hash& value) const noexcept { return value.low; }
};
