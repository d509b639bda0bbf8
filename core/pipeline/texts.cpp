#include "pipeline/texts.h"

namespace wowlua {

SourceText source_text(const Stage& stage, const std::string& path) {
  SourceText result;
  result.text.add(~FlavorSet{0}, stage.inputs.source(path));
  return result;
}

}  // namespace wowlua
