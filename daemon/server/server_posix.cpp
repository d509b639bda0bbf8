#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "endpoint.h"
#include "server/process.h"
#include "server/server.h"

namespace wowlua {
namespace {

namespace asio = boost::asio;
using Local = asio::local::stream_protocol;
using Error = boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kProjectLife = 20min;
constexpr int kIdleLives = 3;  // an hour
constexpr size_t kLargestBacklog = size_t{256} << 20;

class Connection final : public Channel, public std::enable_shared_from_this<Connection> {
 public:
  // Gets each line, and null when the client has no more to say.
  using Handler = std::function<void(const std::shared_ptr<Connection>&, const std::string_view*)>;

  Connection(Local::socket socket, Handler handler)
      : socket_(std::move(socket)), handler_(std::move(handler)) {}

  void read() {
    asio::async_read_until(
        socket_, asio::dynamic_buffer(incoming_, protocol::kLargestMessage), '\n',
        [self = shared_from_this()](Error error, size_t size) { self->on_read(error, size); });
  }

  void send(std::string lines) override {
    asio::post(socket_.get_executor(), [self = shared_from_this(), lines = std::move(lines)] {
      self->queued_ += lines;
      // A client that does not read must not fill our memory.
      if (self->queued_.size() > kLargestBacklog) self->socket_.close();
      self->write();
    });
  }

  bool is_open() const override { return open_; }

 private:
  void on_read(Error error, size_t size) {
    if (error) {
      if (error == asio::error::not_found) {
        send(protocol::encode_error("a message is over the limit of 16 MiB", "null"));
      }
      open_ = false;
      return handler_(shared_from_this(), nullptr);
    }
    const std::string_view line(incoming_.data(), size);
    handler_(shared_from_this(), &line);
    incoming_.erase(0, size);
    read();
  }

  void write() {
    if (!outgoing_.empty() || queued_.empty()) return;
    outgoing_ = std::exchange(queued_, {});
    asio::async_write(socket_, asio::buffer(outgoing_), [self = shared_from_this()](Error, size_t) {
      self->outgoing_.clear();
      self->write();
    });
  }

  Local::socket socket_;
  Handler handler_;
  std::string incoming_;
  std::string queued_;
  std::string outgoing_;
  std::atomic<bool> open_ = true;
};

class Server {
 public:
  explicit Server(const ServiceOptions& options) : options_(options), service_(options) {}

  // `listener` is a daemon's socket, at `endpoint`.
  [[noreturn]] void run(int listener, const std::string& endpoint, const std::string& identity) {
    identity_ = identity;
    signals_.async_wait([this](Error, int) { stop(false); });
    if (options_.is_daemon) {
      acceptor_.assign(Local(), listener);
      accept();
      wait_until_idle(kIdleLives);
    } else {
      add(Local::socket(io_, Local(), STDIN_FILENO));
    }
    io_.run();

    if (options_.is_daemon) unlink(endpoint.c_str());
    service_.shut_down(dismiss_watchers_);
    for (const auto& session : stoppers_) session->finish(protocol::kSuccess);
    io_.restart();
    io_.poll();
    // The clients' sockets close with the process, which is how they know that it has ended.
    std::_Exit(0);
  }

 private:
  void accept() {
    acceptor_.async_accept([this](Error error, Local::socket socket) {
      if (stopping_) return;
      if (!error) add(std::move(socket));
      accept();
    });
  }

  void add(Local::socket socket) {
    ++clients_;
    std::make_shared<Connection>(std::move(socket), std::bind_front(&Server::on_line, this))
        ->read();
  }

  void on_line(const std::shared_ptr<Connection>& connection, const std::string_view* line) {
    if (stopping_) return;
    if (line == nullptr) {
      --clients_;
      return options_.is_daemon ? wait_until_idle(kIdleLives) : stop(false);
    }
    protocol::Call call = protocol::decode_call(*line);
    if (const auto* hello = std::get_if<protocol::Hello>(&call.body)) {
      if (hello->binary != identity_) stop(false);
      return;
    }
    auto* request = std::get_if<protocol::Request>(&call.body);
    if (request == nullptr) return connection->send(protocol::encode_error(call.error, call.id));
    const bool stops = request->command == "daemon/stop";
    if (!stops && !Service::knows(request->command)) {
      return connection->send(protocol::encode_error("no such method", call.id));
    }
    const auto session = std::make_shared<Session>(std::move(*request), call.id, connection);
    if (!stops) return service_.handle(session);
    stoppers_.push_back(session);
    stop(true);
  }

  void wait_until_idle(int lives) {
    idle_.expires_after(kProjectLife);
    idle_.async_wait([this, lives](Error error) {
      if (error) return;
      service_.let_go(kProjectLife);
      if (clients_ > 0) return wait_until_idle(kIdleLives);
      lives > 1 ? wait_until_idle(lives - 1) : stop(false);
    });
  }

  void stop(bool dismiss_watchers) {
    if (std::exchange(stopping_, true)) return;
    dismiss_watchers_ = dismiss_watchers;
    io_.stop();
  }

  const ServiceOptions& options_;
  asio::io_context io_{1};
  Local::acceptor acceptor_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  asio::steady_timer idle_{io_};
  Service service_;
  std::string identity_;
  std::vector<std::shared_ptr<Session>> stoppers_;
  size_t clients_ = 0;
  bool stopping_ = false;
  bool dismiss_watchers_ = false;
};

// Before the fork, and so with an io_context of its own.
int listen_at(const std::string& path) {
  unlink(path.c_str());  // the lock is ours, so this is a dead daemon's
  asio::io_context io;
  return Local::acceptor(io, Local::endpoint(path)).release();
}

}  // namespace

void serve(const ServiceOptions& options) {
  const std::string program = this_program();
  const std::string identity = program_identity(program);
  std::string path;
  int listener = -1;
  if (options.is_daemon) {
    path = endpoint(options.home, program);
    if (!claim(path)) return;
    listener = listen_at(path);
    detach();
  }
  Server(options).run(listener, path, identity);
}

}  // namespace wowlua
