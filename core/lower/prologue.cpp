#include "lower/prologue.h"

#include <algorithm>

namespace wowlua::lower {
namespace {

uint32_t column_without(const Prologue& prologue, uint32_t at) {
  return at > prologue.column ? at - std::min(prologue.length, at - prologue.column) : at;
}

}  // namespace

void Prologue::discount(Place& place) const {
  if (place.line != line + 1) return;
  for (uint32_t* each : {&place.column, &place.end_column}) {
    if (*each != 0) *each = column_without(*this, *each - 1) + 1;
  }
}

Mappings Prologue::discounted(const Mappings& mappings) const {
  MappingReader reader(mappings.text);
  MappingWriter writer;
  for (Mapping mapping; reader.next(mapping);) {
    if (mapping.source_line == line)
      mapping.source_column = column_without(*this, mapping.source_column);
    writer.add(mapping);
  }
  return writer.finish();
}

}  // namespace wowlua::lower
