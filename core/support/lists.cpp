#include "support/lists.h"

#include <string_view>
#include <unordered_map>

namespace wowlua {
namespace {

struct Numbered {
  std::vector<std::vector<size_t>> lists;
  std::vector<uint32_t> holders;  // for each number, the lists that have it
};

// Gives equal items of different lists one number; a repeat within a list gets another.
Numbered number_items(const std::vector<std::vector<std::string>>& lists) {
  struct Repeats {
    std::vector<size_t> numbers;
    size_t list = 0;
    size_t used = 0;
  };
  std::unordered_map<std::string_view, Repeats> known;
  Numbered result;
  for (size_t list = 0; list < lists.size(); ++list) {
    std::vector<size_t>& numbers = result.lists.emplace_back();
    for (const std::string& item : lists[list]) {
      Repeats& repeats = known[item];
      if (repeats.list != list) repeats.used = 0;
      repeats.list = list;
      if (repeats.used == repeats.numbers.size()) {
        repeats.numbers.push_back(result.holders.size());
        result.holders.push_back(0);
      }
      numbers.push_back(repeats.numbers[repeats.used++]);
      result.holders[numbers.back()] |= 1U << list;
    }
  }
  return result;
}

}  // namespace

MergedLists merge_lists(const std::vector<std::vector<std::string>>& lists) {
  Numbered numbered = number_items(lists);
  std::vector<size_t> next(lists.size());
  const auto head = [&](size_t list) {
    return next[list] < lists[list].size() ? numbered.lists[list][next[list]] : SIZE_MAX;
  };
  MergedLists result;
  for (;;) {
    MergedItem item;
    bool ready = false;  // it is next in every list that has it
    for (size_t list = 0; list < lists.size() && !ready; ++list) {
      if (head(list) == SIZE_MAX) continue;
      uint32_t waiting = 0;
      for (size_t other = 0; other < lists.size(); ++other) {
        if (head(other) == head(list)) waiting |= 1U << other;
      }
      ready = waiting == numbered.holders[head(list)];
      if (ready || item.lists == 0) item = {list, next[list], waiting};
    }
    if (item.lists == 0) return result;
    if (!ready && !result.conflict) result.conflict = &lists[item.list][item.index];
    numbered.holders[head(item.list)] &= ~item.lists;
    for (size_t list = 0; list < lists.size(); ++list) next[list] += item.lists >> list & 1U;
    result.items.push_back(item);
  }
}

}  // namespace wowlua
