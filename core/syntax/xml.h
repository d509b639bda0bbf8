#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

namespace wowlua::syntax {

struct ByteRange {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// A `<Script file>` or `<Include file>`.
struct XmlReference {
  std::string text;  // the attribute's value, decoded, with its conditions
  Place place;
  ByteRange value;    // between the quotes
  ByteRange element;  // from its `<` to past its last `>`
};

// Lua in a `<Script>`, a handler or a `<Binding>`.
struct XmlScript {
  std::string code;
  uint32_t line = 0;  // where the code starts
};

struct XmlFile {
  std::optional<Diagnostic> error;       // E5002: not well-formed
  std::vector<XmlReference> references;  // in document order
  std::vector<XmlScript> scripts;
  bool only_loads = false;  // holds nothing but references, so it can be flattened
};

XmlFile read_xml(std::string_view bytes);

struct XmlEdit {
  uint32_t reference = 0;  // index in XmlFile::references
  std::string text;        // the new attribute value, not yet escaped; empty removes the element
};

// Changes nothing else, and moves no line. `edits` are in document order.
std::string edit_xml(std::string_view bytes, const XmlFile& file,
                     const std::vector<XmlEdit>& edits);

}  // namespace wowlua::syntax
