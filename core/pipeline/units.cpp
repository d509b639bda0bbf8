#include "pipeline/units.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "link/output_path.h"
#include "pipeline/compile.h"
#include "support/text.h"
#include "syntax/verify.h"

namespace wowlua {
namespace {

// Every file is scanned before the first is optimized. Trees beyond this are parsed a second time.
constexpr size_t kTreeBudget = size_t{24} << 20;

struct Output {
  Blob text;  // null: the source ships as it is
  Hashed<FileMap> map;
};

Scan scan_pass(const Blob& source, const Scratch<Scanned>& parsed) {
  *parsed.value = scan(*source);
  return std::move(parsed.value->scan);
}

std::vector<std::string> globals_pass(const std::vector<Hashed<std::vector<std::string>>>& writes) {
  std::set<std::string> all;
  for (const auto& names : writes) all.insert(names->begin(), names->end());
  return {all.begin(), all.end()};
}

Output compile_pass(const Blob& source, const bool& shebang, const CompileSettings& settings,
                    const std::vector<std::string>& unsafe, const Scratch<Tree>& tree) {
  if (settings != CompileSettings{}) {
    Compiled compiled = compile(*source, tree.value, settings, unsafe);
    return {hashed(std::move(compiled.text)), hashed(std::move(compiled.map))};
  }
  if (!shebang) return {};
  return {hashed(source->substr(std::min(source->find_first_of("\r\n"), source->size())))};
}

std::optional<Diagnostic> verify_pass(const Blob& text, const bool& wrapped) {
  return verify(*text, wrapped);
}

CompileSettings settings_for(const Project& project, const std::string& path) {
  const auto& fallback = project.fallback_files;
  if (std::binary_search(project.plain_copies.begin(), project.plain_copies.end(), path) ||
      std::any_of(fallback.begin(), fallback.end(),
                  [&](const std::string& file) { return equal_ignoring_case(file, path); }) ||
      (is_library(project, path) && !project.profile.minify_libraries)) {
    return {};
  }
  return project.profile.compile;
}

// These are the passes that add locals or upvalues, and so can take a function over a limit.
CompileSettings within_limits(CompileSettings settings) {
  settings.optimize.inline_calls = false;
  settings.optimize.cache_globals = false;
  settings.minify.dedupe_strings = false;
  return settings;
}

std::optional<Diagnostic> reason_to_keep_apart(const Scan& scan, bool library) {
  if (scan.stack_use) {
    if (library) return note("they call debugstack or debuglocals");
    return warning("W6001", "this file looks at the call stack, so it stays out of the bundle",
                   *scan.stack_use);
  }
  if (scan.uses_global_arg) return note("a bundle could hide the global `arg` from them");
  return std::nullopt;
}

// A library is not the author's to mend, and the game only skips a file that it cannot compile.
void report_rejection(Diagnostic problem, bool library, Verdict& verdict) {
  if (library) {
    problem = note("this library file ships as it is, since Lua 5.1 rejects it: " + problem.message,
                   problem.place);
    verdict.apart = note("they do not compile");
  }
  verdict.diagnostics.push_back(std::move(problem));
}

}  // namespace

Units::Units(const Stage& stage, Sources& sources)
    : stage_(stage),
      sources_(sources),
      scans_(stage.graph, "scanning", std::bind_front(&Units::scan_file, this)),
      writes_(stage.graph, "scanning", std::bind_front(&Units::find_writes, this)),
      globals_(stage.graph, std::bind_front(&Units::find_globals, this)),
      built_(stage.graph, "compiling", std::bind_front(&Units::build, this)),
      units_(stage.graph, "compiling",
             [this](const std::string& path) { return built_.get(path)->unit; }),
      verdicts_(stage.graph, "compiling", std::bind_front(&Units::judge, this)) {}

Hashed<Scan> Units::scan_file(const std::string& path) {
  KeptTree kept{stage_.inputs.source(path)};
  Hashed<Scan> result = stage_.passes.run(Pass::Scan, path, scan_pass, kept.source, {&kept.parsed});
  if (settings_for(*stage_.project.get(), path) == CompileSettings{}) return result;
  const std::lock_guard lock(trees_mutex_);
  if (kept.parsed.tree && (trees_.empty() || tree_bytes_ + kept.parsed.tree_bytes <= kTreeBudget)) {
    tree_bytes_ += kept.parsed.tree_bytes;
    trees_.emplace(kept.source.hash(), kept);
  }
  return result;
}

std::shared_ptr<Tree> Units::take_tree(const Blob& source) {
  const std::lock_guard lock(trees_mutex_);
  auto entry = trees_.extract(source.hash());
  if (!entry) return nullptr;
  tree_bytes_ -= entry.mapped().parsed.tree_bytes;
  // The tree may view another file's copy of the same bytes, which has to outlive it.
  const auto kept = std::make_shared<KeptTree>(std::move(entry.mapped()));
  return {kept, kept->parsed.tree.get()};
}

void Units::drop_trees() {
  trees_.clear();
  tree_bytes_ = 0;
}

Hashed<Units::Names> Units::find_writes(const std::string& path) {
  return hashed(is_xml(path) ? sources_.xml(path)->writes : scans_.get(path)->writes);
}

Hashed<Units::Names> Units::find_globals() {
  const Hashed<Project> project = stage_.project.get();
  if (!project->profile.compile.optimize.cache_globals) return hashed(Names{});
  const Hashed<Loads> loads = sources_.loads();
  Names files = loads->lua;
  files.insert(files.end(), loads->xml.begin(), loads->xml.end());
  std::vector<Hashed<Names>> writes = writes_.get(files);
  std::erase_if(writes, [](const Hashed<Names>& names) { return names->empty(); });
  return stage_.passes.run(Pass::Globals, project->name, globals_pass, writes);
}

Hashed<Units::Built> Units::build(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Blob source = stage_.inputs.source(path);
  const bool library = is_library(*project, path);
  Unit unit{source, {}, scans_.get(path)};
  const Scan& scan = *unit.scan;
  Verdict verdict{.license_header = library ? scan.license_header : ""};
  if (project->profile.bundle) verdict.apart = reason_to_keep_apart(scan, library);

  const auto attempt = [&](const CompileSettings& settings, bool wrapped) {
    const Names unsafe =
        settings.optimize.cache_globals ? unsafe_globals(scan.hoistable, *globals_.get()) : Names{};
    const Hashed<Output> output =
        stage_.passes.run(Pass::Compile, path, compile_pass, source, scan.shebang, settings, unsafe,
                          {take_tree(source).get()});
    unit.text = output->text ? output->text : source;
    unit.map = output->map;
    return *stage_.passes.run(Pass::Verify, path, verify_pass, unit.text, wrapped);
  };

  const CompileSettings wanted = settings_for(*project, path);
  const CompileSettings modest = within_limits(wanted);
  const bool wrapped = project->profile.bundle && !verdict.apart;
  if (scan.syntax_error) {
    report_rejection(*scan.syntax_error, library, verdict);
  } else if (!attempt(wanted, wrapped)) {
    // As good as it gets.
  } else if (modest != wanted && !attempt(modest, wrapped)) {
    verdict.diagnostics.push_back(note(
        "built without inline, cache-globals and dedupe-strings, to stay within Lua's limits"));
  } else if (wrapped && !attempt(modest, false)) {
    verdict.apart = note("a bundle's wrapper would take them over one of Lua's limits");
  } else if (const auto problem = attempt({}, false)) {
    // The source's own verdict, as only that has the author's line numbers.
    report_rejection(*problem, library, verdict);
  } else {
    verdict.apart = note("changing them would take them over one of Lua's limits");
  }
  verdict.has_map = static_cast<bool>(unit.map);
  return hashed(Built{hashed(std::move(unit)), hashed(std::move(verdict))});
}

Hashed<Verdict> Units::judge(const std::string& path) {
  if (!is_xml(path)) return built_.get(path)->verdict;
  const Hashed<ScannedXml> xml = sources_.xml(path);
  const bool library = is_library(*stage_.project.get(), path);
  Verdict verdict;
  if (xml->file.error) verdict.diagnostics.push_back(*xml->file.error);
  for (const Diagnostic& problem : xml->script_errors) report_rejection(problem, library, verdict);
  verdict.apart.reset();
  return hashed(std::move(verdict));
}

std::vector<Hashed<Verdict>> Units::verdicts(const std::vector<std::string>& paths) {
  // First and from here, so that all cores scan. Asked for by a file, it would block the others.
  globals_.get();
  return verdicts_.get(paths);
}

}  // namespace wowlua
