#pragma once

#include <atomic>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "protocol.h"
#include "server/peer.h"

namespace wowlua::server {

// A Peer on a socket or a pipe. Any thread may send; the rest happens on the server's thread. Each
// pending read or write holds a pointer to it, so it lives until the last of them is done.
template <class Stream>
class StreamPeer final : public Peer, public std::enable_shared_from_this<StreamPeer<Stream>> {
 public:
  explicit StreamPeer(Stream stream) : stream_(std::move(stream)) {}

  void start(Handler handler) override {
    handler_ = std::move(handler);
    incoming_.reserve(kUsualRequest);  // or it is read 512 bytes at a time
    read();
  }

  void send(std::string lines) override {
    unsent_ += lines.size();
    boost::asio::post(stream_.get_executor(), [self = this->shared_from_this(),
                                               lines = std::move(lines)] { self->queue(lines); });
  }

  bool is_open() const override { return open_; }
  bool is_behind() const override { return unsent_ > kUsualBacklog; }

 private:
  using Error = boost::system::error_code;
  static constexpr size_t kUsualRequest = 16384;
  static constexpr size_t kUsualBacklog = size_t{256} << 10;

  void read() {
    boost::asio::async_read_until(
        stream_, boost::asio::dynamic_buffer(incoming_, protocol::kLargestMessage), '\n',
        [self = this->shared_from_this()](Error error, size_t size) {
          self->on_read(error, size);
        });
  }

  void on_read(Error error, size_t size) {
    if (error || !stream_.is_open()) {
      if (error == boost::asio::error::not_found) {
        queue(protocol::encode_error("a message is over the limit of 16 MiB", "null"));
      }
      open_ = false;
      std::string().swap(incoming_);
      return handler_(this->shared_from_this(), std::nullopt);
    }
    handler_(this->shared_from_this(), std::string_view(incoming_.data(), size));
    incoming_.erase(0, size);
    read();
  }

  void queue(const std::string& lines) {
    if (!stream_.is_open()) return;
    // A client that does not read must not fill our memory. One long answer is not held against it.
    if (queued_.size() > protocol::kLargestMessage) return stream_.close();
    queued_ += lines;
    write();
  }

  void write() {
    if (!outgoing_.empty() || queued_.empty()) return;
    outgoing_.swap(queued_);
    boost::asio::async_write(stream_, boost::asio::buffer(outgoing_),
                             [self = this->shared_from_this()](Error, size_t) {
                               self->unsent_ -= self->outgoing_.size();
                               std::string().swap(self->outgoing_);
                               self->write();
                             });
  }

  Stream stream_;
  Handler handler_;
  std::string incoming_;
  std::string queued_;
  std::string outgoing_;
  std::atomic<size_t> unsent_ = 0;  // bytes
  std::atomic<bool> open_ = true;
};

}  // namespace wowlua::server
