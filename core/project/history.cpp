#include "project/history.h"

#include <algorithm>
#include <iterator>

namespace wowlua {

std::string ask(Snapshot& snapshot, Question question, const std::string& path) {
  const auto answer = snapshot.read(std::string{'\0', static_cast<char>(question)} + path);
  return answer ? *answer : "";
}

std::string pack_texts(const std::vector<std::string>& texts) {
  std::string packed;
  for (const std::string& text : texts) {
    std::ranges::replace_copy(text, std::back_inserter(packed), '\0', '\1');
    packed += '\0';
  }
  return packed;
}

std::vector<std::string> unpack_texts(std::string_view packed) {
  std::vector<std::string> texts;
  for (size_t end = 0; (end = packed.find('\0')) != std::string_view::npos;
       packed.remove_prefix(end + 1)) {
    texts.emplace_back(packed.substr(0, end));
  }
  return texts;
}

std::string pack_origin(const Origin& origin) {
  return pack_texts({origin.top, origin.path, origin.merged ? "merged" : "",
                     origin.outside ? "outside" : "", origin.way});
}

std::optional<Origin> unpack_origin(std::string_view packed) {
  const std::vector<std::string> parts = unpack_texts(packed);
  if (parts.empty()) return std::nullopt;
  return Origin{parts[0], parts[1], !parts[2].empty(), !parts[3].empty(), parts[4]};
}

std::optional<std::pair<Question, std::string>> as_question(std::string_view name) {
  if (name.size() < 2 || name[0] != '\0') return std::nullopt;
  return std::pair(static_cast<Question>(name[1]), std::string(name.substr(2)));
}

}  // namespace wowlua
