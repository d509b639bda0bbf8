#include "graph.h"

#include <atomic>
#include <chrono>
#include <map>
#include <stdexcept>
#include <thread>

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

TEST_CASE_METHOD(Fixture, "a failure stands until a change or a retry", "[graph]") {
  count.get();
  set("7", 8);
  disk.erase("7");
  CHECK_THROWS(count.get());
  disk["7"] = 8;
  runs = 0;
  CHECK_THROWS_AS(count.get(), std::out_of_range);
  CHECK(runs == 0);
  CHECK(graph.retry());
  CHECK(*count.get() == 499);
  CHECK(runs == 3);
  CHECK_FALSE(graph.retry());
}

TEST_CASE_METHOD(Fixture, "a reader catches a failure that comes after its first run", "[graph]") {
  const Single<int> careful(graph, [this] {
    try {
      return count.get();
    } catch (const std::out_of_range&) {
      return hashed(-2);
    }
  });
  CHECK(*careful.get() == 500);
  set("0", 0);
  disk.erase("0");
  CHECK(*careful.get() == -2);
  set("0", 2);
  CHECK(*careful.get() == 500);
  CHECK(runs == 3);  // what the failure kept it from reading is still there
}

TEST_CASE_METHOD(Fixture, "a roster throws while a node fails, and loses no change", "[graph]") {
  Roster<bool> roster(graph, odd);
  roster.follow(keys);
  roster.update();
  set("8", 1);
  set("5", 5);
  disk.erase("5");
  CHECK_THROWS(roster.update());
  CHECK_THROWS(roster.update());
  set("5", 5);
  CHECK(roster.update() == std::vector<size_t>{5, 8});
}

TEST_CASE_METHOD(Fixture, "a breach of the graph's rules is an internal error", "[graph]") {
  Gates early(graph);
  Gates late(graph, &early);
  const Single<int> gate(early, [&] { return count.get(); });
  const Single<int> later(late, [&] { return gate.get(); });
  const Single<int> top(graph, [&] { return later.get(); });
  top.get();
  set("7", 8);
  CHECK_THROWS_AS(top.get(), std::logic_error);
  early.settle();
  CHECK_THROWS_AS(top.get(), std::logic_error);
  late.settle();
  CHECK(*top.get() == 499);

  const Single<int> meddler(graph, [&] {
    numbers.find("7")->invalidate("7");
    return hashed(0);
  });
  CHECK_THROWS_AS(meddler.get(), std::logic_error);
  Table<int> loop(graph, "", [&](const std::string& key) { return loop.get(key); });
  CHECK_THROWS_AS(loop.get("a"), std::logic_error);
  CHECK_THROWS_AS(GraphNode::doubt(), std::logic_error);
}

TEST_CASE_METHOD(Fixture, "a thread that waits for a node helps with its reads", "[graph]") {
  // The first part cannot end until another thread has done the last.
  std::atomic<bool> started = false;
  std::atomic<bool> helped = false;
  Table<bool> parts(graph, "", [&](const std::string& key) {
    if (key == keys.back()) helped = true;
    if (key != keys.front()) return hashed(true);
    started = true;
    started.notify_one();
    for (int i = 0; i < 20000 && !helped; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return hashed(helped.load());
  });
  const Single<bool> sum(graph, [&] { return parts.get(keys).front(); });
  const std::jthread other([&] {
    started.wait(false);
    sum.get();
  });
  CHECK(*sum.get());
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
  Gates part(graph);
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
    part.settle();
    return roster.update().size();
  };
  CHECK(changed_by(9) == 0);
  CHECK(visited == 0);
  CHECK(changed_by(8) == keys.size());
  CHECK(*roster[0] == 499);

  disk.erase("7");
  numbers.find("7")->invalidate("7");
  part.settle();
  CHECK_THROWS(roster.update());
  CHECK(changed_by(7) == keys.size());
  CHECK(*roster[0] == 500);
}
