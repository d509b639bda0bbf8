#pragma once

#include <chrono>
#include <utility>

namespace wowlua::client {

// Says whether to try another daemon after one has gone away. It may have been replaced or killed,
// but if this project crashes it, more tries only repeat that.
class Retries {
 public:
  // `builds` is how many the last daemon finished, if the command watches, and else 0.
  bool allow_another(size_t builds) {
    const Clock::time_point now = Clock::now();
    const bool lasted = now - std::exchange(started_, now) > kLongLife;
    // Only an edit causes a second build, so a daemon that got that far is in no loop of crashes.
    if (builds > 1 || (builds == 1 && lasted)) short_lives_ = 0;
    if (builds > 0) ++short_lives_;
    fruitless_ = builds == 0 ? fruitless_ + 1 : 0;
    return fruitless_ < kMostFruitless && short_lives_ < kMostShortLives;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kMostFruitless = 3;
  static constexpr int kMostShortLives = 12;
  static constexpr std::chrono::seconds kLongLife{10};

  int fruitless_ = 0;    // daemons in a row that finished no build
  int short_lives_ = 0;  // those that built once, and soon died
  Clock::time_point started_ = Clock::now();
};

}  // namespace wowlua::client
