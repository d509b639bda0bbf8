#pragma once

#include "endpoint.h"
#include "server/peer.h"

namespace boost::asio {
class io_context;
}

// The system's side of Asio: a Unix socket, or a named pipe.
namespace wowlua::server {

using boost::asio::io_context;

// Makes this the one daemon of `endpoint` until it exits, or gives -1 if there is another. Clients
// may connect from now on, and wait to be accepted. It needs no io_context, as none survives a
// fork.
system::Native take_endpoint(const std::string& endpoint);
// Just before the exit.
void give_up_endpoint(const std::string& endpoint);

class Listener {
 public:
  // Gets null for another user's connection, and when the system is out of resources.
  using Handler = std::function<void(std::shared_ptr<Peer>)>;

  Listener(io_context& io, system::Native listener, const std::string& endpoint);
  ~Listener();

  void accept_one(Handler handler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::shared_ptr<Peer> peer_on_standard_input(io_context& io);

// For as long as `io` runs. `source`, a descriptor or an event, stays the caller's.
void call_when_ready(io_context& io, system::Native source, std::function<void()> task);

}  // namespace wowlua::server
