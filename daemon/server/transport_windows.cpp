#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <boost/asio/windows/overlapped_ptr.hpp>
#include <boost/asio/windows/stream_handle.hpp>

#include "native_windows.h"
#include "server/stream_peer.h"
#include "server/transport.h"

namespace wowlua::server {
namespace {

using Stream = boost::asio::windows::stream_handle;
using Event = boost::asio::windows::object_handle;
using Error = boost::system::error_code;

void wait(const std::shared_ptr<Event>& source, std::function<void()> task) {
  source->async_wait([source, task = std::move(task)](Error error) {
    if (error) return;
    wait(source, task);
    task();
  });
}

system::Native listen_at(const std::string& endpoint) {
  return system::windows::release(system::windows::create_pipe(endpoint, FILE_FLAG_OVERLAPPED));
}

}  // namespace

system::Native take_endpoint(const std::string& endpoint) {
  return system::windows::try_lock(endpoint).release() != nullptr ? listen_at(endpoint) : -1;
}

void give_up_endpoint(const std::string& /*endpoint*/) {}  // a pipe goes with its process

struct Listener::State {
  io_context& io;
  std::string endpoint;
  Stream waiting;  // the instance that the next client gets
};

Listener::Listener(io_context& io, system::Native listener, const std::string& endpoint)
    : state_(new State{io, endpoint, {io, system::windows::handle_of(listener)}}) {}

Listener::~Listener() = default;

void Listener::accept_one(Handler handler) {
  const auto on_connected = [&state = *state_, handler = std::move(handler)](Error error, size_t) {
    // The next instance comes before this one can go: with none, there would seem to be no daemon.
    Stream next(state.io, system::windows::handle_of(listen_at(state.endpoint)));
    Stream stream = std::exchange(state.waiting, std::move(next));
    const bool ours = !error && system::peer_is_this_user(
                                    reinterpret_cast<system::Native>(stream.native_handle()));
    handler(ours ? std::make_shared<StreamPeer<Stream>>(std::move(stream)) : nullptr);
  };
  boost::asio::windows::overlapped_ptr connecting(state_->io, on_connected);
  if (ConnectNamedPipe(state_->waiting.native_handle(), connecting.get()) != 0 ||
      GetLastError() == ERROR_IO_PENDING) {
    connecting.release();
  } else {
    // A client came first. If it has left again, reading finds that out.
    connecting.complete({}, 0);
  }
}

std::shared_ptr<Peer> peer_on_standard_input(io_context& io) {
  return std::make_shared<StreamPeer<Stream>>(Stream(io, GetStdHandle(STD_INPUT_HANDLE)));
}

void call_when_ready(io_context& io, system::Native source, std::function<void()> task) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), system::windows::handle_of(source), GetCurrentProcess(),
                  &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  wait(std::make_shared<Event>(io, copy), std::move(task));
}

}  // namespace wowlua::server
