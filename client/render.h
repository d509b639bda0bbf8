#pragma once

#include <string>

#include "arguments.h"

namespace wowlua::client {

struct Style {
  bool color = false;

  std::string paint(const char* code, std::string_view text) const;
};

// As whole lines.
std::string render(const protocol::Diagnostic& diagnostic, MessageFormat format, Style style);
std::string render(const protocol::Status& status, Style style);

// With no control characters: a file's name or text must not be able to steer the terminal.
std::string printable(std::string_view text);

}  // namespace wowlua::client
