#include "pipeline/compile.h"

#include <optional>

#include "minify/minify.h"
#include "optimize/globals.h"
#include "syntax/parse.h"
#include "syntax/printer.h"

namespace wowlua {

std::vector<std::string> unsafe_globals(const std::vector<std::string>& hoistable,
                                        const std::vector<std::string>& writes) {
  std::vector<std::string> unsafe;
  for (const std::string& name : hoistable) {
    if (is_written(name, writes)) unsafe.push_back(name);
  }
  return unsafe;
}

Compiled compile(std::string_view source, Tree* tree, const CompileSettings& settings,
                 const std::vector<std::string>& /*unsafe*/) {
  std::optional<Tree> parsed;
  if (tree == nullptr) tree = &parsed.emplace(parse(source));
  if (settings.minify.strip_comments) strip_comments(*tree);
  Compiled result;
  print(*tree, {settings.line_mode, settings.minify.strip_whitespace, settings.minify.compact},
        result.text, result.map);
  return result;
}

}  // namespace wowlua
