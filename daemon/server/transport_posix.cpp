#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "disk/disk.h"
#include "server/stream_peer.h"
#include "server/transport.h"
#include "support/path.h"

namespace wowlua::server {
namespace {

using Local = boost::asio::local::stream_protocol;
using Descriptor = boost::asio::posix::stream_descriptor;
using Error = boost::system::error_code;

// A child of ours that inherited a socket would keep it open after we have gone.
std::shared_ptr<Peer> peer_on(Local::socket socket) {
  fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  return std::make_shared<StreamPeer<Local::socket>>(std::move(socket));
}

void wait(const std::shared_ptr<Descriptor>& source, std::function<void()> task) {
  source->async_wait(Descriptor::wait_read, [source, task = std::move(task)](Error error) {
    if (error) return;
    wait(source, task);
    task();
  });
}

disk::Status own_socket;

// Whoever makes or deletes a socket or a lock holds this meanwhile.
disk::Handle take_turn(const std::string& endpoint) {
  return disk::lock_folder(std::string(parent_path(endpoint)));
}

}  // namespace

system::Native take_endpoint(const std::string& endpoint) {
  const disk::Handle turn = take_turn(endpoint);
  const std::string path = endpoint + ".lock";
  // A daemon whose socket has been tidied away cannot be reached, and must not be waited for.
  if (disk::link_status(endpoint).kind == disk::Kind::Missing) unlink(path.c_str());
  const int lock = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock < 0) throw std::system_error(errno, std::generic_category(), path);
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) return -1;
  unlink(endpoint.c_str());  // a dead daemon's
  io_context io;
  const int listener = Local::acceptor(io, Local::endpoint(endpoint)).release();
  fcntl(listener, F_SETFD, FD_CLOEXEC);
  own_socket = disk::link_status(endpoint);
  return listener;
}

void give_up_endpoint(const std::string& endpoint) {
  const disk::Handle turn = take_turn(endpoint);
  if (disk::link_status(endpoint) != own_socket) return;
  for (const std::string& path : {endpoint, endpoint + ".lock"}) unlink(path.c_str());
}

struct Listener::State {
  Local::acceptor acceptor;
};

Listener::Listener(io_context& io, system::Native listener, const std::string& /*endpoint*/)
    : state_(new State{{io, Local(), static_cast<int>(listener)}}) {}

Listener::~Listener() = default;

void Listener::accept_one(Handler handler) {
  state_->acceptor.async_accept([handler = std::move(handler)](Error error, Local::socket socket) {
    handler(!error && system::peer_is_this_user(socket.native_handle()) ? peer_on(std::move(socket))
                                                                        : nullptr);
  });
}

std::shared_ptr<Peer> peer_on_standard_input(io_context& io) {
  return peer_on(Local::socket(io, Local(), STDIN_FILENO));
}

void call_when_ready(io_context& io, system::Native source, std::function<void()> task) {
  const int copy = fcntl(static_cast<int>(source), F_DUPFD_CLOEXEC, 0);
  wait(std::make_shared<Descriptor>(io, copy), std::move(task));
}

}  // namespace wowlua::server
