#include "surroundings.h"

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "system.h"
#include "utf8_path.h"

namespace wowlua::client {
namespace {

std::string read_all(FILE* file, const std::string& name) {
  std::string text;
  for (int c = 0; (c = std::fgetc(file)) != EOF;) {
    text += static_cast<char>(c);
    if (text.size() > protocol::kLargestMessage)
      throw std::runtime_error(name + " is over the limit of 16 MiB");
  }
  if (std::ferror(file) != 0) throw std::runtime_error("cannot read " + name);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw std::runtime_error(name + " is UTF-16; save it as UTF-8");
  }
  return text;
}

std::optional<std::string> read_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  return file ? std::optional(read_all(file.get(), path)) : std::nullopt;
}

protocol::Config read_config(const std::string& path) {
  const std::optional<std::string> text = read_file(path);
  try {
    return text ? protocol::decode_config(*text) : protocol::Config{};
  } catch (const std::runtime_error& failure) {
    throw std::runtime_error(path + ": " + failure.what());
  }
}

std::string read_input(const Arguments::Input& input) {
  if (input.clipboard) return read_clipboard();
  if (input.file.empty() || input.file == "-") return read_all(stdin, "the input");
  if (auto text = read_file(input.file)) return std::move(*text);
  throw std::runtime_error("cannot read " + input.file);
}

std::string find_home(const protocol::Request& request) {
  const std::string set = environment("WOWLUA_HOME");
  if (set.empty() && request.user_home.empty()) throw std::runtime_error("set WOWLUA_HOME or HOME");
  const std::filesystem::path home =
      system::utf8_path(set.empty() ? request.user_home + "/.wowlua" : set);
  // One spelling for each folder, as it is part of the daemon's address.
  return system::whole_path(system::utf8_path(request.directory), home);
}

}  // namespace

std::string add_surroundings(Arguments& arguments) {
  protocol::Request& request = arguments.request;
  request.directory = system::whole_path(std::filesystem::current_path());
  request.user_home = user_home();
  request.environment = whole_environment();
  request.umask = current_umask();
  std::string home = find_home(request);

  const protocol::Config config = read_config(home + "/config.json");
  if (request.game.wow.empty()) request.game.wow = environment("WOWLUA_WOW_PATH");
  if (request.game.wow.empty()) request.game.wow = config.wow_path;
  const std::string jobs = environment("WOWLUA_JOBS");
  if (request.jobs == 0) std::from_chars(jobs.data(), jobs.data() + jobs.size(), request.jobs);
  if (request.jobs == 0) request.jobs = config.jobs;
  const std::string time = environment("SOURCE_DATE_EPOCH");
  std::from_chars(time.data(), time.data() + time.size(), request.compiling.time);
  // The setting is for a watch. What is installed once must not change with later builds.
  if (config.link && request.watch) request.writing.link = true;

  // A daemon's memory is a cache too.
  arguments.no_daemon = arguments.no_daemon || arguments.no_cache || !environment("CI").empty();
  if (arguments.input.is_wanted) request.tracing.text = read_input(arguments.input);
  return home;
}

}  // namespace wowlua::client
