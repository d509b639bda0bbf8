#include "syntax/strict_xml.h"

#include <expat.h>

#include <algorithm>
#include <format>
#include <memory>
#include <new>
#include <string>
#include <type_traits>

#include "support/line_counter.h"

namespace wowlua::syntax {
namespace {

// expat has one message for most faults, so the text before the place must tell which it is.
std::string explain_refusal(XML_Error code, std::string_view bytes, size_t at) {
  if (code == XML_ERROR_JUNK_AFTER_DOC_ELEMENT) return "something follows the root element";
  if (code == XML_ERROR_MISPLACED_XML_PI) return "`<?xml` must be the very start of the file";
  if (code == XML_ERROR_UNDEFINED_ENTITY) return "XML has no such entity (write `&` as `&amp;`)";
  if (code != XML_ERROR_INVALID_TOKEN || at >= bytes.size()) return XML_ErrorString(code);
  const std::string_view before = bytes.substr(0, at);
  if (before.ends_with("--")) return "a comment cannot hold `--`";
  const size_t mark = before.find_last_of("&;<>\"' \t\r\n");
  if (mark != before.npos && before[mark] == '&') return "`&` must be written `&amp;`";
  if (bytes[at] == '<') return "`<` must be written `&lt;` here";
  if (bytes[at] == '>' && before.ends_with("]]")) return "`]]>` must be written `]]&gt;`";
  if (static_cast<unsigned char>(bytes[at]) >= 0x80) return "this is not UTF-8";
  return "this character is not allowed here";
}

}  // namespace

std::optional<Diagnostic> check_strict_xml(std::string_view bytes) {
  const std::unique_ptr<std::remove_pointer_t<XML_Parser>, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) ==
      XML_STATUS_OK) {
    return std::nullopt;
  }
  const auto at =
      static_cast<size_t>(std::max<XML_Index>(XML_GetCurrentByteIndex(parser.get()), 0));
  return diagnose(W5005,
                  std::format("the game may refuse this XML: {}",
                              explain_refusal(XML_GetErrorCode(parser.get()), bytes, at)),
                  LineCounter(bytes).place(at));
}

}  // namespace wowlua::syntax
