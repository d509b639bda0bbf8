#pragma once

#include <chrono>
#include <utility>

namespace wowlua {

// Says whether to try another daemon after one has gone away. It may have been replaced or killed,
// but if this project crashes it, more tries only repeat that.
class Retries {
 public:
  // `builds` are those that it finished for a command that watches.
  bool allow_another(size_t builds) {
    const Clock::time_point now = Clock::now();
    const bool lasted = now - std::exchange(started_, now) > kLongLife;
    // A second build follows an edit, so no loop gets that far by itself.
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

  int fruitless_ = 0;
  int short_lives_ = 0;
  Clock::time_point started_ = Clock::now();
};

}  // namespace wowlua
