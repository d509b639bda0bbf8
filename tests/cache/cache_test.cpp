#include "cache.h"

#include <filesystem>
#include <map>
#include <random>

#include "cache_tables.h"
#include "store.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

using namespace wowlua;
using namespace wowlua::test;

namespace {

struct Sample {
  std::string name;
  std::optional<int> number;
  std::map<std::string, std::vector<bool>> table;
  Blob text;
};

struct Folder {
  std::string path = make_temporary_folder();
  ~Folder() { std::filesystem::remove_all(path); }
  Store::Options options() const {
    return {path + "/cache.db", std::string(kCacheTables), kCacheVersion};
  }
};

std::string noise(unsigned seed, size_t size) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

void put(Store& store, unsigned number, size_t size) {
  store.put(digest(number), [=] { return noise(number, size); });
}

}  // namespace

TEST_CASE("every member is in the digest, and survives the store", "[cache]") {
  const Sample sample{"a", 1, {{"k", {true, false}}}, hashed(std::string("text"))};
  const auto restored = decode<Sample>(encode(sample));
  CHECK((restored.table == sample.table && *restored.text == "text"));
  CHECK(digest(restored) == digest(sample));
  for (const Sample& other :
       {Sample{"b", 1, sample.table, sample.text}, Sample{"a", {}, sample.table, sample.text},
        Sample{"a", 1, {}, sample.text}, Sample{"a", 1, sample.table, {}}}) {
    CHECK(digest(other) != digest(sample));
  }
  CHECK(digest(std::string("ab"), std::string("c")) != digest(std::string("a"), std::string("bc")));
  CHECK(from_hex(to_hex(digest(sample))) == digest(sample));
}

TEST_CASE("a result is made once, and a failure is not remembered", "[cache]") {
  const Folder folder;
  int runs = 0;
  const auto work = [&] { return Sample{"made", ++runs}; };
  {
    Store store(folder.options());
    Cache cache(&store);
    CHECK_THROWS(cache.get(digest(1), []() -> Sample { throw std::runtime_error("disk"); }));
    CHECK(cache.get(digest(1), work)->number == 1);
    CHECK(cache.get(digest(1), work)->number == 1);
  }
  Store store(folder.options());
  CHECK(Cache(&store).get(digest(1), work)->name == "made");
  CHECK(runs == 1);

  Cache memory(nullptr);
  const Hashed<Sample> held = memory.get(digest(2), work);
  memory.get(digest(3), work);
  memory.trim(0);
  CHECK(memory.get(digest(2), work)->number == 2);
  CHECK(memory.get(digest(3), work)->number == 4);
}

TEST_CASE("the least recently used entries go first", "[cache]") {
  const Folder folder;
  Store::Options options = folder.options();
  options.limit_bytes = 500'000;
  Store store(options);
  for (unsigned number = 0; number < 60; ++number) {
    put(store, number, 20'000);
    store.get(digest(0U));
    store.flush();
  }
  CHECK(store.stats().bytes <= options.limit_bytes);
  CHECK(store.get(digest(0U)) == noise(0, 20'000));
  CHECK(store.get(digest(59U)) == noise(59, 20'000));
  CHECK_FALSE(store.get(digest(1U)));
}

TEST_CASE("no flipped byte or cut gives a wrong entry", "[cache]") {
  const Folder folder;
  {
    Store store(folder.options());
    for (unsigned number = 0; number < 40; ++number) put(store, number, 300);
  }
  const std::string whole = get_file(folder.options().path);
  std::mt19937 random(3);
  int noticed = 0;
  for (int round = 0; round < 300; ++round) {
    std::string damaged = whole;
    char& byte = damaged[random() % whole.size()];
    byte = static_cast<char>(byte ^ 1 << random() % 8);
    if (round % 10 == 0) damaged.resize(random() % whole.size());
    put_file(folder.options().path, damaged);
    Store store(folder.options());
    int wrong = 0;
    for (unsigned number = 0; number < 40; ++number) {
      wrong += store.get(digest(number)).value_or(noise(number, 300)) == noise(number, 300) ? 0 : 1;
    }
    REQUIRE(wrong == 0);
    noticed += store.take_trouble() ? 1 : 0;
  }
  CHECK(noticed > 50);
}

TEST_CASE("a newer version's cache is left alone", "[cache]") {
  const Folder folder;
  Store::Options newer = folder.options();
  ++newer.version;
  {
    Store store(newer);
    put(store, 1, 10);
  }
  {
    Store store(folder.options());
    CHECK_FALSE(store.get(digest(1U)));
    CHECK(contains(store.take_trouble().value_or(""), "newer"));
    put(store, 2, 10);
  }
  CHECK(Store(newer).stats().entries == 1);
}

TEST_CASE("a result that cannot be packed is left out, with a word", "[cache]") {
  const Folder folder;
  Store::Options options = folder.options();
  options.limit_bytes = 500'000;
  Store store(options);
  put(store, 1, 600'000);
  put(store, 2, 10);
  store.flush();
  CHECK(contains(store.take_trouble().value_or(""), "zstd failed"));
  CHECK_FALSE(store.get(digest(1U)));
  CHECK(store.get(digest(2U)) == noise(2, 10));

  store.put(digest(3U), []() -> std::string { throw std::bad_alloc(); });
  store.flush();
  CHECK(contains(store.take_trouble().value_or(""), "not enough memory"));
  put(store, 4, 10);
  CHECK(store.stats().entries == 2);
}
