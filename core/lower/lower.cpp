#include "lower/lower.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "lower/analysis.h"
#include "lower/computed_keys.h"
#include "lower/line_writer.h"
#include "lower/passes.h"
#include "optimize/optimize.h"
#include "support/lists.h"
#include "support/text.h"
#include "syntax/parse.h"

namespace wowlua::lower {
namespace {

void run_analysis(Analysis& analysis) {
  if (!analysis.analyzed) return;
  const Sites sites = analyze(analysis);
  find_claims(analysis, sites.calls);
  if (!analysis.scanning()) {
    plan_instruments(analysis, analysis.instruments(), sites.functions);
    write_reflection(analysis, analysis.instruments().reflection, sites.functions);
  }
  // These enter cache keys, which must not change when code only moves.
  sort_unique(analysis.scan.settings);
  sort_unique(analysis.scan.global_bases);
  sort_unique(analysis.lowered.meta_reads);
  for (Import& each : analysis.scan.imports) sort_unique(each.names);
  std::ranges::stable_sort(analysis.lowered.diagnostics, {}, [](const Diagnostic& each) {
    return std::pair(each.place.line, each.place.column);
  });
}

void check_declarations_only(Analysis& analysis) {
  const Tree& tree = analysis.tree;
  for (const NodeId id : tree.children(tree.root)) {
    const dialect::Form form = tree[id].kind == Kind::Declared
                                   ? analysis.syntax.declarations[tree[id].value].form
                                   : dialect::Form::Local;
    if (form < dialect::Form::Const || form == dialect::Form::Class) {
      return analysis.report(E0101, "a `.d.wowlua` file holds only declarations",
                             tree.place(tree[id].at, 1), "move this code to a `.wowlua` file");
    }
  }
}

// `import { a } from "b"` is two calls of Lua, and fails only in the game.
void check_braced_imports(Analysis& analysis) {
  const Tree& tree = analysis.tree;
  const auto calls = [&](NodeId statement, std::string_view name) {
    if (statement == 0 || tree[statement].kind != Kind::CallStatement) return false;
    const Node& call = tree[tree[statement].first];
    return call.kind == Kind::Call && call.has(kBare) && tree[call.first].kind == Kind::Global &&
           analysis.name_of(call.first) == name;
  };
  for (const NodeId id : tree.children(tree.root)) {
    if (!calls(id, "import") || !calls(tree[id].next, "from")) continue;
    analysis.report(W1036, "this calls two globals, `import` and `from`, and imports nothing",
                    tree.place(tree.start_of(tree[id].first), 6), "write the names without braces");
  }
}

// The lowered text has passed a limit of Lua. The author cannot see the locals that lowering added,
// so this names them.
Diagnostic name_generated_locals(Diagnostic fault, const Analysis& analysis,
                                 std::string_view text) {
  constexpr size_t kMostNamed = 12;
  std::set<std::string> names;
  for (size_t at = text.find("__wl"); at != text.npos; at = text.find("__wl", at + 1)) {
    const std::string_view name(text.begin() + at,
                                std::find_if_not(text.begin() + at, text.end(), is_word_byte));
    if (names.size() < kMostNamed && !analysis.tree.names.contains(name)) names.emplace(name);
  }
  if (!names.empty()) {
    fault.notes.push_back("these generated locals count too, as does each imported name: " +
                          join({names.begin(), names.end()}, ", "));
  }
  fault.place = {.line = fault.place.line};
  return fault;
}

// Parses the output for what only it can show: whether it is within Lua's limits, and whether each
// `@inline` function can be inlined.
void check_output(Analysis& analysis) {
  Lowered& lowered = analysis.lowered;
  std::vector<const dialect::Declaration*> hinted;
  for (const dialect::Declaration& declared : analysis.syntax.declarations) {
    const Treatment& plan = analysis.plan(declared);
    if (plan.has(Core::Inline) && !plan.item.stripped) hinted.push_back(&declared);
  }
  if (hinted.empty() && !analysis.near_limits) return;
  std::set<std::pair<uint32_t, std::string_view>> inlinable;  // by line and name
  try {
    Tree tree = parse(lowered.text);
    for (const NodeId id :
         hinted.empty() ? std::vector<NodeId>() : optimize::inlinable_functions(tree)) {
      inlinable.emplace(tree.line_of(tree[id].at), tree.names[tree.name_of(tree[tree[id].first])]);
    }
  } catch (const Failure& failure) {
    lowered.diagnostics.push_back(
        name_generated_locals(failure.diagnostic, analysis, lowered.text));
    return;
  }
  for (const dialect::Declaration* declared : hinted) {
    const Tree& tree = analysis.tree;
    const std::string_view name = tree.names[declared->name];
    if (inlinable.contains({tree.line_of(tree[declared->node].at), name})) continue;
    analysis.report(
        W3031, std::format("`{}` cannot be inlined", name), *declared,
        "only a local function that returns one expression, and is only ever called, can be");
  }
}

}  // namespace

ModuleScan scan_module(std::string_view source) {
  Analysis analysis(source, nullptr);
  run_analysis(analysis);
  analysis.scan.errors = std::move(analysis.syntax.errors);
  analysis.scan.exports = std::move(analysis.lowered.exports);
  return std::move(analysis.scan);
}

Lowered lower(std::string_view source, const ModuleContext& context) {
  Analysis analysis(source, &context);
  Lowered& lowered = analysis.lowered;
  if (!analysis.syntax.errors.empty()) return {std::move(analysis.syntax.errors)};
  run_analysis(analysis);
  check_braced_imports(analysis);
  if (context.path.ends_with(".d.wowlua")) {
    check_declarations_only(analysis);
    lowered.meta_reads.clear();
  } else if (!analysis.analyzed) {
    lowered.text = source.substr(code_start(analysis.tree));
    lowered.methods.pins_all = context.instruments.rename_private && may_compute_key(source);
  } else if (!has_errors(lowered.diagnostics)) {
    lowered.text = emit(analysis);
    check_output(analysis);
    // Argument checks take an upvalue. If that passes a limit, the file goes without those that
    // only the profile asked for.
    if (has_errors(lowered.diagnostics) && context.instruments.checks > Coverage::Decorated) {
      ModuleContext unchecked = context;
      unchecked.instruments.checks = Coverage::Decorated;
      return lower(source, unchecked);
    }
    if (context.instruments.rename_private) lowered.methods = find_method_use(analysis);
  }
  if (has_errors(lowered.diagnostics)) lowered.text.clear();
  return std::move(lowered);
}

}  // namespace wowlua::lower
