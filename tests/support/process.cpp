#include "tests/support/process.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "utf8_path.h"

namespace wowlua::test {

namespace fs = std::filesystem;

const std::string& wowlua_program() {
  static const std::string path = system::program_beside("wowlua");
  return path;
}

Process::Process(Launch launch) {
  for (const std::string name : {"PATH", "SystemRoot", "ASAN_OPTIONS", "TSAN_OPTIONS",
                                 "UBSAN_OPTIONS", "WOWLUA_TEST_EVENTS"}) {
    if (const char* value = std::getenv(name.c_str()))
      launch.environment.push_back(name + '=' + value);
  }
  start(launch);
}

std::optional<std::string> Process::read_line(int timeout_ms) {
  while (!result_.out.contains('\n')) {
    if (!pump(timeout_ms)) return std::nullopt;
  }
  std::string line = result_.out.substr(0, result_.out.find('\n'));
  result_.out.erase(0, line.size() + 1);
  return line;
}

void Process::count_lost_daemon() const {
  if (result_.err.contains("W4360")) ++daemon_deaths.reported;
}

std::string make_temporary_folder() {
  for (std::random_device random;;) {
    const fs::path path = fs::temp_directory_path() / ("wowlua-test-" + std::to_string(random()));
    if (!fs::create_directory(path)) continue;
    fs::permissions(path, fs::perms::owner_all);
    return fs::canonical(path).generic_string();
  }
}

void put_file(const std::string& path, std::string_view bytes) {
  fs::create_directories(system::utf8_path(path).parent_path());
  std::ofstream(system::utf8_path(path), std::ios::binary) << bytes;
}

std::string get_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(system::utf8_path(path), std::ios::binary).rdbuf();
  return bytes.str();
}

Tree get_tree(const std::string& folder) {
  Tree tree;
  if (!fs::exists(folder)) return tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    tree[entry.path().lexically_relative(folder).generic_string()] =
        get_file(entry.path().string());
  }
  return tree;
}

}  // namespace wowlua::test
