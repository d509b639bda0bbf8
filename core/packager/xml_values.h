#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace wowlua::packager {

// Fills the packager's value keywords in an XML text. The text of an element is Lua to the client,
// so there a value is spelled to stay text in both languages.
std::string fill_xml_values(std::string_view xml, const std::map<std::string, std::string>& values,
                            Diagnostics& diagnostics);

}  // namespace wowlua::packager
