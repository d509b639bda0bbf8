#include "tests/bench/subject.h"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <thread>

#include "support/path.h"
#include "support/text.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

constexpr size_t kEditedSize = 20'000;
constexpr size_t kMostArguments = 1000;

// The text between `before` and the next `end`.
std::string after(const std::string& text, const std::string& before, char end) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(end, start) - start);
}

Launch with_words(Launch launch, const std::string& arguments) {
  for (const std::string_view word : split(arguments, " ")) launch.arguments.emplace_back(word);
  return launch;
}

}  // namespace

Finished must(const Launch& launch) {
  Finished finished = run(launch);
  if (finished.exit == 0) return finished;
  throw std::runtime_error(join(launch.arguments, " ").substr(0, 200) + ":\n" + finished.err);
}

void rest(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

Subject::Subject(const std::string& name, const std::function<void(const std::string&)>& make)
    : folder_(root_ + "/sources/" + name), plain_(root_ + "/plain") {
  fs::create_directories(parent_path(folder_));
  make(folder_);
  fs::remove_all(folder_ + "/dist");
  fs::remove_all(folder_ + "/.git");
  fs::copy(folder_, plain_, fs::copy_options::recursive);
  write_ninja_graph();
  gather_lua();
  find_client();
}

Subject::~Subject() {
  close(arrivals_);
  run(launch("daemon stop"));
  fs::remove_all(root_);
}

Launch Subject::launch(const std::string& arguments) const {
  return with_words({{wowlua_program()},
                     folder_,
                     {"WOWLUA_HOME=" + root_ + "/home", "WOWLUA_WOW_PATH=" + root_ + "/game"}},
                    arguments);
}

void Subject::git(const std::string& arguments) const {
  must(with_words({{"git"}, folder_}, "-c user.name=A -c user.email=a@example.com " + arguments));
}

void Subject::write_ninja_graph() {
  std::string graph = "rule copy\n  command = cp $in $out\n";
  for (const auto& entry : fs::recursive_directory_iterator(plain_)) {
    if (!entry.is_regular_file()) continue;
    std::string path;
    for (const char c : relative_path(entry.path().string(), root_)) {
      path += c == ' ' || c == ':' || c == '$' ? std::string{'$', c} : std::string{c};
    }
    graph += std::format("build {0}: copy ../{0}\n", path);
    ++files_;
  }
  put_file(root_ + "/ninja/build.ninja", graph);
  ninja();
}

// A dev build ships just the Lua that the addon loads.
void Subject::gather_lua() {
  name_ = after(wowlua("build --no-cache --message-format json").out, R"("addon":")", '"');
  const auto distance = [](size_t size) {
    return std::max(size, kEditedSize) - std::min(size, kEditedSize);
  };
  const std::string output = folder_ + "/dist/dev/" + name_;
  for (const auto& [path, bytes] : get_tree(output)) {
    if (!has_extension(path, ".lua")) continue;
    lua_files_.push_back(root_ + "/lua/" + path);
    put_file(lua_files_.back(), without_bom(bytes));  // luac would stop at it
    lua_bytes_ += bytes.size();
    const std::string module = path.substr(0, path.size() - 3) + "wowlua";
    const std::string source = fs::exists(folder_ + "/" + module) ? module : path;
    if (starts_with_ignoring_case(path, "lib") || !fs::exists(folder_ + "/" + source)) continue;
    own_sources_.push_back(source);
    const std::string text = get_file(folder_ + "/" + source);
    if (!edited_.empty() && distance(text.size()) >= distance(original_.size())) continue;
    edited_ = source;
    shipped_as_ = path;
    original_ = without_bom(text);
  }
  if (edited_ == shipped_as_) return;
  plain_ = root_ + "/lowered";
  fs::copy(output, plain_, fs::copy_options::recursive);
}

void Subject::find_client() {
  for (const char* name :
       {"_retail_", "_classic_era_", "_classic_", "_anniversary_", "_forever_"}) {
    const std::string client = root_ + "/game/" + name;
    fs::create_directories(client);
    wowlua("install --no-cache");
    if (!fs::exists(client + "/Interface")) continue;
    shipped_as_ = std::format("{}/Interface/AddOns/{}/{}", client, name_, shipped_as_);
    return;
  }
}

void Subject::make_cold() const {
  make_warm();
  fs::remove_all(root_ + "/home");
}

void Subject::make_warm() const {
  wowlua("daemon stop");
  fs::remove_all(folder_ + "/dist");
  fs::remove_all(root_ + "/copy");
  // Or the disk's write-back of one measurement would fall on the next.
  must({{"sync", "--file-system", root_}});
}

void Subject::parse_and_copy() const {
  for (size_t first = 0; first < lua_files_.size(); first += kMostArguments) {
    Launch luac{{"luac5.1", "-p"}};
    for (size_t i = first; i < std::min(first + kMostArguments, lua_files_.size()); ++i) {
      luac.arguments.push_back(lua_files_[i]);
    }
    run(luac);
  }
  must({{"cp", "-r", plain_, root_ + "/copy"}});
}

void Subject::ninja() const { must({{"ninja"}, root_ + "/ninja"}); }

// In a function, as most edits are.
void Subject::edit() {
  const size_t start = edited_.ends_with(".wowlua") ? original_.size() : 0;
  put_file(folder_ + "/" + edited_,
           std::string(original_).insert(
               start, std::format(" function BENCH() return {} end ", ++edits_)));
}

void Subject::save() {
  if (arrivals_ < 0) arrivals_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  inotify_add_watch(arrivals_, std::string(parent_path(shipped_as_)).c_str(), IN_MOVED_TO);
  std::array<char, 65536> buffer;
  while (read(arrivals_, buffer.data(), buffer.size()) > 0) {
  }
  edit();
  for (pollfd wait{arrivals_, POLLIN}; poll(&wait, 1, 10'000) > 0;) {
    const auto size = static_cast<size_t>(read(arrivals_, buffer.data(), buffer.size()));
    if (std::string_view(buffer.data(), size).find(file_name(shipped_as_)) != std::string::npos &&
        get_file(shipped_as_).find(std::format("return {} end", edits_)) != std::string::npos) {
      return;
    }
  }
  throw std::runtime_error("a save did not arrive");
}

void Subject::put_under_git() const {
  put_file(folder_ + "/" + edited_, original_);
  for (const char* step : {"init --initial-branch=main", "add --all --force -- . :!dist",
                           "commit --message=main", "tag v0.1.0", "checkout -b other"}) {
    git(step);
  }
  for (size_t i = 0; i < own_sources_.size(); i += 10) {
    const std::string path = folder_ + "/" + own_sources_[i];
    const std::string text(without_bom(get_file(path)));
    put_file(path, path.ends_with(".wowlua") ? text + "\nOTHER = 1" : "OTHER = 1 " + text);
  }
  git("commit --all --message=other");
  git("checkout main");
}

double Subject::peak_bytes() const {
  const std::string id = after(wowlua("daemon status --message-format json").out, "\"pid\":", ',');
  return std::stod(after(get_file("/proc/" + id + "/status"), "VmHWM:", 'k')) * 1024;
}

std::string Subject::description() const {
  return std::format("{}: {} files; {} Lua files loaded, {:.2f} MB; edits go to {} ({} bytes)",
                     name_, files_, lua_files_.size(), static_cast<double>(lua_bytes_) / 1e6,
                     edited_, original_.size());
}

}  // namespace wowlua::test
