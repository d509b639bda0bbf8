#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace wowlua {

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

struct MergedItem {
  size_t list = 0;  // one place where the item stands
  size_t index = 0;
  uint32_t lists = 0;  // a bit for each list that has it here
};

struct MergedLists {
  std::vector<MergedItem> items;
  // The first item that two lists need in opposite places. Such an item is merged more than once.
  const std::string* conflict = nullptr;
};

// Interleaves at most 32 lists, sharing equal items. The items with a list's bit are that list.
MergedLists merge_lists(const std::vector<std::vector<std::string>>& lists);

}  // namespace wowlua
