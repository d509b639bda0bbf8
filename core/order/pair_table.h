#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace wowlua::order {

// From two numbers to one that is not 0. Open addressing, as every field in a file is looked up.
class PairTable {
 public:
  explicit PairTable(size_t expected) {
    while (size_t{1} << bits_ < expected * 2) ++bits_;
    entries_.resize(size_t{1} << bits_);
  }

  uint32_t find(uint32_t a, uint32_t b) const { return entries_[position(a, b)].value; }

  // Returns what is there already, or else stores and returns `value`.
  uint32_t insert(uint32_t a, uint32_t b, uint32_t value) {
    Entry& entry = entries_[position(a, b)];
    if (entry.value != 0) return entry.value;
    entry = {a, b, value};
    if (++size_ * 2 > entries_.size()) grow();
    return value;
  }

 private:
  struct Entry {
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t value = 0;
  };

  size_t position(uint32_t a, uint32_t b) const {
    size_t at = (a * 0x9E3779B97F4A7C15U + b * 0xC2B2AE3D27D4EB4FU) >> (64 - bits_);
    while (entries_[at].value != 0 && (entries_[at].a != a || entries_[at].b != b)) {
      at = (at + 1) & (entries_.size() - 1);
    }
    return at;
  }

  void grow() {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size_t{1} << ++bits_))) {
      if (entry.value != 0) entries_[position(entry.a, entry.b)] = entry;
    }
  }

  std::vector<Entry> entries_;
  size_t size_ = 0;
  int bits_ = 4;
};

}  // namespace wowlua::order
