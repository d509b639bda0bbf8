#include "syntax/xml.h"

#include <algorithm>
#include <pugixml.hpp>

#include "support/line_counter.h"
#include "support/text.h"

namespace wowlua::syntax {
namespace {

constexpr int kMaxDepth = 256;
constexpr size_t kNone = std::string_view::npos;

bool is_named(const pugi::xml_node& node, std::string_view name) {
  return equal_ignoring_case(node.name(), name);
}

bool is_text(const pugi::xml_node& node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

bool is_blank(const pugi::xml_node& node) { return is_text(node) && trim(node.value()).empty(); }

// Namespaces and schema locations mean nothing to the client.
bool is_decoration(const pugi::xml_attribute& attribute) {
  const std::string_view name = attribute.name();
  return starts_with_ignoring_case(name, "xmlns") ||
         ends_with_ignoring_case(name, "schemaLocation");
}

bool holds_lua(const pugi::xml_node& element) {
  const std::string_view name = element.name();
  return is_named(element, "Script") || is_named(element, "Binding") ||
         is_named(element.parent(), "Scripts") || starts_with_ignoring_case(name, "On") ||
         is_named(element, "PreClick") || is_named(element, "PostClick");
}

// Past the last `>` of the element that opens at `at`, in a document that has parsed.
size_t element_end(std::string_view text, size_t at) {
  const auto past = [&](std::string_view mark, size_t skip) {
    const size_t found = text.find(mark, at + skip);
    return found == kNone ? text.size() : found + mark.size();
  };
  int depth = 0;
  do {
    at = std::min(text.find('<', at), text.size());
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) {
      at = past("-->", 4);
    } else if (rest.starts_with("<![CDATA[")) {
      at = past("]]>", 9);
    } else if (rest.starts_with("<?")) {
      at = past("?>", 2);
    } else {
      while (at < text.size() && text[at] != '>') {
        at = text[at] == '"' || text[at] == '\'' ? past(text.substr(at, 1), 1) : at + 1;
      }
      if (rest.starts_with("</")) {
        --depth;
      } else if (text[at - 1] != '/') {
        ++depth;
      }
      at = std::min(at + 1, text.size());
    }
  } while (depth > 0 && at < text.size());
  return at;
}

class XmlReader {
 public:
  explicit XmlReader(std::string_view bytes) : bytes_(bytes), buffer_(bytes), lines_(bytes) {}

  XmlFile read() {
    if (is_utf16(bytes_) || bytes_.find('\0') < 2) {
      return {diagnose(E5002, "this file is saved as UTF-16", {"", 1, 1}, "save it as UTF-8")};
    }
    if (const size_t nul = bytes_.find('\0'); nul != kNone) return malformed("a NUL byte", nul);
    // Parsed in place, so that each name's address gives its offset.
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer_inplace(
        buffer_.data(), buffer_.size(), pugi::parse_default | pugi::parse_ws_pcdata,
        pugi::encoding_utf8);
    if (!parsed) return malformed(reason(parsed), static_cast<size_t>(parsed.offset));
    file_.only_loads = true;
    for (const pugi::xml_node& node : document.children()) {
      if (node != document.first_child() || !is_named(node, "Ui")) file_.only_loads = false;
      if (node.type() == pugi::node_element) visit(node, 1, false);
    }
    if (file_.error) return {file_.error};
    return std::move(file_);
  }

 private:
  static std::string reason(const pugi::xml_parse_result& parsed) {
    switch (parsed.status) {
      case pugi::status_end_element_mismatch: return "an element is not closed by its own end tag";
      case pugi::status_no_document_element: return "it has no element";
      case pugi::status_bad_attribute: return "an attribute is not of the form name=\"value\"";
      case pugi::status_unrecognized_tag: return "`<` starts no tag (in text, write `&lt;`)";
      default: return lowercase(parsed.description());
    }
  }

  XmlFile malformed(const std::string& why, size_t at) {
    return {diagnose(E5002, "malformed XML: " + why, lines_.place(at))};
  }

  size_t offset(const char* in_buffer) const {
    return static_cast<size_t>(in_buffer - buffer_.data());
  }

  void visit(const pugi::xml_node& element, int depth, bool in_reference) {
    if (depth > kMaxDepth) {
      file_.error = diagnose(E5002, "the XML is nested deeper than the limit of 256 levels",
                             lines_.place(offset(element.name()) - 1));
      return;
    }
    const bool loader = is_named(element, "Script") || is_named(element, "Include");
    bool reference = false;
    for (const pugi::xml_attribute& attribute : element.attributes()) {
      if (loader && !reference && !in_reference && equal_ignoring_case(attribute.name(), "file") &&
          !trim(attribute.value()).empty()) {
        add_reference(element, attribute);
        reference = true;
      } else if (!is_decoration(attribute)) {
        file_.only_loads = false;
      }
    }
    if (depth > 1 && !reference) file_.only_loads = false;
    if (holds_lua(element)) add_script(element);
    for (const pugi::xml_node& child : element.children()) {
      if (file_.error) return;
      if (child.type() == pugi::node_element) {
        visit(child, depth + 1, in_reference || reference);
      } else if (!is_blank(child)) {
        file_.only_loads = false;
      }
    }
  }

  void add_reference(const pugi::xml_node& element, const pugi::xml_attribute& attribute) {
    const size_t start = offset(element.name()) - 1;
    const size_t quote = bytes_.find_first_of("\"'", offset(attribute.name()));
    const auto range = [](size_t begin, size_t end) {
      return ByteRange{static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
    };
    XmlReference reference{attribute.value(), lines_.place(quote + 1),
                           range(quote + 1, bytes_.find(bytes_[quote], quote + 1)),
                           range(start, element_end(bytes_, start))};
    const std::string_view value = bytes_.substr(quote + 1, reference.value.end - quote - 1);
    reference.place.end_column =
        reference.place.column +
        static_cast<uint32_t>(std::min(value.find_first_of("\r\n"), value.size()));
    file_.references.push_back(std::move(reference));
  }

  void add_script(const pugi::xml_node& element) {
    std::string code;
    for (const pugi::xml_node& child : element.children()) {
      if (is_text(child)) code += child.value();
    }
    if (trim(code).empty()) return;
    const auto start = static_cast<size_t>(element.first_child().offset_debug());
    file_.scripts.push_back({std::move(code), lines_.place(start).line});
  }

  std::string_view bytes_;
  std::string buffer_;
  LineCounter lines_;
  XmlFile file_;
};

std::string escape(std::string_view text) {
  std::string result;
  for (const char c : text) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&apos;"; break;
      case '\t': result += "&#9;"; break;
      case '\n': result += "&#10;"; break;
      case '\r': result += "&#13;"; break;
      default: result += c;
    }
  }
  return result;
}

}  // namespace

XmlFile read_xml(std::string_view bytes) { return XmlReader(bytes).read(); }

std::string edit_xml(std::string_view bytes, const XmlFile& file,
                     const std::vector<XmlEdit>& edits) {
  std::string result;
  size_t at = 0;
  for (const XmlEdit& edit : edits) {
    const XmlReference& reference = file.references[edit.reference];
    const ByteRange range = edit.text.empty() ? reference.element : reference.value;
    result += bytes.substr(at, range.begin - at);
    at = range.end;
    if (!edit.text.empty()) result += escape(edit.text) + bytes[at++];
    for (const char c : bytes.substr(range.begin, range.end - range.begin)) {
      if (c == '\n' || c == '\r') result += c;
    }
  }
  return result += bytes.substr(at);
}

}  // namespace wowlua::syntax
