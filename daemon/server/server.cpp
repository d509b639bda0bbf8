#include "server/server.h"

#include <csignal>
#include <cstdlib>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "disk/disk.h"
#include "server/transport.h"
#include "system/process.h"

namespace wowlua {
namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kProjectLife = 20min;
constexpr int kIdleLives = 3;  // an hour
constexpr auto kAcceptPause = 50ms;
constexpr size_t kMostRequests = 16;  // of one client at a time

class Server {
 public:
  explicit Server(const ServiceOptions& options) : options_(options), service_(options) {}

  // Only a daemon has a `listener`.
  [[noreturn]] void run(Native listener, const std::string& identity) {
    identity_ = identity;
    signals_.async_wait([this](Error, int) { stop(false); });
    if (options_.is_daemon) {
      listener_.emplace(io_, listener, options_.endpoint);
      accept();
      wait_until_idle(kIdleLives);
    } else {
      add(client_on_standard_input(io_));
    }
    io_.run();

    service_.shut_down(dismiss_watchers_);
    if (options_.is_daemon) give_up(options_.endpoint);
    for (const auto& session : stoppers_) session->finish(protocol::kSuccess);
    for (const auto& each : connections_) {
      if (const auto client = each.lock()) say_goodbye(*client);
    }
    io_.restart();
    io_.poll();
    // The connections close with the process, which is how they know that it has ended.
    std::_Exit(0);
  }

 private:
  void accept() {
    listener_->accept_one([this](const std::shared_ptr<Client>& client) {
      if (client) {
        stopping_ ? say_goodbye(*client) : add(client);
        return accept();
      }
      if (stopping_) return;
      // With no descriptors left, trying again at once would only spin.
      pause_.expires_after(kAcceptPause);
      pause_.async_wait([this](Error) { accept(); });
    });
  }

  void add(const std::shared_ptr<Client>& client) {
    ++clients_;
    std::erase_if(connections_, [](const auto& each) { return each.expired(); });
    connections_.push_back(client);
    client->start(std::bind_front(&Server::on_line, this));
  }

  void say_goodbye(Client& client) const {
    client.send(protocol::encode(protocol::Goodbye{dismiss_watchers_ ? "stopped" : "ending"}, ""));
  }

  void on_line(const std::shared_ptr<Client>& client, std::optional<std::string_view> line) {
    if (stopping_) return;
    if (!line) {
      --clients_;
      return options_.is_daemon ? wait_until_idle(kIdleLives) : stop(false);
    }
    take(client, protocol::decode_call(*line));
  }

  void take(const std::shared_ptr<Client>& client, protocol::Call call) {
    using enum protocol::Fault;
    const bool is_notification = call.id.empty();
    const auto refuse = [&](protocol::Fault fault, std::string_view reason) {
      if (!is_notification) client->send(protocol::encode_error(reason, call.id, fault));
    };
    if (const auto* hello = std::get_if<protocol::Hello>(&call.body)) {
      if (hello->binary != identity_) return stop(false);
      if (!is_notification) client->send(protocol::encode(protocol::Done{}, call.id));
      return;
    }
    auto* request = std::get_if<protocol::Request>(&call.body);
    if (request == nullptr && call.fault != InvalidParams) return refuse(call.fault, call.error);
    const bool stops = call.method == "daemon/stop";
    if (!stops && call.method != "hello" && !Service::knows(call.method)) {
      return refuse(UnknownMethod, "no such method");
    }
    if (request == nullptr) return refuse(InvalidParams, call.error);
    if (LiveProject::knows(call.method) && !disk::is_absolute(request->directory)) {
      return refuse(InvalidParams, "a request needs an absolute `directory`");
    }
    std::erase_if(client->sessions, [](const auto& each) { return each.expired(); });
    if (client->sessions.size() == kMostRequests) {
      return refuse(Busy, "too many requests are under way");
    }
    const auto session = std::make_shared<Session>(std::move(*request), call.id, client);
    client->sessions.push_back(session);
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
  std::optional<Listener> listener_;
  asio::steady_timer pause_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  asio::steady_timer idle_{io_};
  Service service_;
  std::string identity_;
  std::vector<std::weak_ptr<Client>> connections_;
  std::vector<std::shared_ptr<Session>> stoppers_;
  size_t clients_ = 0;
  bool stopping_ = false;
  bool dismiss_watchers_ = false;
};

}  // namespace

void serve(ServiceOptions options) {
  const std::string program = this_program();
  const std::string identity = program_identity(program);
  Native listener = -1;
  if (options.is_daemon) {
    options.endpoint = endpoint(options.home, program);
    listener = claim(options.endpoint);
    if (listener == -1) return;
    detach();
  }
  Server(options).run(listener, identity);
}

}  // namespace wowlua
