#include "syntax/names.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace wowlua::syntax {
namespace {

template <class Word>
uint64_t load(const char* at) {
  Word word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// Reads whole words, the last of which may overlap the one before.
inline uint32_t hash_of(std::string_view text) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  const char* data = text.data();
  const size_t size = text.size();
  uint64_t hash = size;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) {
      hash = std::rotl((hash ^ load<uint64_t>(data + at)) * kOdd, 29);
    }
    hash ^= load<uint64_t>(data + size - 8);
  } else if (size >= 4) {
    hash += load<uint32_t>(data) << 32 | load<uint32_t>(data + size - 4);
  } else if (size > 0) {
    hash |= load<uint8_t>(data) << 8 | load<uint8_t>(data + size / 2) << 16 |
            load<uint8_t>(data + size - 1) << 24;
  }
  return static_cast<uint32_t>(((hash ^ hash >> 32) * kOdd) >> 32);
}

// As memcmp, without a call for what is nearly always a few bytes.
inline bool same_bytes(const char* a, const char* b, size_t size) {
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) {
      if (load<uint64_t>(a + at) != load<uint64_t>(b + at)) return false;
    }
    return load<uint64_t>(a + size - 8) == load<uint64_t>(b + size - 8);
  }
  if (size >= 4) {
    return load<uint32_t>(a) == load<uint32_t>(b) &&
           load<uint32_t>(a + size - 4) == load<uint32_t>(b + size - 4);
  }
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_byte) &&
         !std::ranges::contains(kKeywords, text);
}

Names::Names(size_t expected) : slots_(std::bit_ceil(expected + 64) * 2, kNoName) {
  entries_.reserve(expected + 64);
  for (const std::string_view keyword : kKeywords) intern(keyword);
  intern("self");
  intern("arg");
}

inline size_t Names::slot_of(std::string_view text, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t slot = hash & mask;; slot = (slot + 1) & mask) {
    if (slots_[slot] == kNoName) return slot;
    const Entry& entry = entries_[slots_[slot]];
    if (entry.hash == hash && entry.size == text.size() &&
        same_bytes(entry.data, text.data(), text.size())) {
      return slot;
    }
  }
}

NameId Names::intern(std::string_view text) {
  const uint32_t hash = hash_of(text);
  NameId& slot = slots_[slot_of(text, hash)];
  if (slot != kNoName) return slot;
  const auto id = static_cast<NameId>(entries_.size());
  slot = id;
  entries_.push_back({text.data(), static_cast<uint32_t>(text.size()), hash});
  if (entries_.size() * 2 > slots_.size()) grow();
  return id;
}

NameId Names::intern_copy(std::string_view text) {
  const NameId known = find(text);
  return known != kNoName ? known : intern(copies_.emplace_front(text));
}

NameId Names::find(std::string_view text) const { return slots_[slot_of(text, hash_of(text))]; }

void Names::grow() {
  slots_.assign(slots_.size() * 2, kNoName);
  for (NameId id = 0; id < entries_.size(); ++id) {
    slots_[slot_of((*this)[id], entries_[id].hash)] = id;
  }
}

size_t Names::bytes() const {
  return entries_.capacity() * sizeof(Entry) + slots_.capacity() * sizeof(NameId);
}

}  // namespace wowlua::syntax
