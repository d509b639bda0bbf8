#include "arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

#include "version.h"

namespace wowlua {
namespace {

constexpr const char* kFooter = R"(Run it in an addon's folder. An existing addon needs no set-up:

  wowlua dev               keep the game's AddOns folder up to date as you save
  wowlua build --release   bundle and minify into dist/release

`wowlua <command> --help` describes a command. The options above work with all of them.
Exit status: 0 success, 1 an error in the addon, 2 a bad command line, 101 a fault in wowlua.)";

constexpr std::array<const char*, 4> kFormats = {"human", "short", "json", "github"};

void add_list(CLI::App& app, const char* name, std::vector<std::string>& list, const char* help) {
  app.add_option(name, list, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

void add_text(CLI::App& app, const char* name, std::string& text, const char* type,
              const char* help) {
  app.add_option(name, text, help)->type_name(type);
}

CLI::Option* add_choice(CLI::App& app, const char* name, std::string& text,
                        const std::vector<std::string>& choices, const char* help) {
  return app.add_option(name, text, help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(CLI::detail::join(choices, "|"));
}

void add_common(CLI::App& app, Arguments& arguments, std::string& format) {
  protocol::Request& request = arguments.request;
  add_text(app, "--manifest", request.manifest, "FILE", "Use this wowlua.json");
  add_text(app, "-p,--package", request.package, "NAME", "Only this addon of the repository");
  add_list(app, "--features", request.features, "Turn on features of the manifest");
  app.add_flag_callback(
      "--no-default-features", [&] { request.default_features = false; },
      "Turn off the default ones");
  app.add_flag("--locked", request.locked, "Fail if wowlua.lock would change");
  app.add_flag("--offline", request.offline, "Fail if a library would have to be fetched");
  app.add_flag_callback(
      "--frozen", [&] { request.locked = request.offline = true; }, "Both --locked and --offline");
  app.add_flag("--deny-warnings", request.deny_warnings, "On a warning, fail and write nothing");
  add_choice(app, "--message-format", format, {kFormats.begin(), kFormats.end()},
             "How to print diagnostics");
  add_choice(app, "--color", arguments.color, {"auto", "always", "never"}, "When to use colors");
  app.add_flag("-q,--quiet", arguments.quiet, "Print only errors and warnings");
  app.add_flag("-v,--verbose", arguments.verbose, "Also print the work of each pass");
  app.add_option("-j,--jobs", request.jobs, "Threads to use (default: the cores, at most 8)")
      ->check(CLI::Range(1U, 1024U).description(""))
      ->type_name("N");
  app.add_flag("--no-daemon", arguments.no_daemon,
               "Leave no process running (default if CI is set)");
  app.add_flag("--no-cache", arguments.no_cache, "Reuse and store nothing; implies --no-daemon");
}

void add_flavors(CLI::App& command, protocol::Request& request) {
  add_list(command, "--flavor", request.flavors, "Only these flavors: retail, mists, vanilla, ...");
}

// Only `build` takes several.
void add_profile(CLI::App& command, protocol::Request& request) {
  if (command.get_name() == "build") {
    add_list(command, "--profile", request.profiles, "The profiles (default: dev)");
  } else {
    command.add_option("--profile", request.profiles, "The profile (default: dev)")
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("NAME");
  }
  command
      .add_flag_callback(
          "--release", [&] { request.profiles = {"release"}; }, "--profile release")
      ->excludes("--profile");
  add_flavors(command, request);
}

void add_wow(CLI::App& command, protocol::Request& request) {
  add_text(command, "--wow", request.wow, "DIR",
           "The game's folder (default: WOWLUA_WOW_PATH, or the usual places)");
}

void add_game(CLI::App& command, protocol::Request& request) {
  add_wow(command, request);
  add_list(command, "--client", request.clients, "Only these clients: retail, classic_era, ...");
}

void add_force(CLI::App& command, protocol::Request& request) {
  command.add_flag("--force", request.force,
                   "Move a folder that wowlua did not write to the backups");
}

// With `only`, just the command of that name, if there is one.
void add_commands(CLI::App& app, Arguments& arguments, std::string_view only) {
  protocol::Request& request = arguments.request;
  const auto add = [&](const char* name, const char* help, const auto& add_options) {
    if (!only.empty() && only != name) return;
    add_options(*app.add_subcommand(name, help)->footer("See `wowlua --help` for common options."));
  };
  add("build", "Build the addon into dist/<profile>/<Name>", [&](CLI::App& command) {
    add_profile(command, request);
    command
        .add_flag("--matrix", request.matrix,
                  "dev, release, and every other profile and publish target")
        ->excludes("--profile", "--release");
    command.add_flag("--watch", request.watch, "Build again on every change");
    add_text(command, "--out", request.out, "DIR", "Make DIR the AddOn folder");
    add_force(command, request);
    command.add_flag("--stats", request.stats, "Print the output's size and Lua's time to load it");
    command.add_flag("--why", request.why, "Name each pass that ran, and the input that changed");
    add_text(command, "--report", request.report, "FILE",
             "Write an HTML treemap of bytes per file");
    command.add_flag("--reproducible", request.reproducible, "Let nothing depend on the clock");
  });
  add("dev", "Install into the game, and again on every save", [&](CLI::App& command) {
    command.callback([&] { request.watch = true; });
    add_flavors(command, request);
    add_game(command, request);
    add_force(command, request);
    command.add_flag("--link", request.link, "Link to dist instead of copying");
  });
  add("install", "Build once and copy into the game", [&](CLI::App& command) {
    add_profile(command, request);
    add_game(command, request);
    add_force(command, request);
  });
  add("package", "Make the release zips in dist/packages", [&](CLI::App& command) {
    add_list(command, "--target", request.targets, "Only these publish targets");
    add_flavors(command, request);
    add_force(command, request);
  });
  add("update", "Move the pins of git and svn libraries to their newest", [&](CLI::App& command) {
    command.add_option("library", request.libraries, "Only these (default: all)");
  });
  add("uninstall", "Take what was installed out of the game",
      [&](CLI::App& command) { add_game(command, request); });
  add("clean", "Delete what was built into dist", [](CLI::App&) {});
  add("toc", "Print the TOC files that a build would write",
      [&](CLI::App& command) { add_profile(command, request); });
  add("new", "Start a new addon or library", [&](CLI::App& command) {
    NewPackage& package = arguments.package;
    command.add_option("path", package.path, "A folder that is absent or empty")->required();
    add_choice(command, "--kind", package.kind, {"addon", "library", "lua-library", "types"},
               "Default: addon");
    add_text(command, "--name", package.name, "NAME", "The package's name (default: the folder's)");
    add_list(command, "--flavors", package.flavors, "The flavors to target (default: retail)");
    add_choice(command, "--ci", package.ci, {"github"}, "Add a workflow that builds it");
    command.add_flag("--no-git", package.no_git, "Do not run git init");
  });
  add("init", "Write down what the TOC files say as wowlua.json", [&](CLI::App& command) {
    command.add_flag("--dry-run", request.dry_run, "Show what was inferred, and write nothing");
  });
  add("trace", "Lead an error from the game back to its source line", [&](CLI::App& command) {
    CLI::Option* file =
        command.add_option("file", arguments.trace_file, "The error (default: standard input)");
    command.add_flag("--clipboard", arguments.clipboard, "Read it from the clipboard")
        ->excludes(file);
    add_text(command, "--build", request.build, "ID", "The build's id, or the start of it");
    add_text(command, "--maps", request.maps, "ZIP", "Read the maps from this zip");
  });
  add("explain", "Describe a diagnostic code", [&](CLI::App& command) {
    command.add_option("code", arguments.code, "Such as E5002 (default: list them all)");
  });
  add("daemon", "Start, stop or look at the background process", [](CLI::App& command) {
    command.require_subcommand(1);
    command.add_subcommand("start", "Start it now; any command does when it needs it");
    command.add_subcommand("stop", "Have it write out its cache and exit");
    command.add_subcommand("status", "Show it; the exit status is 1 if none is running");
  });
  add("cache", "Look at or empty the cache", [](CLI::App& command) {
    command.require_subcommand(1);
    command.add_subcommand("stats", "Show its place and size");
    command.add_subcommand("clear", "Empty it");
  });
  add("doctor", "Show the daemon, the cache, the watcher and the game's clients",
      [&](CLI::App& command) { add_wow(command, request); });
  add("completions", "Print a shell's completion script", [&](CLI::App& command) {
    add_choice(command, "shell", arguments.shell, {"bash", "zsh", "fish", "powershell"},
               "The shell")
        ->required();
  });
}

// Shows only an option's value, and none of the rules that a mistake brings up anyway.
class PlainFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_name();
    return option->get_items_expected_max() == 0 || value == "TEXT" ? "" : " " + value;
  }
};

void define(CLI::App& app, Arguments& arguments, std::string& format, std::string_view first_word) {
  app.name("wowlua")->description("wowlua builds World of Warcraft addons.");
  app.fallthrough()->require_subcommand(0, 1)->footer(kFooter);
  app.formatter(std::make_shared<PlainFormatter>())->get_formatter()->column_width(28);
  app.set_version_flag("-V,--version", "wowlua " + std::string(tool_version()),
                       "Print the version");
  add_common(app, arguments, format);
  // Setting them all up would be a fifth of a build with nothing to do.
  add_commands(app, arguments, first_word);
  if (app.get_subcommands({}).empty()) add_commands(app, arguments, "");
}

CommandOutline outline(const CLI::App& app) {
  CommandOutline command{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    CommandOutline::Option& entry = command.options.emplace_back();
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    entry.help = option->get_description();
    if (option->get_items_expected_max() > 0) entry.value = option->get_type_name();
  }
  for (const CLI::App* below : app.get_subcommands({})) command.commands.push_back(outline(*below));
  return command;
}

}  // namespace

CommandOutline outline_program() {
  CLI::App app;
  Arguments unused;
  std::string format;
  define(app, unused, format, "");
  return outline(app);
}

std::optional<int> parse_arguments(int count, char** values, Arguments& arguments) {
  CLI::App app;
  std::string format = kFormats[0];
  define(app, arguments, format, count > 1 ? values[1] : "");
  try {
    app.parse(count, values);
  } catch (const CLI::ParseError& answer) {
    if (app.exit(answer) != 0) return protocol::kUsageError;
    if (std::cout.flush()) return protocol::kSuccess;
    std::cerr << "error: cannot write to standard output\n";
    return protocol::kUserError;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return protocol::kUsageError;
  }
  const CLI::App* command = app.get_subcommands()[0];
  arguments.request.command = command->get_name();
  for (const CLI::App* action : command->get_subcommands()) {
    arguments.request.command += "/" + action->get_name();
  }
  arguments.format = static_cast<MessageFormat>(
      std::find(kFormats.begin(), kFormats.end(), format) - kFormats.begin());
  return std::nullopt;
}

}  // namespace wowlua
