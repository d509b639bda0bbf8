#include <algorithm>
#include <cctype>
#include <ranges>
#include <stdexcept>

#include "handlers.h"

namespace wowlua::client {

std::string_view codes_page();  // docs/diagnostics.md

// Prints a section of the manual's page, or with no code named, its headings.
int run_explain(Arguments& arguments, Terminal& terminal) {
  std::string wanted = arguments.subject;
  std::ranges::transform(wanted, wanted.begin(), ::toupper);
  std::string text;
  for (const auto piece :
       std::views::split(codes_page(), std::string_view("\n## ")) | std::views::drop(1)) {
    const std::string_view section(piece);
    if (wanted.empty()) text += section.substr(0, section.find('\n') + 1);
    if (section.starts_with(wanted + ':')) text = section;
  }
  if (text.empty())
    throw std::runtime_error("there is no code " + wanted + "; `wowlua explain` lists them");
  terminal.show(protocol::Output{text});
  return protocol::kSuccess;
}

}  // namespace wowlua::client
