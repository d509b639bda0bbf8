#include "store.h"

#include <zstd.h>

#include <algorithm>
#include <expected>
#include <filesystem>
#include <format>
#include <new>
#include <utility>

#include "codec.h"

namespace wowlua {
namespace {

// A build would rather redo a pass than wait for another process; a flush can afford to.
constexpr int kReadWaitMs = 50;
constexpr int kWriteWaitMs = 2000;
constexpr auto kQuiet = std::chrono::milliseconds(100);
constexpr int kMostWaits = 40;  // what waits to be written cannot be freed
constexpr size_t kLargestBlob = size_t{1} << 30;

std::string_view bytes_of(const Hash& hash) {
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

// Without it, a flipped bit in a key could hand out another key's intact blob.
int64_t row_checksum(Hash key, Hash blob) { return static_cast<int64_t>(digest(key, blob).low); }

// Gives zstd's reason if it fails, as it does when the result would be longer than `room`.
std::expected<std::string, std::string_view> compress(ZSTD_CCtx* context, std::string_view bytes,
                                                      size_t room) {
  if (context == nullptr) throw std::bad_alloc();
  std::string packed(std::min(ZSTD_compressBound(bytes.size()), room), '\0');
  const size_t size =
      ZSTD_compressCCtx(context, packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) return std::unexpected(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

// On Windows, a plain string would be taken for Latin-1.
std::filesystem::path file_path(const std::string& utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

std::optional<std::string> decompress(std::string_view packed) {
  thread_local std::shared_ptr<ZSTD_DCtx> context;
  if (!context) context.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kLargestBlob) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size()) !=
      size) {
    return std::nullopt;
  }
  return bytes;
}

int64_t bytes_in_use(Database& database) {
  return (database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count")) *
         database.number("PRAGMA page_size");
}

}  // namespace

Store::Store(Options options)
    : options_(std::move(options)), thread_([this] { write_when_quiet(); }) {}

Store::~Store() {
  {
    const std::lock_guard lock(queue_mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
  close();
}

void Store::close() {
  flush();
  const std::scoped_lock lock(write_mutex_, read_mutex_);
  readers_.clear();
  writer_.reset();
}

// Null if there is nothing to read.
std::unique_ptr<Database> Store::take_reader() {
  const std::lock_guard lock(idle_mutex_);
  std::unique_ptr<Database> reader;
  if (unreadable_) return reader;
  if (!readers_.empty()) {
    reader = std::move(readers_.back());
    readers_.pop_back();
    return reader;
  }
  // Creating the file is left to the writer, off the path of the first build.
  std::error_code absent;
  if (std::filesystem::exists(file_path(options_.path), absent)) {
    reader = std::make_unique<Database>(options_.path, false, kReadWaitMs);
  }
  unreadable_ = !reader || !has_tables(*reader);
  return unreadable_ ? nullptr : std::move(reader);
}

std::optional<std::string> Store::get(Hash key) {
  std::string packed;
  int64_t checksum = 0;
  try {
    const std::shared_lock reading(read_mutex_);
    std::unique_ptr<Database> reader = take_reader();
    if (!reader) return std::nullopt;
    if (Query row = reader->query(
            "SELECT data, checksum FROM entries JOIN blobs ON blob = hash WHERE key = ?");
        row.bind(bytes_of(key)).next()) {
      packed = row.bytes(0);
      checksum = row.number(1);
    }
    const std::lock_guard lock(idle_mutex_);
    readers_.push_back(std::move(reader));
  } catch (const DatabaseError& error) {
    fail(error);
    return std::nullopt;
  }
  if (packed.empty()) return std::nullopt;
  std::optional<std::string> bytes = decompress(packed);
  if (!bytes || row_checksum(key, hash_bytes(*bytes)) != checksum) {
    complain("the cache held a damaged entry, which was built again");
    return std::nullopt;
  }
  queue({key});
  return bytes;
}

void Store::put(Hash key, std::function<std::string()> bytes) { queue({key, std::move(bytes)}); }

void Store::queue(Change change) {
  const std::lock_guard lock(queue_mutex_);
  queue_.push_back(std::move(change));
  if (queue_.size() == 1) wake_.notify_one();
}

void Store::write_when_quiet() {
  std::unique_lock lock(queue_mutex_);
  while (!stopping_) {
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    // While results keep coming a build is running, and it has a better use for the core.
    size_t seen = 0;
    for (int waits = 0; !stopping_ && seen < queue_.size() && waits < kMostWaits; ++waits) {
      seen = queue_.size();
      wake_.wait_for(lock, kQuiet, [this] { return stopping_; });
    }
    lock.unlock();
    flush();
    lock.lock();
  }
}

void Store::flush() {
  const std::lock_guard lock(write_mutex_);
  std::vector<Change> changes;
  {
    const std::lock_guard queue_lock(queue_mutex_);
    changes.swap(queue_);
  }
  // The second try goes to a new file, if the first found the old one damaged.
  for (int tries = 0; tries < 2 && !changes.empty(); ++tries) {
    try {
      return write(changes);
    } catch (const DatabaseError& error) {
      writer_.reset();
      fail(error);
      if (!error.damaged) return;
    } catch (const std::bad_alloc&) {
      writer_.reset();  // which undoes the transaction
      return complain("there was not enough memory to write to the cache");
    }
  }
}

void Store::write(const std::vector<Change>& changes) {
  const std::shared_ptr<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const int64_t now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  Database& database = writer();
  database.execute("BEGIN IMMEDIATE");
  for (const Change& change : changes) {
    const std::string_view key = bytes_of(change.key);
    if (!change.bytes) {
      database.query("UPDATE entries SET used = ? WHERE key = ?").bind(now).bind(key).next();
      continue;
    }
    const std::string bytes = change.bytes();
    if (bytes.size() > kLargestBlob) continue;  // get() would take it for damage
    const auto packed = compress(context.get(), bytes, static_cast<size_t>(options_.limit_bytes));
    if (!packed) {
      complain(std::format("a result is not in the cache, as zstd failed: {}", packed.error()));
      continue;
    }
    const Hash blob = hash_bytes(bytes);
    // A blob is replaced, not kept: the one that is there may be the damaged one.
    database.query("INSERT OR REPLACE INTO blobs VALUES (?, ?)")
        .bind(bytes_of(blob))
        .bind(*packed)
        .next();
    database.query("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)")
        .bind(key)
        .bind(bytes_of(blob))
        .bind(row_checksum(change.key, blob))
        .bind(now)
        .next();
  }
  evict(database);
  database.execute("COMMIT");
}

void Store::evict(Database& database) const {
  // A tenth at a time, so that a full cache does not pay for this at every write.
  while (bytes_in_use(database) > options_.limit_bytes &&
         database.number("SELECT EXISTS (SELECT 1 FROM entries)") != 0) {
    database.execute(
        "DELETE FROM entries WHERE key IN (SELECT key FROM entries ORDER BY used"
        "  LIMIT (SELECT count(*) / 10 + 1 FROM entries));"
        "DELETE FROM blobs WHERE hash NOT IN (SELECT blob FROM entries)");
  }
}

bool Store::has_tables(Database& database) const {
  const int64_t version = database.number("PRAGMA user_version");
  if (version > options_.version) throw DatabaseError("a newer wowlua made it", false);
  return version == options_.version;
}

Database& Store::writer() {
  {
    const std::lock_guard lock(read_mutex_);
    if (std::exchange(damaged_, false)) discard();
    std::erase_if(readers_, [](const auto& reader) { return reader->moved(); });
  }
  if (writer_ && !writer_->moved()) return *writer_;
  std::error_code shown_by_open;
  std::filesystem::create_directories(file_path(options_.path).parent_path(), shown_by_open);
  Database database(options_.path, true, kWriteWaitMs);
  if (!has_tables(database)) {
    database.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
    if (!has_tables(database)) {
      database.execute(options_.tables +
                       "PRAGMA user_version = " + std::to_string(options_.version));
    }
    database.execute("COMMIT");
  }
  database.execute("PRAGMA journal_size_limit = 4194304");
  const std::lock_guard lock(read_mutex_);
  unreadable_ = false;
  return writer_.emplace(std::move(database));
}

void Store::discard() {
  readers_.clear();
  writer_.reset();
  std::error_code shown_by_open;
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::filesystem::remove(file_path(options_.path + suffix), shown_by_open);
  }
}

Store::Stats Store::stats() {
  flush();
  const std::lock_guard lock(write_mutex_);
  Database& database = writer();
  return {database.number("SELECT count(*) FROM entries"), bytes_in_use(database)};
}

void Store::clear() {
  const std::scoped_lock lock(write_mutex_, read_mutex_, queue_mutex_);
  queue_.clear();
  trouble_.reset();
  discard();
  std::error_code absent;
  if (std::filesystem::exists(file_path(options_.path), absent)) {
    throw DatabaseError("it cannot be deleted", false);
  }
}

void Store::fail(const DatabaseError& error) {
  {
    const std::lock_guard lock(read_mutex_);
    readers_.clear();
    unreadable_ = true;
    damaged_ = damaged_ || error.damaged;
  }
  complain("the cache " + options_.path +
           (error.damaged ? " is damaged and starts afresh: " : " cannot be used: ") +
           error.what());
}

void Store::complain(std::string trouble) {
  const std::lock_guard lock(queue_mutex_);
  trouble_ = std::move(trouble);
}

std::optional<std::string> Store::take_trouble() {
  const std::scoped_lock lock(read_mutex_, queue_mutex_);
  unreadable_ = damaged_;
  return std::exchange(trouble_, std::nullopt);
}

}  // namespace wowlua
