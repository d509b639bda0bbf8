#include "pipeline/compile.h"

#include <algorithm>
#include <optional>

#include "minify/minify.h"
#include "optimize/globals.h"
#include "optimize/optimize.h"
#include "syntax/parse.h"
#include "syntax/printer.h"

namespace wowlua::pipeline {
namespace {

void optimize(syntax::Tree& tree, const Optimizations& wanted,
              const std::vector<std::string>& unsafe) {
  const auto is_unsafe = [&](std::string_view name) {
    return std::ranges::binary_search(unsafe, name);
  };
  std::vector<std::string> cached;
  if (wanted.cache_globals) {
    cached = tree.hoistable ? *tree.hoistable
                            : optimize::analyze_globals(tree, tree.parents()).hoistable;
    std::erase_if(cached, [&](const std::string& name) {
      return name == optimize::kEnvironment || is_unsafe(name);
    });
  }
  if (wanted.inline_calls) optimize::inline_calls(tree, !is_unsafe(optimize::kEnvironment));
  if (wanted.dead_code) optimize::remove_dead_code(tree);
  optimize::cache_globals(tree, cached);
}

void minify(syntax::Tree& tree, const CompileSettings& settings) {
  const MinifyPasses& passes = settings.minify;
  if (passes.strip_comments) minify::strip_comments(tree);
  if (passes.simplify) minify::simplify(tree, settings);
  if (passes.shorten_literals) minify::shorten_literals(tree, settings.line_mode);
  if (passes.dedupe_strings) minify::dedupe_strings(tree);
  if (passes.rename_private) minify::rename_private(tree);
  if (passes.rename_locals) minify::rename_locals(tree);
}

}  // namespace

std::vector<std::string> unsafe_globals(const std::vector<std::string>& hoistable,
                                        const std::vector<std::string>& writes) {
  std::vector<std::string> unsafe;
  for (const std::string& name : hoistable) {
    if (optimize::is_written(name, writes)) unsafe.push_back(name);
  }
  return unsafe;
}

Compiled compile(std::string_view source, syntax::Tree* tree, const CompileSettings& settings,
                 const std::vector<std::string>& unsafe) {
  std::optional<syntax::Tree> parsed;
  if (tree == nullptr) tree = &parsed.emplace(syntax::parse(source));
  optimize(*tree, settings.optimize, unsafe);
  minify(*tree, settings);
  Compiled result;
  syntax::print(*tree,
                {settings.line_mode, settings.minify.strip_whitespace, settings.minify.compact},
                result.text, result.map);
  return result;
}

}  // namespace wowlua::pipeline
