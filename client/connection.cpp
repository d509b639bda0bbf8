#include "connection.h"

#include <chrono>
#include <stdexcept>
#include <thread>

namespace wowlua::client {

using namespace std::chrono_literals;

const std::string& daemon_program() {
  static const std::string path = system::program_beside("wowluad");
  return path;
}

std::unique_ptr<Connection> Connection::find(const std::string& home) {
  const std::string address = system::endpoint(home, daemon_program());
  std::unique_ptr<Connection> connection = open(address);
  if (!connection || system::peer_is_this_user(connection->stream_)) return connection;
  // A daemon of ours that has just ended cannot be told from a stranger, but it is not there twice.
  std::this_thread::sleep_for(100ms);
  connection = open(address);
  if (!connection || system::peer_is_this_user(connection->stream_)) return connection;
  throw std::runtime_error("another user's program listens at " + address +
                           "; --no-daemon builds without it");
}

std::unique_ptr<Connection> Connection::find_or_start(const std::string& home) {
  if (auto connection = find(home)) return connection;
  // A new one gives way to one that holds the lock, which is either starting or still flushing.
  for (auto pause = 1ms; pause < 2s && start_daemon(home); pause += pause / 4 + 1ms) {
    if (auto connection = find(home)) return connection;
    std::this_thread::sleep_for(pause);
  }
  throw std::runtime_error("the daemon does not start; --no-daemon builds without it");
}

std::unique_ptr<Connection> Connection::run_once(const std::string& home, bool use_cache) {
  return start_child(home, use_cache ? "once" : "once-uncached");
}

std::optional<std::string> Connection::read_line() {
  size_t end = buffer_.find('\n', taken_);
  while (end == std::string::npos) {
    buffer_.erase(0, taken_);
    taken_ = 0;
    const size_t searched = buffer_.size();
    if (buffer_.append(receive()).size() == searched) return std::nullopt;
    end = buffer_.find('\n', searched);
  }
  std::string line = buffer_.substr(taken_, end - taken_);
  taken_ = end + 1;
  return line;
}

}  // namespace wowlua::client
