#include "support/value.h"

#include <algorithm>

namespace wowlua {

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::lower_bound(keys, key);
  if (found == keys.end() || *found != key) return nullptr;
  return &items[static_cast<size_t>(found - keys.begin())];
}

Value& Value::operator[](std::string_view key) {
  type = Type::Table;
  const auto found = std::ranges::lower_bound(keys, key);
  const auto position = found - keys.begin();
  if (found == keys.end() || *found != key) {
    keys.emplace(found, key);
    items.emplace(items.begin() + position);
  }
  return items[static_cast<size_t>(position)];
}

Value select(const Value& tree, const std::vector<ValuePath>& paths) {
  Value result{Value::Type::Table};
  for (const ValuePath& path : paths) {
    const Value* from = &tree;
    Value* to = &result;
    for (auto key = path.begin(); from != nullptr && key != path.end() && !from->keys.empty();
         ++key) {
      to->type = Value::Type::Table;
      from = from->find(*key);
      if (from != nullptr) to = &(*to)[*key];
    }
    if (from != nullptr) *to = *from;
  }
  return result;
}

}  // namespace wowlua
