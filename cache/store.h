#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "database.h"
#include "hash.h"

namespace wowlua {

// Results on disk, in SQLite. The file is disposable: whatever is wrong with it, get() misses,
// put() is dropped, and take_trouble() says why. Thread-safe.
class Store {
 public:
  struct Options {
    std::string path;
    std::string tables;  // SQL that makes `entries` and `blobs`
    int64_t version = 0;
    int64_t limit_bytes = int64_t{1} << 30;
  };
  struct Stats {
    int64_t entries = 0;
    int64_t bytes = 0;
  };

  explicit Store(Options options);
  ~Store();  // closes

  std::optional<std::string> get(Hash key);
  // `bytes` is called later, on the store's own thread, so that a build does not wait for it.
  void put(Hash key, std::function<std::string()> bytes);
  void flush();
  // Flushes, and leaves all in the one file, so that copying that file copies the cache.
  void close();

  // These two throw DatabaseError.
  Stats stats();
  void clear();

  // What went wrong since the last call, if anything did. Reading is then tried again.
  std::optional<std::string> take_trouble();
  const Options& options() const { return options_; }

 private:
  struct Change {
    Hash key;
    std::function<std::string()> bytes;  // empty: the entry was only used
  };

  std::unique_ptr<Database> take_reader();
  void queue(Change change);
  void write_when_quiet();
  void write(const std::vector<Change>& changes);
  void evict(Database& database) const;
  Database& writer();
  bool has_tables(Database& database) const;
  void discard();
  void fail(const DatabaseError& error);
  void complain(std::string trouble);

  const Options options_;

  // Where several are held, they are taken in this order.
  std::mutex write_mutex_;
  std::optional<Database> writer_;

  std::shared_mutex read_mutex_;  // shared by those who read, so that the file stays meanwhile
  std::mutex idle_mutex_;         // which they take for the two below
  std::vector<std::unique_ptr<Database>> readers_;  // that are not in use
  bool unreadable_ = false;
  bool damaged_ = false;

  std::mutex queue_mutex_;
  std::condition_variable wake_;
  std::vector<Change> queue_;
  std::optional<std::string> trouble_;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace wowlua
