// Classes and interfaces, with their members.
#include <utility>

#include "syntax/parser.h"

namespace wowlua {

using namespace dialect;

uint16_t Parser::modifier_of(NameId name) {
  switch (name) {
    case word("public"): return kPublic;
    case word("protected"): return kProtected;
    case word("private"): return kPrivate;
    case word("static"): return kStatic;
    case word("readonly"): return kReadonly;
    case word("override"): return kOverride;
    case word("abstract"): return kAbstract;
    case word("overload"): return kOverload;
    default: return 0;
  }
}

void Parser::class_declaration(Declaration& declared, Form form, uint32_t opener) {
  name_it(declared, form);
  generics();
  const auto supertypes = [&] {
    declared.type.at = current_.at;
    do {
      type();
    } while (accept(Token::Comma));
    declared.type.end = previous_end_;
  };
  // A field may have either name.
  const auto accept_clause = [&](NameId clause) {
    return is_word(clause) && lexer_.look_ahead().token == Token::Name && accept_word(clause);
  };
  if (accept_clause(word("extends"))) {
    if (form == Form::Interface) {
      supertypes();
    } else {
      declared.node = dotted_name();
      type_arguments();
    }
  }
  if (form != Form::Interface && accept_clause(word("implements"))) supertypes();
  while (!ends_block()) declared.members.push_back(class_member(form != Form::Class));
  expect_closer(Token::End, "`end`", opener);
}

DeclarationId Parser::class_member(bool is_ambient) {
  Declaration declared{.decorators = decorators()};
  if (ends_block()) fail("E0109", "a decorator must come before a member");
  declared.at = current_.at;
  if (is_ambient) declared.modifiers |= kAmbient;
  Token next = Token::EndOfFile;
  while (is(Token::Name)) {
    next = lexer_.look_ahead().token;
    const uint16_t modifier = modifier_of(current_.name);
    if (modifier == 0 || (next != Token::Name && next != Token::Function)) break;
    declared.modifiers |= modifier;
    advance();
  }
  const uint32_t at = current_.at;
  Signature signature = Signature::Body;
  if (accept(Token::Function)) {
    name_it(declared, Form::Method);
  } else if (is_word(word("constructor")) && next == Token::OpenParen) {
    name_it(declared, Form::Constructor);
    signature = Signature::Constructor;
  } else if ((is_word(word("get")) || is_word(word("set"))) && next == Token::Name) {
    name_it(declared, expect_name().name == word("get") ? Form::Getter : Form::Setter);
  } else {
    field(declared);
    return keep(std::move(declared));
  }
  if (declared.has(kAbstract | kOverload)) signature = Signature::Bare;
  declared.node =
      dialect_function(at, !declared.has(kStatic), is_ambient ? Signature::Ambient : signature);
  return keep(std::move(declared));
}

void Parser::field(Declaration& declared) {
  if (!is(Token::Name)) fail_expected("a member, or `end`");
  name_it(declared, Form::Field);
  if (accept(Token::OptionalColon)) {
    declared.modifiers |= kMayBeNil;
  } else {
    expect(Token::Colon, "`:` and the field's type");
  }
  declared.type = type();
  if (declared.has(kAmbient) || !accept(Token::Assign)) return;
  const FunctionState outer =
      std::exchange(function_, {.id = function_.id, .vararg = false, .initializer = true});
  declared.node = expression();
  function_ = outer;
}

}  // namespace wowlua
