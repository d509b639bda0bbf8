#include "tests/bench/table.h"

#include <algorithm>
#include <chrono>
#include <print>

namespace wowlua::test {

Table::Row& Table::find(const std::string& name) {
  const auto found = std::ranges::find_if(rows_, [&](const Row& row) { return row.name == name; });
  return found != rows_.end() ? *found : rows_.emplace_back(Row{name});
}

void Table::time(const std::string& name, const std::string& yardstick,
                 const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  Row& row = find(name);
  row.yardstick = yardstick;
  row.ms.insert(std::ranges::upper_bound(row.ms, taken.count()), taken.count());
}

void Table::print(const std::string& title) {
  const auto median = [](const Row& row) { return row.ms[row.ms.size() / 2]; };
  std::println("{}\n\n{:<44}{:>10}{:>10}{:>9}", title, "", "median ms", "99% ms", "ratio");
  for (const Row& row : rows_) {
    std::print("{:<44}{:>10.2f}{:>10.2f}", row.name, median(row), row.ms[row.ms.size() * 99 / 100]);
    if (!row.yardstick.empty()) {
      std::print("{:>8.2f}× {}", median(row) / median(find(row.yardstick)), row.yardstick);
    }
    std::println();
  }
  for (const std::string& line : remarks_) std::println("{}", line);
  std::println();
  std::fflush(stdout);
}

}  // namespace wowlua::test
