#include "hash.h"

#include <xxhash.h>

#include <charconv>
#include <new>

namespace wowlua {
namespace {

constexpr size_t kDigits = 16;  // of one half

Hash convert(XXH128_hash_t hash) { return {hash.high64, hash.low64}; }

}  // namespace

Hash hash_bytes(std::string_view bytes) {
  return convert(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string to_hex(Hash hash) {
  std::string text;
  for (const uint64_t half : {hash.high, hash.low}) {
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[(half >> shift) & 15];
  }
  return text;
}

std::optional<Hash> from_hex(std::string_view text) {
  if (text.size() != 2 * kDigits) return std::nullopt;
  Hash hash;
  const char* middle = text.data() + kDigits;
  if (std::from_chars(text.data(), middle, hash.high, 16).ptr != middle ||
      std::from_chars(middle, middle + kDigits, hash.low, 16).ptr != middle + kDigits) {
    return std::nullopt;
  }
  return hash;
}

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void Hasher::add(std::string_view piece) {
  XXH3_128bits_update(state_.get(), piece.data(), piece.size());
}

Hash Hasher::finish() const { return convert(XXH3_128bits_digest(state_.get())); }

}  // namespace wowlua
