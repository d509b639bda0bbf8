#pragma once

#include <string>

namespace wowlua::session {

// The way back to one client. Thread-safe, and never waits for the client.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void send(std::string lines) = 0;
  virtual bool is_open() const = 0;
  // Whether much of what was sent is still unread.
  virtual bool is_behind() const = 0;
};

}  // namespace wowlua::session
