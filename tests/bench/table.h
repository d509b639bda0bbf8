#pragma once

#include <functional>
#include <string>
#include <vector>

namespace wowlua::test {

// Times, and their ratios to other times of the same run.
class Table {
 public:
  // `yardstick` is another row's name, or empty.
  void time(const std::string& name, const std::string& yardstick,
            const std::function<void()>& work);
  void remark(std::string line) { remarks_.push_back(std::move(line)); }
  void print(const std::string& title);

 private:
  struct Row {
    std::string name;
    std::string yardstick;
    std::vector<double> ms;
  };

  Row& find(const std::string& name);

  std::vector<Row> rows_;
  std::vector<std::string> remarks_;
};

}  // namespace wowlua::test
