#include "tests/faults/faults.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "project/project.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

std::string about(int process, const std::string& what) {
  return "/proc/" + std::to_string(process) + "/" + what;
}

// A signal reaches a process one thread at a time.
void wait_for_threads(int process, std::string_view states) {
  for (bool reached = false; !reached; std::this_thread::yield()) {
    reached = true;
    std::error_code gone;
    for (fs::directory_iterator each(about(process, "task"), gone);
         each != fs::directory_iterator(); each.increment(gone)) {
      const std::string status = get_file(each->path() / "stat");
      reached =
          reached && (status.empty() || contains(states, status.substr(status.rfind(')') + 2, 1)));
    }
  }
}

}  // namespace

// A filter binds one thread and what it starts, and needs no privilege.
int start_without_watches(const Sandbox& box) {
  std::thread([&] {
    std::array<sock_filter, 4> steps = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_inotify_add_watch, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSPC),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog filter{steps.size(), steps.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) box.wowlua("daemon start");
  }).join();
  const int daemon = box.daemon_id();
  REQUIRE(daemon != 0);
  return daemon;
}

void kill_daemon(int daemon, int signal) {
  REQUIRE(daemon > 0);
  if (signal == SIGKILL) ++daemon_deaths.intended;
  kill(daemon, signal);
  wait_for_threads(daemon, "ZX");
}

Overflow::Overflow(int daemon, const std::string& folder) : daemon_(daemon) {
  REQUIRE(daemon > 0);
  kill(daemon, SIGSTOP);
  wait_for_threads(daemon, "T");
  // Two files in turn, as the kernel merges an event with a like one before it.
  const std::array<std::string, 2> files = {folder + "/.flood1", folder + "/.flood2"};
  for (const std::string& file : files) put_file(file, "");
  const size_t limit = std::stoul(get_file("/proc/sys/fs/inotify/max_queued_events"));
  for (size_t i = 0; i < limit; ++i) chmod(files[i % 2].c_str(), 0600);
  for (const std::string& file : files) fs::remove(file);
}

Overflow::~Overflow() { kill(daemon_, SIGCONT); }

size_t open_descriptors(int process) {
  return static_cast<size_t>(std::distance(fs::directory_iterator(about(process, "fd")), {}));
}

size_t resident_bytes(int process) {
  const std::string status = get_file(about(process, "status"));
  return std::stoul(status.substr(status.find("RssAnon:") + 8)) << 10;
}

Launch after_shell(const std::string& words, Launch launch) {
  launch.arguments.insert(launch.arguments.begin(), {"sh", "-c", words + R"(; exec "$@")", "sh"});
  return launch;
}

CleanBuild build_clean(const Sandbox& box, const std::string& profile) {
  const std::string copy = "../clean/checkout";
  fs::remove_all(box.at(copy));
  fs::create_directories(box.at(copy));
  for (const fs::path& entry : fs::directory_iterator(box.at())) {
    if (entry.filename() == "dist") continue;
    fs::copy(entry, box.at(copy) / entry.filename(),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  CleanBuild clean{box.json("build --no-daemon --no-cache --profile " + profile, copy)};
  if (clean.built.ok) clean.output = box.tree(copy + "/dist/" + profile);
  return clean;
}

Tree installed(const Sandbox& box, const std::string& folder) {
  Tree files = box.tree(folder);
  files.erase(std::string(project::kInstallLedger));
  return files;
}

}  // namespace wowlua::test
