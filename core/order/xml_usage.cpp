#include <pugixml.hpp>

#include "order/lua_usage.h"
#include "order/summary.h"
#include "support/text.h"
#include "syntax/parse.h"

namespace wowlua::order {
namespace {

using FactKind = UsageFact::Kind;

constexpr int kMaxDepth = 256;
constexpr size_t kLongestName = 200;
constexpr std::string_view kParentMark = "$parent";

bool has_tag(const pugi::xml_node& element, std::string_view tag) {
  return equal_ignoring_case(element.name(), tag);
}

std::string_view attribute(const pugi::xml_node& element, std::string_view name) {
  for (const pugi::xml_attribute& found : element.attributes()) {
    if (equal_ignoring_case(found.name(), name)) return trim(found.value());
  }
  return {};
}

bool is_set(const pugi::xml_node& element, std::string_view name) {
  return equal_ignoring_case(attribute(element, name), "true");
}

class XmlUsage {
 public:
  UsageSummary read(std::string_view bytes) {
    pugi::xml_document document;
    if (document.load_buffer(bytes.data(), bytes.size(), pugi::parse_default,
                             pugi::encoding_utf8)) {
      for (const pugi::xml_node& root : document.children()) children(root, {});
    }
    return draft_.finish();
  }

 private:
  // The element that the one being read lies in.
  struct Around {
    TermId function = kNoTerm;  // the template, if any
    TermId frame = kNoTerm;
    std::string name;  // what `$parent` stands for; empty if that is not known
    int depth = 0;
  };

  void children(const pugi::xml_node& parent, const Around& around) {
    if (around.depth > kMaxDepth) return;
    for (const pugi::xml_node& child : parent.children()) {
      if (child.type() != pugi::node_element) continue;
      if (has_tag(parent, "Scripts")) {
        handler(child, around);
      } else if (has_tag(child, "Script")) {
        script(child, around.function, kNoTerm);
      } else if (has_tag(child, "Binding")) {
        script(child, draft_.function(), kNoTerm);
      } else {
        element(child, around);
      }
    }
  }

  void element(const pugi::xml_node& node, const Around& outer) {
    Around inner = outer;
    ++inner.depth;
    // There `name` is a key, not a global.
    const bool names_object = !has_tag(node, "Attribute") && !has_tag(node, "KeyValue");
    const std::string name = names_object ? expand(attribute(node, "name"), outer) : "";
    const bool is_font = has_tag(node, "Font") || has_tag(node, "FontFamily");
    const bool is_template = is_set(node, "virtual") || is_set(node, "intrinsic");
    const std::string_view inherits = attribute(node, "inherits");
    if (!name.empty() || !inherits.empty() || !attribute(node, "mixin").empty() ||
        !attribute(node, "secureMixin").empty() || node.child("Scripts")) {
      inner.frame = draft_.make(UsageTerm::Kind::Result);
      if (const std::string_view key = attribute(node, "parentKey"); !key.empty()) {
        define(outer.frame, key, inner.frame);
      }
    }
    if (!attribute(node, "name").empty() && names_object) inner.name = name;
    if (!name.empty() && outer.function == kNoTerm && (is_font || !is_template)) {
      define(kGlobalsTerm, name, inner.frame);
    }
    if (is_font && !name.empty()) {
      define(kTemplatesTerm, name, kNoTerm);  // a font exists at once, and can be inherited too
    } else if (is_template && !name.empty()) {
      // It costs nothing to have its bases there by now.
      for (const std::string_view base : split(inherits, ", \t\r\n")) {
        draft_.add(FactKind::Read, Certainty::Faint, draft_.field(kTemplatesTerm, base));
      }
      inner.function = draft_.function();
      // A template is a function that sets up the frame that it is given.
      inner.frame = draft_.parameter(inner.function, 0);
      inner.name.clear();
      draft_.name(inner.function, kNoName, '.', draft_.word(name));
      define(kTemplatesTerm, name, inner.function);
    }
    draft_.enter(inner.function);
    draft_.instantiate(inherits, Certainty::Sure, inner.frame);
    // The tag may name an intrinsic template. Only objects, not their parts, can be one.
    if (outer.depth == 0 || has_tag(node.parent(), "Frames")) {
      draft_.instantiate(node.name(), Certainty::Sure, inner.frame);
    }
    for (const char* key : {"mixin", "secureMixin"}) {
      for (const std::string_view mixin : split(attribute(node, key), ", \t\r\n")) {
        draft_.add(FactKind::Inherit, Certainty::Sure, inner.frame, read_path(mixin));
      }
    }
    for (const char* key : {"parent", "relativeTo"}) read_path(expand(attribute(node, key), outer));
    children(node, inner);
    draft_.enter(outer.function);
  }

  void handler(const pugi::xml_node& node, const Around& around) {
    const TermId function = read_path(attribute(node, "function"));
    const TermId body = draft_.function();
    draft_.name(body, kNoName, '.', draft_.word(node.name()));
    script(node, body, around.frame);
    if (!has_tag(node, "OnLoad")) return;
    if (!trim(node.text().get()).empty()) draft_.add(FactKind::Call, Certainty::Sure, body);
    const SummaryDraft::Argument frame{1, around.frame};
    if (function != kNoTerm)
      draft_.add(FactKind::Call, Certainty::Sure, function, kNoTerm, {&frame, 1});
    if (const std::string_view method = attribute(node, "method"); !method.empty()) {
      const TermId callee = draft_.field(around.frame, method);
      draft_.add(FactKind::Read, Certainty::Sure, callee);
      draft_.add(FactKind::MethodCall, Certainty::Sure, callee);
    }
  }

  void script(const pugi::xml_node& node, TermId function, TermId self) {
    std::string code;
    for (const pugi::xml_node& text : node.children()) code += text.value();
    if (trim(code).empty()) return;
    try {
      const Tree tree = parse(code);
      LuaUsage(tree, draft_, false).read(function, self);
    } catch (const Failure&) {
      return;  // the check of the XML's scripts reports it
    }
  }

  void define(TermId table, std::string_view name, TermId value) {
    draft_.add(FactKind::Define, Certainty::Sure, draft_.field(table, name), value);
  }

  TermId read_path(std::string_view path) {
    if (path.empty()) return kNoTerm;
    TermId term = kGlobalsTerm;
    for (const std::string_view key : split(path, ".")) {
      term = draft_.field(term, key);
      if (!draft_[term].given) draft_.add(FactKind::Read, Certainty::Sure, term);
    }
    return term;
  }

  static std::string expand(std::string_view name, const Around& around) {
    if (!starts_with_ignoring_case(name, kParentMark)) return std::string(name);
    if (around.name.empty() || around.name.size() > kLongestName) return {};
    return around.name + std::string(name.substr(kParentMark.size()));
  }

  SummaryDraft draft_;
};

}  // namespace

UsageSummary summarize_xml(std::string_view bytes) { return XmlUsage().read(bytes); }

}  // namespace wowlua::order
