#include "link/segments.h"

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <utility>

namespace wowlua::link {
namespace {

constexpr size_t kManyFiles = 32;

// A file as the first flavor bundles it, and how many flavors agree.
struct Placing {
  FlavorSet variant = 0;
  std::string_view next;
  size_t alike = 0;
  size_t followed_alike = 0;
};

using Placings = std::unordered_map<std::string_view, Placing>;

Placings find_placings(const std::vector<std::vector<LoadLine>>& flavors) {
  Placings placings;
  for (const std::vector<LoadLine>& lines : flavors) {
    for (const LoadLine& line : lines) {
      for (size_t i = 0; i < line.members.size(); ++i) {
        const std::string_view next =
            i + 1 < line.members.size() ? line.members[i + 1] : std::string_view();
        Placing& placing =
            placings.try_emplace(line.members[i], Placing{line.variants[i], next}).first->second;
        if (placing.variant == line.variants[i]) ++placing.alike;
        if (placing.next == next) ++placing.followed_alike;
      }
    }
  }
  return placings;
}

LoadLine part_of(const LoadLine& line, size_t begin, size_t end) {
  const auto from = static_cast<std::ptrdiff_t>(begin);
  const auto to = static_cast<std::ptrdiff_t>(end);
  return {nullptr,
          {line.members.begin() + from, line.members.begin() + to},
          {line.variants.begin() + from, line.variants.begin() + to}};
}

void cut(const LoadLine& line, const Placings& placings, size_t flavors,
         const std::set<std::string>& large, std::vector<LoadLine>& lines) {
  const size_t size = line.members.size();
  const auto placing = [&](size_t i) -> const Placing& { return placings.at(line.members[i]); };
  size_t done = 0;
  for (size_t begin = 0, end = 1; begin < size; begin = end++) {
    if (placing(begin).alike != flavors) continue;
    while (end < size && placing(end - 1).followed_alike == flavors &&
           placing(end).alike == flavors)
      ++end;
    LoadLine run = part_of(line, begin, end);
    if (!is_worth_sharing(run.members, large)) continue;
    if (done < begin) lines.push_back(part_of(line, done, begin));
    lines.push_back(std::move(run));
    done = end;
  }
  if (done < size) lines.push_back(part_of(line, done, size));
}

}  // namespace

bool is_worth_sharing(const std::vector<std::string>& members, const std::set<std::string>& large) {
  return members.size() >= kManyFiles || std::ranges::any_of(members, [&](const std::string& file) {
           return large.contains(file);
         });
}

void cut_out_common_runs(std::vector<std::vector<LoadLine>>& flavors,
                         const std::set<std::string>& large) {
  if (flavors.size() < 2) return;
  const std::vector<std::vector<LoadLine>> whole = std::exchange(flavors, {});
  const Placings placings = find_placings(whole);
  for (const std::vector<LoadLine>& lines : whole) {
    flavors.emplace_back();
    for (const LoadLine& line : lines) {
      if (line.reference != nullptr) flavors.back().push_back(line);
      cut(line, placings, whole.size(), large, flavors.back());
    }
  }
}

}  // namespace wowlua::link
