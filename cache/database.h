#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace wowlua {

struct DatabaseError : std::runtime_error {
  DatabaseError(const std::string& message, bool is_damaged)
      : std::runtime_error(message), damaged(is_damaged) {}
  bool damaged;  // the file is at fault, not the moment
};

// One run of a prepared statement. Bound bytes must outlive it.
class Query {
 public:
  explicit Query(sqlite3_stmt* statement);

  Query& bind(std::string_view bytes);
  Query& bind(int64_t number);
  // Steps; false when no row is left.
  bool next();
  std::string_view bytes(int column) const;
  int64_t number(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

// A SQLite connection, for one thread at a time. Failures throw DatabaseError.
class Database {
 public:
  Database(const std::string& path, bool create, int wait_ms);

  void execute(const std::string& sql);
  // `sql` is a literal: statements are remembered by its address.
  Query query(const char* sql);
  int64_t number(const char* sql);
  // Whether the file has been deleted or replaced since it was opened.
  bool moved();

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace wowlua
