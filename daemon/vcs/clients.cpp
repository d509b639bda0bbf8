#include "vcs/clients.h"

#include "flavors.h"
#include "support/text.h"

namespace wowlua {
namespace {

// A git hook that runs wowlua hands down the first ones, which would lead git to its repository.
constexpr std::string_view kDropped =
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS";

void add_setting(CommandLine& arguments, std::string setting) {
  arguments.emplace_back("-c");
  arguments.push_back(std::move(setting));
}

}  // namespace

Clients::Clients(const std::vector<std::string>& environment, std::function<bool()> is_wanted)
    : environment_{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "WOWLUA_NOTHING="},
      is_wanted_(std::move(is_wanted)) {
  for (const std::string& variable : environment) {
    if (!has_word(kDropped, variable.substr(0, variable.find('='))))
      environment_.push_back(variable);
  }
}

ChildResult Clients::git(const std::string& directory, const CommandLine& arguments,
                         Reach reach) const {
  ChildCommand command{{"git"}, directory, environment_, is_wanted_};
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
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return run_child(command);
}

ChildResult Clients::svn(const std::string& directory, const CommandLine& arguments) const {
  ChildCommand command{{"svn", "--non-interactive"}, directory, environment_, is_wanted_};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return run_child(command);
}

// To compare a file, git puts it through its filter. Those that the checkout defines are emptied.
ChildResult Clients::changes(const std::string& work_tree) const {
  const std::string listed =
      git(work_tree, {"config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."})
          .out;
  const std::vector<std::string_view> fields = split(listed, std::string_view("\0", 1));
  CommandLine arguments;
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (!has_word("local worktree", fields[i])) continue;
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

}  // namespace wowlua
