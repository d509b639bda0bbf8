#include "pipeline/units.h"

#include <algorithm>
#include <set>

#include "link/segments.h"
#include "pipeline/compile.h"
#include "pipeline/concession.h"
#include "project/output_path.h"
#include "support/text.h"
#include "syntax/verify.h"
#include "toc/directives.h"

namespace wowlua::pipeline {
namespace {

struct Output {
  Blob text;  // null: the source ships as it is
  Hashed<FileMap> map;
};

std::vector<std::string> globals_pass(const std::vector<Hashed<std::vector<std::string>>>& writes) {
  std::set<std::string> all;
  for (const auto& names : writes) all.insert_range(*names);
  return {all.begin(), all.end()};
}

Output compile_pass(const Blob& source, const bool& shebang, const CompileSettings& settings,
                    const std::vector<std::string>& unsafe, const Scratch<syntax::Tree>& tree) {
  if (settings != CompileSettings{}) {
    Compiled compiled = compile(*source, tree.value, settings, unsafe);
    return {hashed(std::move(compiled.text)), hashed(std::move(compiled.map))};
  }
  if (!shebang) return {};
  return {hashed(source->substr(std::min(source->find_first_of("\r\n"), source->size())))};
}

std::optional<Diagnostic> verify_pass(const Blob& text, const bool& wrapped) {
  return syntax::verify(*text, wrapped);
}

bool needs_globals(const CompileSettings& settings) {
  return settings.optimize.cache_globals || settings.optimize.inline_calls;
}

std::optional<Diagnostic> reason_to_keep_apart(const Scan& scan, bool library) {
  if (scan.stack_use) {
    if (library) return note("they call debugstack or debuglocals");
    return diagnose(W6001, "this file looks at the call stack, so it stays out of the bundle",
                    *scan.stack_use);
  }
  if (scan.uses_global_arg) return note("a bundle could hide the global `arg` from them");
  return std::nullopt;
}

// A library is not the author's to mend, and the game only skips a file that it cannot compile.
Diagnostic rejection(Diagnostic problem, bool library) {
  if (!library) return problem;
  return note("this library file ships as it is, since Lua 5.1 rejects it: " + problem.message,
              problem.place);
}

bool is_foreign_lua(const Project& project, const std::string& path) {
  return is_library(project, path) && !is_wowlua(path);
}

template <class T>
std::vector<FlavorSet> variant_sets(const PerFlavor<T>& forms) {
  std::vector<FlavorSet> sets;
  for (const Variant<T>& each : forms.variants) {
    if (forms.variants.size() > 1) sets.push_back(each.flavors);
  }
  return sets;
}

}  // namespace

Units::Units(const Stage& stage, Scanner& scanner, Ordering& ordering)
    : stage_(stage),
      scanner_(scanner),
      ordering_(ordering),
      writes_(stage.graph, "scanning", std::bind_front(&Units::find_writes, this)),
      globals_(stage.graph, std::bind_front(&Units::find_globals, this)),
      built_(stage.graph, "compiling", std::bind_front(&Units::build, this)),
      verdicts_(stage.graph, "compiling", std::bind_front(&Units::judge, this)) {}

Hashed<Units::Names> Units::find_writes(const std::string& path) {
  Names names;
  const auto add = [&](const Names& more) { names.append_range(more); };
  if (order::is_xml(path)) {
    const Hashed<Forms<ScannedXml>> xml = scanner_.xml(path);
    for (const auto& each : xml->forms.variants) add(each.value->writes);
  } else {
    const Hashed<Forms<ScannedLua>> code = ordering_.code(path);
    for (const auto& each : code->forms.variants) add(each.value->scan->writes);
  }
  return hashed(std::move(names));
}

Hashed<Units::Names> Units::find_globals() {
  const Hashed<Project> project = stage_.project.get();
  if (!needs_globals(project->profile.compile)) return hashed(Names{});
  std::vector<Hashed<Names>> writes = writes_.get(ordering_.loads()->shipped);
  std::erase_if(writes, [](const Hashed<Names>& names) { return names->empty(); });
  // The game sets these after the files have run.
  for (const FlavorPlan& flavor : project->flavors) {
    for (const toc::TocField& field : flavor.fields) {
      if (starts_with_ignoring_case(field.key, "SavedVariables"))
        writes.push_back(hashed(toc::list_items(field.value)));
    }
  }
  return stage_.passes.run<globals_pass>(Pass::Globals, project->name, writes);
}

Unit Units::make_unit(const std::string& path, const ScannedLua& code, Diagnostics& diagnostics,
                      Verdict& verdict) {
  const Hashed<Project> project = stage_.project.get();
  const bool library = is_foreign_lua(*project, path);
  const Scan& scan = *code.scan;
  Unit unit{code.text, {}, code.scan};
  const auto attempt = [&](const CompileSettings& settings, bool wrapped) {
    const Names unsafe =
        needs_globals(settings) ? unsafe_globals(scan.hoistable, *globals_.get()) : Names{};
    const Hashed<Output> output =
        stage_.passes.run<compile_pass>(Pass::Compile, path, code.text, scan.shebang, settings,
                                        unsafe, Scratch{scanner_.take_tree(code.text).get()});
    unit.text = output->text ? output->text : code.text;
    unit.map = output->map;
    return *stage_.passes.run<verify_pass>(Pass::Verify, path, unit.text, wrapped);
  };

  if (project->profile.bundle && !verdict.apart)
    verdict.apart = reason_to_keep_apart(scan, library);
  const bool wrapped = project->profile.bundle && !verdict.apart;
  const Fit fit = scan.syntax_error
                      ? Fit{Concession::Changes, scan.syntax_error}
                      : fit_within_limits(path, settings_for(*project, path), wrapped, attempt);
  if (fit.problem) {
    diagnostics.push_back(rejection(*fit.problem, library));
    verdict.apart = note("they do not compile");
  } else if (fit.concession == Concession::Passes) {
    diagnostics.push_back(note(
        "built without inline, cache-globals and dedupe-strings, to stay within Lua's limits"));
  } else if (fit.concession == Concession::Bundle) {
    verdict.apart = note("a bundle's wrapper would take them over one of Lua's limits");
  } else if (fit.concession == Concession::Changes) {
    verdict.apart = note("changing them would take them over one of Lua's limits");
  }
  return unit;
}

Hashed<Units::Built> Units::build(const std::string& path) {
  const Hashed<Forms<ScannedLua>> code = ordering_.code(path);
  const Hashed<Project> project = stage_.project.get();
  const Hash source = is_built_in(path) ? Hash{} : stage_.inputs.source(path).hash();
  Built built;
  Verdict verdict{code->diagnostics};
  for (const auto& [flavors, form] : code->forms.variants) {
    Diagnostics diagnostics;
    // A locale's Lua is ours, and needs neither a change nor a check.
    Unit unit = is_locale(path) ? Unit{form->text, {}, form->scan}
                                : make_unit(path, *form, diagnostics, verdict);
    for (Diagnostic& each : diagnostics) verdict.diagnostics.emplace_back(flavors, std::move(each));
    verdict.changed = verdict.changed || (unit.text.hash() != source && !is_locale(path));
    verdict.large = verdict.large || (project->profile.bundle && project->flavors.size() > 1 &&
                                      unit.text->size() >= kLargeFile);
    if (is_library(*project, path)) verdict.license_header = unit.scan->license_header;
    built.units.add(flavors, hashed(std::move(unit)));
  }
  verdict.variants = variant_sets(built.units);
  built.verdict = hashed(std::move(verdict));
  return hashed(std::move(built));
}

Hashed<Verdict> Units::judge(const std::string& path) {
  if (!order::is_xml(path)) return built_.get(path)->verdict;
  const Hashed<Forms<ScannedXml>> xml = scanner_.xml(path);
  const bool library = is_library(*stage_.project.get(), path);
  Verdict verdict{xml->diagnostics, variant_sets(xml->forms)};
  for (const auto& [flavors, form] : xml->forms.variants) {
    if (form->file.error) verdict.diagnostics.emplace_back(flavors, *form->file.error);
    for (const Diagnostic& problem : form->script_errors) {
      verdict.diagnostics.emplace_back(flavors, rejection(problem, library));
    }
  }
  return hashed(std::move(verdict));
}

std::vector<Hashed<Verdict>> Units::verdicts(const std::vector<std::string>& paths) {
  return verdicts_.get(paths);
}

std::vector<Hashed<Unit>> Units::units(const std::vector<std::string>& paths, FlavorId flavor) {
  std::vector<Hashed<Unit>> result;
  result.reserve(paths.size());
  for (const Hashed<Built>& built : built_.get(paths)) result.push_back(built->units.at(flavor));
  return result;
}

}  // namespace wowlua::pipeline
