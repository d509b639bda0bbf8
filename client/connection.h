#pragma once

#include <memory>
#include <optional>
#include <string>

#include "endpoint.h"

namespace wowlua::client {

// The client's end of a connection to a daemon. Failures throw std::runtime_error.
class Connection {
 public:
  // Null if none is running.
  static std::unique_ptr<Connection> find(const std::string& home);
  static std::unique_ptr<Connection> find_or_start(const std::string& home);
  // Starts a `wowluad` that serves only this connection. The destructor waits for its exit.
  static std::unique_ptr<Connection> run_once(const std::string& home, bool use_cache);

  explicit Connection(system::Native stream, system::Native child = -1)
      : stream_(stream), child_(child) {}
  Connection(const Connection&) = delete;
  ~Connection();

  // If the other end has gone, the next read says so.
  void send(std::string_view bytes) const;
  // Null at the end.
  std::optional<std::string> read_line();
  bool has_line() const { return buffer_.find('\n', taken_) != std::string::npos; }

 private:
  // These, send() and the destructor are written for each system.
  static std::unique_ptr<Connection> open(const std::string& endpoint);
  // Waits until it listens or has given way to another. False if it failed.
  static bool start_daemon(const std::string& home);
  static std::unique_ptr<Connection> start_child(const std::string& home, const char* mode);
  std::string receive() const;  // empty at the end

  system::Native stream_;
  system::Native child_;
  std::string buffer_;
  size_t taken_ = 0;
};

// The path of `wowluad`, which lies beside this program.
const std::string& daemon_program();

}  // namespace wowlua::client
