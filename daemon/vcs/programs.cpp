#include "vcs/programs.h"

#include <algorithm>
#include <format>

#include "flavors.h"
#include "support/diagnostic.h"
#include "support/text.h"

namespace wowlua::vcs {
namespace {

// A git hook that runs wowlua hands down the first ones, which would lead git to its repository.
constexpr WordList kDropped = {"GIT_DIR",
                               "GIT_WORK_TREE",
                               "GIT_INDEX_FILE",
                               "GIT_COMMON_DIR",
                               "GIT_OBJECT_DIRECTORY",
                               "GIT_PREFIX",
                               "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                               "GIT_NAMESPACE",
                               "GIT_TERMINAL_PROMPT",
                               "GIT_OPTIONAL_LOCKS",
                               "SSH_ASKPASS_REQUIRE"};

// On Windows a child has a hidden console, where ssh would ask for a passphrase and wait for ever.
// With this, it asks through the user's askpass program, or fails if there is none.
constexpr const char* kNoConsolePrompt = "SSH_ASKPASS_REQUIRE=force";

using ChildClock = std::chrono::steady_clock;
constexpr auto kGrace = std::chrono::milliseconds(500);
constexpr ChildClock::time_point kNoDeadline = ChildClock::time_point::max();
std::atomic<ChildClock::time_point> deadline_of_all = kNoDeadline;

void add_setting(CommandLine& arguments, std::string setting) {
  arguments.emplace_back("-c");
  arguments.push_back(std::move(setting));
}

}  // namespace

VcsPrograms::VcsPrograms(const std::vector<std::string>& environment,
                         std::function<bool()> is_wanted)
    : environment_{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0",
                   "WOWLUA_NOTHING=", kNoConsolePrompt},
      is_wanted_(std::move(is_wanted)),
      deadline_(std::make_shared<Deadline>(kNoDeadline)) {
  for (const std::string& variable : environment) {
    if (!is_one_of(variable.substr(0, variable.find('=')), kDropped))
      environment_.push_back(variable);
  }
}

void VcsPrograms::stop_all() { deadline_of_all = ChildClock::now() + kGrace; }

system::ChildResult VcsPrograms::run(system::ChildCommand command) const {
  command.is_wanted = [this] {
    const ChildClock::time_point now = ChildClock::now();
    if (deadline_->load() == kNoDeadline && is_wanted_ && !is_wanted_()) *deadline_ = now + kGrace;
    return now < std::min(deadline_->load(), deadline_of_all.load());
  };
  system::ChildResult result =
      command.is_wanted() ? system::run_child(command) : system::ChildResult{.cancelled = true};
  if (result.cancelled) {
    throw Failure{
        diagnose(E4361, std::format("{} was interrupted, as the command or the daemon was stopped",
                                    command.arguments[0]))};
  }
  // That there is no askpass program would hide the line that says what failed.
  while (result.err.starts_with("ssh_askpass: ") && result.err.contains('\n')) {
    result.err.erase(0, result.err.find('\n') + 1);
  }
  return result;
}

system::ChildResult VcsPrograms::git(const std::string& directory, const CommandLine& arguments,
                                     Reach reach) const {
  system::ChildCommand command{{"git"}, directory, environment_};
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=", "log.showSignature=false", "gc.auto=0",
        "maintenance.auto=false", "protocol.ext.allow=never"}) {
    add_setting(command.arguments, setting);
  }
  if (reach == Reach::NetworkAndDisk) add_setting(command.arguments, "protocol.file.allow=always");
  if (reach == Reach::Nothing) {
    std::erase_if(command.environment,
                  [](const auto& each) { return each.starts_with("GIT_ALLOW_PROTOCOL="); });
    command.environment.emplace_back("GIT_ALLOW_PROTOCOL=none");
  }
  command.arguments.append_range(arguments);
  return run(std::move(command));
}

system::ChildResult VcsPrograms::svn(const std::string& directory,
                                     const CommandLine& arguments) const {
  system::ChildCommand command{{"svn", "--non-interactive"}, directory, environment_};
  command.arguments.append_range(arguments);
  return run(std::move(command));
}

// To compare a file, git puts it through its filter. Those that the checkout defines are emptied.
system::ChildResult VcsPrograms::changes(const std::string& work_tree) const {
  const std::string listed =
      git(work_tree, {"config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."})
          .out;
  const std::vector<std::string_view> fields = split(listed, std::string_view("\0", 1));
  CommandLine arguments;
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (!is_one_of(fields[i], {"local", "worktree"})) continue;
    const std::string filter(fields[i + 1].substr(0, fields[i + 1].rfind('.')));
    // Unlike `-c`, this takes a name with `=` in it.
    for (const char* key : {".clean", ".process", ".required"}) {
      arguments.push_back("--config-env=" + filter + key + "=WOWLUA_NOTHING");
    }
  }
  arguments.insert(arguments.end(), {"-c", "core.fileMode=false", "status", "--porcelain",
                                     "--untracked-files=no", "--ignore-submodules=dirty"});
  return git(work_tree, arguments);
}

}  // namespace wowlua::vcs
