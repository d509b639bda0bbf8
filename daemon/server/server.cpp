#include "server/server.h"

#include <csignal>
#include <cstdlib>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "disk/disk.h"
#include "own_process.h"
#include "server/transport.h"

namespace wowlua::server {
namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto kProjectLife = 20min;
constexpr int kIdleLives = 3;  // with no client for this many of those, the daemon exits
constexpr auto kAcceptPause = 50ms;
constexpr size_t kMostRequests = 16;  // of one client at a time

// The daemon's main thread. It accepts connections, checks each message, and hands the commands to
// the Service. It does no building itself, so it always has time for the next client.
class Server {
 public:
  explicit Server(const ServiceOptions& options) : options_(options), service_(options) {}

  // Only a daemon has a `listener`.
  [[noreturn]] void run(system::Native listener, const std::string& identity) {
    identity_ = identity;
    signals_.async_wait([this](Error, int) { stop(false); });
    if (options_.is_daemon) {
      listener_.emplace(io_, listener, options_.endpoint);
      accept();
      wait_until_idle(kIdleLives);
    } else {
      add(peer_on_standard_input(io_));
    }
    io_.run();

    service_.shut_down(dismiss_watchers_);
    if (options_.is_daemon) give_up_endpoint(options_.endpoint);
    if (stopper_) stopper_->finish(true);
    for (const auto& each : peers_) {
      if (const auto peer = each.lock()) say_goodbye(*peer);
    }
    io_.restart();
    io_.poll();
    // The connections close with the process, which is how they know that it has ended.
    std::_Exit(0);
  }

 private:
  void accept() {
    listener_->accept_one([this](const std::shared_ptr<Peer>& peer) {
      if (peer) {
        stopping_ ? say_goodbye(*peer) : add(peer);
        return accept();
      }
      if (stopping_) return;
      // With no descriptors left, trying again at once would only spin.
      pause_.expires_after(kAcceptPause);
      pause_.async_wait([this](Error) { accept(); });
    });
  }

  void add(const std::shared_ptr<Peer>& peer) {
    ++open_peers_;
    std::erase_if(peers_, [](const auto& each) { return each.expired(); });
    peers_.push_back(peer);
    peer->start(std::bind_front(&Server::on_line, this));
  }

  void say_goodbye(Peer& peer) const {
    peer.send(protocol::encode(protocol::Goodbye{dismiss_watchers_ ? "stopped" : "ending"}, ""));
  }

  void on_line(const std::shared_ptr<Peer>& peer, std::optional<std::string_view> line) {
    if (stopping_) return;
    if (!line) {
      --open_peers_;
      return options_.is_daemon ? wait_until_idle(kIdleLives) : stop(false);
    }
    take(peer, protocol::decode_call(*line));
  }

  void take(const std::shared_ptr<Peer>& peer, protocol::Call call) {
    using enum protocol::Fault;
    const bool is_notification = call.id.empty();
    const auto refuse = [&](protocol::Fault fault, std::string_view reason) {
      if (!is_notification) peer->send(protocol::encode_error(reason, call.id, fault));
    };
    if (const auto* hello = std::get_if<protocol::Hello>(&call.body)) {
      if (hello->binary != identity_) return stop(false);
      if (!is_notification) peer->send(protocol::encode(protocol::Done{}, call.id));
      return;
    }
    auto* request = std::get_if<protocol::Request>(&call.body);
    if (request == nullptr && call.fault != InvalidParams) return refuse(call.fault, call.error);
    const Command* command = find_command(call.method);
    const bool stops = call.method == protocol::kStopMethod;
    if (!stops && call.method != protocol::kHelloMethod &&
        (command == nullptr || command->scope == Command::Scope::Client)) {
      return refuse(UnknownMethod, "no such method");
    }
    if (request == nullptr) return refuse(InvalidParams, call.error);
    if (!stops && command->scope == Command::Scope::Project &&
        !disk::is_absolute(request->directory)) {
      return refuse(InvalidParams, "a request needs an absolute `directory`");
    }
    std::erase_if(peer->sessions, [](const auto& each) { return each.expired(); });
    if (peer->sessions.size() == kMostRequests) {
      return refuse(Busy, "too many requests are under way");
    }
    const auto session = std::make_shared<Session>(std::move(*request), call.id, peer);
    peer->sessions.push_back(session);
    if (!stops) return service_.handle(*command, session);
    stopper_ = session;
    stop(true);
  }

  void wait_until_idle(int lives) {
    idle_.expires_after(kProjectLife);
    idle_.async_wait([this, lives](Error error) {
      if (error) return;
      service_.let_go(kProjectLife);
      if (open_peers_ > 0) return wait_until_idle(kIdleLives);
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
  std::vector<std::weak_ptr<Peer>> peers_;
  std::shared_ptr<Session> stopper_;  // the request to stop, which is answered last
  size_t open_peers_ = 0;
  bool stopping_ = false;
  bool dismiss_watchers_ = false;
};

}  // namespace

void serve(ServiceOptions options) {
  const std::string program = system::this_program();
  const std::string identity = system::program_identity(program);
  system::Native listener = -1;
  if (options.is_daemon) {
    options.endpoint = system::endpoint(options.home, program);
    listener = take_endpoint(options.endpoint);
    if (listener == -1) return;
    system::detach();
  }
  Server(options).run(listener, identity);
}

}  // namespace wowlua::server
