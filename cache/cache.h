#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "codec.h"

namespace wowlua {

class Store;

// Remembers results by key: it looks in memory, then in the store, and only then does the work.
// Thread-safe; of two threads that want one key, the second waits for the first.
class Cache {
 public:
  // `store` may be null.
  explicit Cache(Store* store) : store_(store) {}

  // `key` must cover the type of the result and all that `run` reads. If `run` throws, nothing is
  // remembered.
  template <class Run, class Result = std::invoke_result_t<Run>>
  Hashed<Result> get(Hash key, const Run& run) {
    return typed<Result>(find(
        key, [&] { return untyped(hashed(run())); },
        [](std::string_view bytes) { return untyped(decode<Hashed<Result>>(bytes)); },
        [](const Value& value) { return encode(typed<Result>(value)); }));
  }

  // Lets go of the results that nothing else holds, but for the most recently used `spare_bytes` of
  // them. Takes time in proportion to the entries, so it is for when no one waits.
  void trim(size_t spare_bytes);

 private:
  struct Value {
    std::shared_ptr<const void> result;
    Hash hash;
  };
  using Decode = Value (*)(std::string_view);
  using Encode = std::string (*)(const Value&);
  struct Entry;

  template <class T>
  static Value untyped(const Hashed<T>& result) {
    return {result.shared(), result.hash()};
  }
  template <class T>
  static Hashed<T> typed(const Value& value) {
    return {std::static_pointer_cast<const T>(value.result), value.hash};
  }

  Value find(Hash key, const std::function<Value()>& run, Decode decode, Encode encode);

  Store* store_;
  std::mutex mutex_;
  std::unordered_map<Hash, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
};

}  // namespace wowlua
