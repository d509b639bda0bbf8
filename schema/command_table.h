// Every command, in the order of the help. Nothing else in the programs knows a command by name.
//
// A row is SCOPE_COMMAND(function, name, traits, help, options). command.h explains the scopes and
// the traits. The function is declared from here, in client/handlers.h or
// daemon/commands/handlers.h. The options are statements of Grammar in client/arguments.cpp.
//
// The client must not link the daemon's functions, nor the daemon the parser, so this cannot be one
// array. Instead a reader defines a macro and includes this file: COMMAND to get all rows, each
// with its scope in front, or the macro of one scope to get only those. They are undefined at the
// end.
// clang-format off

#ifndef COMMAND
#define COMMAND(...)
#endif
#ifndef CLIENT_COMMAND
#define CLIENT_COMMAND(...) COMMAND(Client, __VA_ARGS__)
#endif
#ifndef SERVICE_COMMAND
#define SERVICE_COMMAND(...) COMMAND(Service, __VA_ARGS__)
#endif
#ifndef PROJECT_COMMAND
#define PROJECT_COMMAND(...) COMMAND(Project, __VA_ARGS__)
#endif
#ifndef COMMAND_GROUP
#define COMMAND_GROUP(name, help)
#endif

PROJECT_COMMAND(run_build, "build", kRepeatable | kWatches, "Build the addon into dist/<profile>/<Name>",
  profile(list("--profile", request.choice.profiles, "The profiles (default: dev)"));
  flag("--matrix", request.choice.matrix, "dev, release, and every other profile and publish target")
      ->excludes("--profile", "--release");
  flag("--watch", request.watch, "Build again on every change");
  text("--out", request.writing.out, "DIR", "Make DIR the AddOn folder");
  force();
  flag("--stats", request.insight.stats, "Print the output's size and Lua's time to load it");
  flag("--why", request.insight.why, "Name each pass that ran, and the input that changed");
  text("--report", request.insight.report, "FILE", "Write an HTML treemap of bytes per file");
  flag("--reproducible", request.compiling.reproducible, "Let nothing depend on the clock");)

PROJECT_COMMAND(run_dev, "dev", kRepeatable | kWatches, "Install into the game, and again on every save",
  always(request.watch); flavors(); game(); force();
  flag("--link", request.writing.link, "Link to dist instead of copying");)

PROJECT_COMMAND(run_install, "install", kRepeatable | kWatches, "Build once and copy into the game",
  profile(); game(); force();)

PROJECT_COMMAND(run_package, "package", kRepeatable | kWatches, "Make the release zips in dist/packages",
  list("--target", request.choice.targets, "Only these publish targets");
  flavors(); force();)

PROJECT_COMMAND(run_update, "update", kRepeatable, "Move the pins of git and svn libraries to their newest",
  operand("library", request.fetching.libraries, "Only these (default: all)");)

PROJECT_COMMAND(run_uninstall, "uninstall", kRepeatable, "Take what was installed out of the game", game();)

PROJECT_COMMAND(run_clean, "clean", kRepeatable, "Delete what was built into dist")

PROJECT_COMMAND(run_toc, "toc", kRepeatable, "Print the TOC files that a build would write", profile();)

CLIENT_COMMAND(run_new, "new", 0, "Start a new addon or library",
  operand("path", arguments.package.path, "A folder that is absent or empty")->required();
  choice("--kind", arguments.package.kind, {"addon", "library", "lua-library", "types"}, "Default: addon");
  text("--name", arguments.package.name, "NAME", "The package's name (default: the folder's)");
  list("--flavors", arguments.package.flavors, "The flavors to target (default: retail)");
  choice("--ci", arguments.package.ci, {"github"}, "Add a workflow that builds it");
  flag("--no-git", arguments.package.no_git, "Do not run git init");)

PROJECT_COMMAND(run_init, "init", kRepeatable | kInThisFolder, "Write down what the TOC files say as wowlua.json",
  flag("--dry-run", request.writing.dry_run, "Show what was inferred, and write nothing");)

PROJECT_COMMAND(run_trace, "trace", kRepeatable, "Lead an error from the game back to its source line",
  always(arguments.input.is_wanted);
  operand("file", arguments.input.file, "The error (default: standard input)");
  flag("--clipboard", arguments.input.clipboard, "Read it from the clipboard")->excludes("file");
  text("--build", request.tracing.build, "ID", "The build's id, or the start of it");
  text("--maps", request.tracing.maps, "ZIP", "Read the maps from this zip");)

CLIENT_COMMAND(run_explain, "explain", 0, "Describe a diagnostic code",
  operand("code", arguments.subject, "Such as E5002 (default: list them all)");)

COMMAND_GROUP("daemon", "Start, stop or look at the background process")
CLIENT_COMMAND(run_daemon_start, "daemon/start", 0, "Start it now; any command does when it needs it")
CLIENT_COMMAND(run_daemon_stop, "daemon/stop", 0, "Have it write out its cache and exit")
SERVICE_COMMAND(run_daemon_status, "daemon/status", kRepeatable | kNeedsRunningDaemon,
  "Show it; the exit status is 1 if none is running")

COMMAND_GROUP("cache", "Look at or empty the cache")
SERVICE_COMMAND(run_cache_stats, "cache/stats", kRepeatable, "Show its place and size")
SERVICE_COMMAND(run_cache_clear, "cache/clear", kRepeatable, "Empty it")

SERVICE_COMMAND(run_doctor, "doctor", kRepeatable, "Show the daemon, the cache, the watcher and the game's clients",
  wow();)

CLIENT_COMMAND(run_completions, "completions", 0, "Print a shell's completion script",
  choice("shell", arguments.subject, {"bash", "zsh", "fish", "powershell"}, "The shell")->required();)

#undef COMMAND
#undef CLIENT_COMMAND
#undef SERVICE_COMMAND
#undef PROJECT_COMMAND
#undef COMMAND_GROUP
