#pragma once

#include "render.h"

namespace wowlua::client {

// Shows replies as the options ask. Results go to standard output, all else to standard error.
// A result that cannot be written throws std::runtime_error.
class Terminal {
 public:
  explicit Terminal(const Arguments& arguments);
  ~Terminal() { flush(); }

  bool shows_progress() const { return shows_progress_; }

  void show(const protocol::Diagnostic& diagnostic);
  void show(const protocol::Status& status);
  void show(const protocol::Output& output);
  void show(const protocol::Progress& progress);
  void show(const protocol::Summary& summary);
  void show(const protocol::Goodbye& /*goodbye*/) {}
  void show(const protocol::Done& done);
  void show_lost_daemon(const std::string& consequence);
  void flush();

 private:
  void print_error(const std::string& text);
  void print_result(const std::string& text);
  std::string take_counts();

  MessageFormat format_;
  bool quiet_;
  bool verbose_;
  bool shows_progress_;
  Style style_;
  bool hides_notes_;
  bool progress_visible_ = false;
  size_t errors_ = 0;
  size_t warnings_ = 0;
  std::string pending_;  // for standard error, which has no buffer of its own
};

}  // namespace wowlua::client
