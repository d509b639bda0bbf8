#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "session/channel.h"
#include "session/session.h"

namespace wowlua::server {

// The daemon's end of one connection, as the server's thread sees it. At the other end is the
// client or an editor.
class Peer : public session::Channel {
 public:
  // Gets each line, and null when the client has no more to say.
  using Handler =
      std::function<void(const std::shared_ptr<Peer>&, std::optional<std::string_view>)>;

  virtual void start(Handler handler) = 0;

  std::vector<std::weak_ptr<Session>> sessions;  // they expire once they are answered
};

}  // namespace wowlua::server
