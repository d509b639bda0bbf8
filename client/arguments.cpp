#include "arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

#include "version.h"

namespace wowlua::client {
namespace {

constexpr const char* kFooter = R"(Run it in an addon's folder. An existing addon needs no set-up:

  wowlua dev               keep the game's AddOns folder up to date as you save
  wowlua build --release   bundle and minify into dist/release

`wowlua <command> --help` describes a command. The options above work with all of them.
Exit status: 0 success, 1 an error in the addon, 2 a bad command line, 101 a fault in wowlua.)";

constexpr std::array<const char*, 4> kFormats = {"human", "short", "json", "github"};

// Shows only an option's value, and none of the rules that a mistake brings up anyway.
class PlainFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_name();
    return option->get_items_expected_max() == 0 || value == "TEXT" ? "" : " " + value;
  }
};

// Teaches CLI11 the command line. The options of a row in command_table.h are statements in
// add_commands(), so they may use all that this class has.
class Grammar {
 public:
  // If `first_word` is a command, it is the only one that is added. Setting them all up would be a
  // fifth of a build with nothing to do.
  Grammar(CLI::App& program, Arguments& parsed, std::string_view first_word)
      : arguments(parsed), request(parsed.request), program_(program), current_(&program) {
    program.name("wowlua")->description("wowlua builds World of Warcraft addons.");
    program.fallthrough()->require_subcommand(0, 1)->footer(kFooter);
    program.formatter(std::make_shared<PlainFormatter>())->get_formatter()->column_width(28);
    program.set_version_flag("-V,--version", "wowlua " + std::string(tool_version()),
                             "Print the version");
    add_common_options();
    add_commands(first_word);
    if (current_ == &program) add_commands("");
  }

 private:
  void add_common_options() {
    text("--manifest", request.manifest, "FILE", "Use this wowlua.json");
    text("-p,--package", request.choice.package, "NAME", "Only this addon of the repository");
    list("--features", request.choice.features, "Turn on features of the manifest");
    program_.add_flag_callback(
        "--no-default-features", [&chosen = request.choice] { chosen.default_features = false; },
        "Turn off the default ones");
    protocol::Request::Fetching& fetching = request.fetching;
    flag("--locked", fetching.locked, "Fail if wowlua.lock would change");
    flag("--offline", fetching.offline, "Fail if a library would have to be fetched");
    program_.add_flag_callback(
        "--frozen", [&fetching] { fetching.locked = fetching.offline = true; },
        "Both --locked and --offline");
    flag("--deny-warnings", request.compiling.deny_warnings,
         "On a warning, fail and write nothing");
    choice("--message-format", arguments.format_name, {kFormats.begin(), kFormats.end()},
           "How to print diagnostics");
    choice("--color", arguments.color, {"auto", "always", "never"}, "When to use colors");
    flag("-q,--quiet", arguments.quiet, "Print only errors and warnings");
    flag("-v,--verbose", arguments.verbose, "Also print the work of each pass");
    program_
        .add_option("-j,--jobs", request.jobs, "Threads to use (default: the cores, at most 8)")
        ->check(CLI::Range(1U, 1024U).description(""))
        ->type_name("N");
    flag("--no-daemon", arguments.no_daemon, "Leave no process running (default if CI is set)");
    flag("--no-cache", arguments.no_cache, "Reuse and store nothing; implies --no-daemon");
  }

  void add_commands(std::string_view only) {
#define COMMAND(scope, function, name, traits, help, ...) \
  if (begin(name, help, only)) {                          \
    __VA_ARGS__                                           \
  }
#define COMMAND_GROUP(name, help) \
  if (begin(name, help, only)) current_->require_subcommand(1);
#include "command_table.h"
  }

  // Adds a command, which gets the options that follow. False if it is not wanted.
  bool begin(std::string_view name, const char* help, std::string_view only) {
    const std::string first(name.substr(0, name.find('/')));
    if (!only.empty() && only != first) return false;
    CLI::App* parent = first == name ? &program_ : program_.get_subcommand(first);
    current_ = parent->add_subcommand(std::string(name.substr(name.find('/') + 1)), help);
    current_->footer("See `wowlua --help` for common options.");
    return true;
  }

  // The kinds of option.

  CLI::Option* flag(const char* name, bool& value, const char* help) {
    return current_->add_flag(name, value, help);
  }
  template <class Value>
  CLI::Option* operand(const char* name, Value& value, const char* help) {
    return current_->add_option(name, value, help);
  }
  CLI::Option* text(const char* name, std::string& value, const std::string& type,
                    const char* help) {
    return operand(name, value, help)->type_name(type);
  }
  CLI::Option* list(const char* name, std::vector<std::string>& values, const char* help) {
    return operand(name, values, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
  }
  CLI::Option* choice(const char* name, std::string& value, const std::vector<std::string>& choices,
                      const char* help) {
    return text(name, value, CLI::detail::join(choices, "|"), help)
        ->check(CLI::IsMember(choices).description(""));
  }
  // Sets `value` whenever the command is typed. A command may have one of these.
  void always(bool& value) {
    current_->callback([&value] { value = true; });
  }

  // The options that several commands have.

  void flavors() {
    list("--flavor", request.choice.flavors, "Only these flavors: retail, mists, vanilla, ...");
  }
  void profile() {
    CLI::Option* one = operand("--profile", request.choice.profiles, "The profile (default: dev)");
    profile(one->expected(1)->allow_extra_args(false)->type_name("NAME"));
  }
  // Adds what goes with a `--profile`.
  void profile(CLI::Option* option) {
    const auto release = [&chosen = request.choice] { chosen.profiles = {"release"}; };
    current_->add_flag_callback("--release", release, "--profile release")->excludes(option);
    flavors();
  }
  void wow() {
    text("--wow", request.game.wow, "DIR",
         "The game's folder (default: WOWLUA_WOW_PATH, or the usual places)");
  }
  void game() {
    wow();
    list("--client", request.game.clients, "Only these clients: retail, classic_era, ...");
  }
  void force() {
    flag("--force", request.writing.force,
         "Move a folder that wowlua did not write to the backups");
  }

  Arguments& arguments;
  protocol::Request& request;
  CLI::App& program_;
  CLI::App* current_;  // what options are added to
};

}  // namespace

void define_all_commands(CLI::App& program, Arguments& arguments) {
  const Grammar grammar(program, arguments, "");
}

std::optional<int> parse_arguments(int count, char** values, Arguments& arguments) {
  CLI::App app;
  const Grammar grammar(app, arguments, count > 1 ? values[1] : "");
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
      std::find(kFormats.begin(), kFormats.end(), arguments.format_name) - kFormats.begin());
  return std::nullopt;
}

}  // namespace wowlua::client
