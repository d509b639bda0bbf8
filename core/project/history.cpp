#include "project/history.h"

namespace wowlua {

std::string ask(Snapshot& snapshot, Question question, const std::string& path) {
  const auto answer = snapshot.read(std::string{'\0', static_cast<char>(question)} + path);
  return answer ? *answer : "";
}

std::optional<std::pair<Question, std::string>> as_question(std::string_view name) {
  if (name.size() < 2 || name[0] != '\0') return std::nullopt;
  return std::pair(static_cast<Question>(name[1]), std::string(name.substr(2)));
}

}  // namespace wowlua
