#include "minify/short_names.h"

#include <string>

namespace wowlua::minify {

NameId ShortNames::operator[](size_t index) {
  constexpr std::string_view kBytes =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  constexpr size_t kFirstBytes = kBytes.size() - 10;
  while (names_.size() <= index) {
    size_t rest = tried_++;
    std::string text(1, kBytes[rest % kFirstBytes]);
    for (rest /= kFirstBytes; rest > 0; rest = (rest - 1) / kBytes.size()) {
      text += kBytes[(rest - 1) % kBytes.size()];
    }
    const NameId name = tree_.names.intern_copy(text);
    if (name > kArg && !(name < taken_.size() && taken_[name])) names_.push_back(name);
  }
  return names_[index];
}

}  // namespace wowlua::minify
