#include "cache.h"

#include <algorithm>
#include <vector>

#include "store.h"

namespace wowlua {

struct Cache::Entry {
  std::mutex mutex;  // held while the value is made
  Value value;
  Encode encode = nullptr;
  uint64_t used = 0;
  size_t bytes = 0;  // measured when it first falls out of use
};

Cache::Value Cache::find(Hash key, const std::function<Value()>& run, Decode decode,
                         Encode encode) {
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Entry>& slot = entries_[key];
    if (!slot) slot = std::make_shared<Entry>();
    slot->used = ++clock_;
    entry = slot;
  }
  const std::lock_guard lock(entry->mutex);
  if (entry->value.result) return entry->value;
  entry->encode = encode;
  if (const auto bytes = store_ != nullptr ? store_->get(key) : std::nullopt) {
    return entry->value = decode(*bytes);
  }
  entry->value = run();
  if (store_ != nullptr) store_->put(key, [encode, value = entry->value] { return encode(value); });
  return entry->value;
}

void Cache::trim(size_t spare_bytes) {
  constexpr size_t kOverhead = 256;  // of an entry itself
  const std::lock_guard lock(mutex_);
  std::vector<decltype(entries_)::iterator> unused;
  for (auto each = entries_.begin(); each != entries_.end(); ++each) {
    // Every thread inside find() holds its entry, so an entry held only here is at rest.
    if (each->second.use_count() > 1) continue;
    const std::lock_guard at_rest(each->second->mutex);
    if (each->second->value.result.use_count() <= 1) unused.push_back(each);
  }
  std::ranges::sort(unused, [](auto a, auto b) { return a->second->used > b->second->used; });
  size_t total = 0;
  for (const auto each : unused) {
    Entry& entry = *each->second;
    if (entry.bytes == 0 && total < spare_bytes) {
      entry.bytes = kOverhead + (entry.value.result ? entry.encode(entry.value).size() : 0);
    }
    total += entry.bytes;
    if (total >= spare_bytes) entries_.erase(each);
  }
}

}  // namespace wowlua
