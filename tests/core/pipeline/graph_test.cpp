#include "pipeline/graph.h"

#include <map>

#include "codec.h"
#include "tests/support/test.h"

using namespace wowlua;

namespace {

// Numbers, whether each is odd, and how many are.
struct Fixture {
  Graph graph{[](std::string_view, size_t count, const auto& work) {
    for (size_t i = 0; i < count; ++i) work(i);
  }};
  std::map<std::string, int> disk;
  std::vector<std::string> keys;
  int runs = 0;
  Table<int> numbers{graph, "", [this](const std::string& key) {
                       ++runs;
                       return hashed(disk.at(key));
                     }};
  Table<bool> odd{graph, "", [this](const std::string& key) {
                    ++runs;
                    return hashed(*numbers.get(key) % 2 == 1);
                  }};
  Single<int> count{graph, [this] {
                      ++runs;
                      int total = 0;
                      if (*odd.get("0")) return hashed(-1);
                      for (const Hashed<bool>& each : odd.get(keys)) total += *each ? 1 : 0;
                      return hashed(total);
                    }};

  Fixture() {
    for (int i = 0; i < 1000; ++i) disk[keys.emplace_back(std::to_string(i))] = i;
  }
  void set(const std::string& key, int value) {
    disk[key] = value;
    numbers.find(key)->invalidate(key);
    runs = 0;
  }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "an unchanged result stops a change", "[graph]") {
  CHECK(*count.get() == 500);
  set("7", 9);
  CHECK(*count.get() == 500);
  CHECK(runs == 2);
  set("7", 8);
  CHECK(*count.get() == 499);
  CHECK(runs == 3);
}

TEST_CASE_METHOD(Fixture, "what is no longer read is not run, and is freed", "[graph]") {
  count.get();
  set("7", 8);
  set("0", 1);
  CHECK(*count.get() == -1);
  CHECK(runs == 3);
  CHECK_FALSE(numbers.find("7"));
}

TEST_CASE_METHOD(Fixture, "a node that throws runs again", "[graph]") {
  count.get();
  set("7", 8);
  disk.erase("7");
  CHECK_THROWS(count.get());
  disk["7"] = 8;
  CHECK(*count.get() == 499);
}

TEST_CASE_METHOD(Fixture, "a roster visits only what changed", "[graph]") {
  Roster<bool> roster(graph, odd);
  roster.follow(keys);
  CHECK(roster.update().size() == 1000);
  set("5", 7);
  set("8", 1);
  CHECK(roster.update() == std::vector<size_t>{8});
  CHECK(runs == 4);
  CHECK(roster.update().empty());
}

TEST_CASE_METHOD(Fixture, "a gate keeps a change from the nodes behind it", "[graph]") {
  Graph part = gated_part(graph);
  const Single<int> gate(part, [&] { return count.get(); });
  Table<int> behind(part, "", [&](const std::string&) { return gate.get(); });
  Roster<int> roster(part, behind);
  roster.follow(keys);
  roster.update();
  size_t visited = 0;
  graph.for_each = [&](std::string_view, size_t items, const auto& work) {
    for (size_t i = 0; i < items; ++i, ++visited) work(i);
  };
  const auto changed_by = [&](int value) {
    set("7", value);
    visited = 0;
    GraphNode::settle(part);
    return roster.update().size();
  };
  CHECK(changed_by(9) == 0);
  CHECK(visited == 0);
  CHECK(changed_by(8) == keys.size());
  CHECK(*roster[0] == 499);

  disk.erase("7");
  numbers.find("7")->invalidate("7");
  GraphNode::settle(part);
  CHECK_THROWS(roster.update());
  CHECK(changed_by(7) == keys.size());
  CHECK(*roster[0] == 500);
}
