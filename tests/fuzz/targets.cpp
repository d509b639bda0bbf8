#include "tests/fuzz/targets.h"

#include <stdexcept>

#include "link/trace.h"
#include "lower/lower.h"
#include "pipeline/scan.h"
#include "project/project.h"
#include "protocol.h"
#include "syntax/verify.h"
#include "tests/support/lua.h"
#include "tests/support/memory_origins.h"
#include "tests/support/random_program.h"

namespace wowlua::test {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void check_parser(std::string_view source) {
  if (without_bom(source).starts_with('#')) return;  // we take a `#!` line, and lua_load does not
  const std::optional<Diagnostic> ours = pipeline::scan(source).scan.syntax_error;
  const std::optional<Diagnostic> luas = syntax::verify(source, false);
  if (luas && luas->code == E5001) return;  // limits are for Lua alone to judge
  // By a slip, Lua reads a zero byte after a numeral as an `e`, and after a dot as another dot.
  const bool after_dot = source.find(std::string_view(".\0", 2)) != std::string_view::npos;
  if (ours && (after_dot || ours->message == "unexpected byte 0x00")) return;
  require(ours.has_value() == luas.has_value(), "the parser's verdict is Lua's");
  if (ours) return;
  const std::optional<std::string> expected = bytecode(without_bom(source), true);
  for (const char* level : {"none", "strip", "rename"}) {
    CompileSettings settings = settings_of(level, LineMode::Preserve);
    settings.minify.dedupe_strings = false;
    require(bytecode(compiled(source, settings), true) == expected,
            "printing keeps the bytecode and its lines");
  }
  compiled(source, settings_of("max", LineMode::Statement, true));
}

void check_language(std::string_view source) {
  const lower::ModuleScan scanned = lower::scan_module(source);
  if (has_errors(scanned.errors) || !scanned.imports.empty()) return;
  const lower::Lowered lowered = lower::lower(source, {});
  if (has_errors(lowered.diagnostics)) return;
  const std::optional<Diagnostic> problem = syntax::verify(lowered.text, false);
  require(!problem || problem->code == E5001, "lowering gives Lua");
}

void check_project(Files files) {
  files.insert({{"a.lua", ""}, {"Libs/L/l.xml", "<Ui/>"}, {"Sub/b.lua", ""}, {"Sub/c.tga", ""}});
  MemorySnapshot snapshot(std::move(files));
  const Workspace workspace = workspace_of(snapshot.files, "A");
  require(!workspace.members.empty() || has_errors(workspace.diagnostics),
          "a refusal has a reason");
  if (has_errors(workspace.diagnostics)) return;
  for (const workspace::Member& member : workspace.members) {
    for (const workspace::Layer& layer : member.layers)
      require(!leaves_root(layer.at) && !leaves_root(layer.folder), "layers stay inside");
  }
  const project::LoadedProject loaded = project::load_project(
      snapshot, {.folder_name = "A", .membership = workspace.members[0].membership});
  require(loaded.project || has_errors(loaded.diagnostics), "a refusal has a reason");
  for (const std::string& path : snapshot.reads) require(!leaves_root(path), "reads stay inside");
  if (!loaded.project) return;
  const std::string& name = loaded.project->name;
  require(name.find_first_of("/\\") == std::string::npos && name != "." && name != "..",
          "an addon's name is one folder");
  for (const project::FlavorPlan& flavor : loaded.project->flavors) {
    for (const toc::TocField& field : flavor.fields) {
      require((field.key + field.value).find_first_of("\r\n") == std::string::npos,
              "a field is one line");
    }
  }
}

void check_toc(std::string_view text) { check_project({{"A.toc", std::string(text)}}); }

void check_pkgmeta(std::string_view text) {
  check_project({{".pkgmeta", std::string(text)},
                 {"A.toc", "## Interface: 120100\na.lua\n"},
                 {"Sub/Sub.toc", "## Interface: 120100\nb.lua\n"}});
}

// The input is an error report, then a zero byte, then the map of the file that it names.
void check_trace(std::string_view input) {
  const std::string_view report = input.substr(0, input.find('\0'));
  const std::string_view map = input.substr(std::min(report.size() + 1, input.size()));
  const link::KnownBuild build{
      "0123abcd",
      link::read_record(map).value_or(
          link::BuildRecord{"A", "release", {{"A.lua", "", "A.lua.map"}, {"b.lua", "b.lua"}}}),
      [&](const std::string&) { return std::string(map); },
      [](const std::string&) { return std::vector<FunctionSpan>{{"f", 1, 9}}; }};
  const std::string traced = link::trace(report, {build}, "").text;
  size_t at = 0;
  for (const std::string_view line : split(without_bom(report), "\r\n")) {
    at = traced.find(line, at);
    require(at != std::string::npos, "each line of a report is echoed");
  }
}

void check_protocol(std::string_view line) {
  const protocol::Call call = protocol::decode_call(line);
  if (const auto* request = std::get_if<protocol::Request>(&call.body)) {
    const std::string again = protocol::encode(*request);
    require(again.find('\n') == again.size() - 1, "a message is one line");
    require(
        protocol::encode(std::get<protocol::Request>(protocol::decode_call(again).body)) == again,
        "a request survives its encoding");
  } else if (std::holds_alternative<std::monostate>(call.body)) {
    require(!protocol::encode_error(call.error, call.id).empty() && !call.error.empty(),
            "a bad line gets an error");
  }
  try {
    protocol::decode_reply(line);
  } catch (const std::runtime_error&) {
    // The one way in which it may refuse.
  }
}

std::string sample_map() {
  const std::vector<FunctionSpan> functions = {{"ns.total", 1, 2}};
  return link::write_map_file({{"a.lua", "x = 1\ny = 2\nz = 3\n", nullptr, &functions}});
}

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> kTargets = {
      {"parser",
       check_parser,
       {random_program(1), random_program(2),
        "\xEF\xBB\xBFlocal s = [==[\r\n]]]==] .. '\\65\\\n' --[[ c ]] ; f{0x1p4, .5e-3}'x'\n"
        "repeat local t = {[1] = -2 ^ -2, k = #s} until not t; return (...)"}},
      {"language",
       check_language,
       {"export enum E { A, B = 2 }\nconst N: number = 1_000 // 3 | 0b1\n"
        "local { a, b = `x{N}` } = f()?.c ?? {}\n"
        "for i = 1, N do if a?.[i] then continue end a.n += 1 end\n",
        "type T<K> = { [K]: (x: number) -> string? }\nabstract class A\n  private n: number = 1\n"
        "  constructor(public v: any = 2) end\n  get size() return self.n end\nend\n"
        "class B extends A\n  constructor() super(1) end\n  @log\n"
        "  static function m<T>(...: T) return g?.(...) end\nend\n"}},
      {"toc",
       check_toc,
       {"\xEF\xBB\xBF## Interface: 11509, 120100\r\n## Interface-Mists: 50504\r\n"
        "## Title-deDE: |cff00ff00A|r [AllowLoadGameType mainline]\r\n## SavedVariables: X, Y\r\n"
        "#@debug@\r\nA.LUA\r\n#@end-debug@\r\nLibs\\L\\l.xml [AllowLoadTextLocale enUS]\r\n"
        "[Family]\\..\\Sub/b.lua\r\n..\\A\\a.lua\r\n## Version: @project-version@"}},
      {"pkgmeta",
       check_pkgmeta,
       {"package-as: A\r\nexternals:\r\n  Libs/L: https://example.com/l/trunk\r\n  Libs/M:\r\n"
        "    url: \"https://example.com/m.git\" # c\r\n    tag: latest\r\nignore:\r\n  - "
        "'*.tga'\r\n"
        "plain-copy:\r\n  - Sub/*\r\nmove-folders:\r\n  A/Sub: Sub\r\nenable-nolib-creation: no"}},
      {"trace",
       check_trace,
       {std::string("3x A/A.lua:2: attempt to index local 'a' (a nil value)\r\n"
                    "[string \"@Interface/AddOns/A/A.lua\"]:3: in function <A/A.lua:1>\n"
                    "...face\\AddOns\\A\\b.lua:5: in main chunk\nbuild 0123abcd") +
        '\0' + sample_map()}},
      {"protocol",
       check_protocol,
       {protocol::encode(protocol::Request{"build"}), protocol::encode(protocol::Hello{"1"}),
        protocol::encode(protocol::Summary{.outputs = {{"A"}}, .passes = {{"scan"}}}, "1"),
        R"({"method":"build","params":{"jobs":1e99}})",
        protocol::encode(protocol::Diagnostic{"error"}, "\"a\"")}},
  };
  return kTargets;
}

}  // namespace wowlua::test
