#include "database.h"

#include <sqlite3.h>

namespace wowlua {
namespace {

void check(int code, sqlite3* connection) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  // Our SQL is fixed, so a plain error means that the tables are not what we made.
  throw DatabaseError(sqlite3_errmsg(connection),
                      code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR);
}

}  // namespace

Query::Query(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

Query& Query::bind(std::string_view bytes) {
  check(sqlite3_bind_blob64(statement_.get(), ++bound_, bytes.data(), bytes.size(), SQLITE_STATIC),
        sqlite3_db_handle(statement_.get()));
  return *this;
}

Query& Query::bind(int64_t number) {
  sqlite3_bind_int64(statement_.get(), ++bound_, number);
  return *this;
}

bool Query::next() {
  const int code = sqlite3_step(statement_.get());
  check(code, sqlite3_db_handle(statement_.get()));
  return code == SQLITE_ROW;
}

std::string_view Query::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

int64_t Query::number(int column) const { return sqlite3_column_int64(statement_.get(), column); }

Database::Database(const std::string& path, bool create, int wait_ms)
    : connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int code = sqlite3_open_v2(path.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  check(code, connection);
  sqlite3_busy_timeout(connection, wait_ms);
  // Nothing is synced: after a power cut the checksums find what did not reach the disk.
  execute("PRAGMA synchronous = OFF");
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr), connection_.get());
}

Query Database::query(const char* sql) {
  std::shared_ptr<sqlite3_stmt>& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr), connection_.get());
    statement.reset(prepared, sqlite3_finalize);
  }
  return Query(statement.get());
}

int64_t Database::number(const char* sql) {
  Query row = query(sql);
  return row.next() ? row.number(0) : 0;
}

bool Database::moved() {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

}  // namespace wowlua
