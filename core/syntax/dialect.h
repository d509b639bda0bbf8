#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "syntax/tree.h"

// What the parser finds in a `.wowlua` file, besides the tree.
namespace wowlua::syntax::dialect {

// The words that have a meaning in `.wowlua`, but only in places where Lua would reject a name.
// They are interned right after `arg`, so each has a fixed NameId. Those up to `continue` may start
// a statement.
// clang-format off
constexpr std::array<std::string_view, 34> kWords = {
    "class", "interface", "enum", "type", "const", "abstract", "overload", "declare", "import",
    "export", "continue", "public", "protected", "private", "static", "readonly", "override", "get",
    "set", "constructor", "super", "extends", "implements", "typeof", "keyof", "is", "global",
    "namespace", "event", "message", "module", "from", "as", "_"};
// clang-format on

consteval NameId word(std::string_view text) {
  NameId index = 0;
  while (kWords.at(index) != text) ++index;
  return kArg + 1 + index;
}

struct Span {
  uint32_t at = 0;
  uint32_t end = 0;
};

// The type of a Declare, of a Vararg parameter or of a Function's result; for any other node, the
// type that it is cast to.
struct Annotation {
  NodeId node = 0;
  Span type;
};

struct Decorator {
  Span span;
  NodeId path = 0;        // a name, or a Field
  NodeId expression = 0;  // the same, or a Call of it
};

// An enum's member, or a name that is imported.
struct Entry {
  NameId name = 0;
  uint32_t at = 0;
  NodeId node = 0;  // the member's value, if it is given; the import's Declare
};

// What a Declaration declares. Beside a form is what Declaration::node holds for it. Ranges of
// forms are tested, so their order matters.
enum class Form : uint8_t {
  Function,  // node: a LocalFunction or FunctionStatement
  Local,     // node: a Local or Destructure
  Const,     // node: a Local
  Class,     // node: the path of its base
  Enum,
  Import,  // node: the specifier
  Alias,
  Interface,
  Overload,  // node: a Function without a Block, as for all that has no body
  // After `declare`, or inside something that is.
  AmbientFunction,  // path: its name
  AmbientValue,
  AmbientClass,
  Message,  // an event too
  Namespace,
  Module,  // node: the specifier
  // Members.
  Field,  // node: its initializer
  Method,
  Constructor,
  Getter,
  Setter,
};

enum Modifier : uint16_t {
  kPublic = 1 << 0,
  kProtected = 1 << 1,
  kPrivate = 1 << 2,
  kStatic = 1 << 3,
  kReadonly = 1 << 4,
  kOverride = 1 << 5,
  kAbstract = 1 << 6,
  kOverload = 1 << 7,
  kExported = 1 << 8,
  kAmbient = 1 << 9,
  kMayBeNil = 1 << 10,     // a field written with `?:`
  kTypesOnly = 1 << 11,    // `import type`
  kWholeModule = 1 << 12,  // `import * as`
  kOrderOnly = 1 << 13,    // `import _`
};

using DeclarationId = uint32_t;

// A member of a class, or a statement that declares something in a way that Lua cannot: a class, an
// import, or a function that is exported or decorated. Its statement in the tree is a Declared
// node.
struct Declaration {
  Form form = Form::Local;
  uint16_t modifiers = 0;
  NameId name = kNoName;
  uint32_t name_at = 0;
  uint32_t at = 0;  // after its decorators
  uint32_t end = 0;
  NodeId node = 0;
  NodeId path = 0;
  Span type;  // of a Field, an Alias or an AmbientValue; what a Class implements
  std::vector<Decorator> decorators;
  std::vector<Entry> entries;
  std::vector<DeclarationId> members;

  bool has(int modifier) const { return (modifiers & modifier) != 0; }
};

// What a `.wowlua` file has that the tree has no nodes for. Keeping it apart leaves the tree of a
// Lua file small. In the tree that goes with it no name is resolved yet: each is a Global.
struct Syntax {
  Diagnostics errors;
  bool is_plain = true;  // all of it is Lua 5.1
  bool is_module = false;
  std::vector<Span> erased;  // text that lowering leaves out, such as types; in order
  std::vector<Annotation> annotations;
  std::vector<std::pair<NodeId, uint16_t>> properties;  // kProperty parameters, with modifiers
  std::vector<Declaration> declarations;
};

// Parses `.wowlua`, going on after an error where it can. The tree is then of no use.
Tree parse(std::string_view source, Syntax& syntax);

}  // namespace wowlua::syntax::dialect
