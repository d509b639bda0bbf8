#pragma once

#include <string>

// JSON holds only Unicode, while a path or a variable may hold any bytes. So in a request, each
// byte that is not part of a UTF-8 character travels as the private character U+10FF00 + its value.
// A real character from that range travels as four such bytes, so that nothing is ambiguous.
namespace wowlua::protocol {

void escape_bytes(std::string& text);
void restore_bytes(std::string& text);

}  // namespace wowlua::protocol
