#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "codes.h"
#include "handlers.h"

namespace wowlua {

int run_explain(Arguments& arguments, Terminal& terminal) {
  std::string wanted = arguments.subject;
  std::ranges::transform(wanted, wanted.begin(), ::toupper);
  std::string text;
  for (const Code& code : all_codes()) {
    if (!wanted.empty() && code.name != wanted) continue;
    text.append(code.name).append(": ").append(code.title).append("\n");
    if (!wanted.empty()) text.append("\n").append(code.text).append("\n");
  }
  if (text.empty())
    throw std::runtime_error("there is no code " + wanted + "; `wowlua explain` lists them");
  terminal.show(protocol::Output{text});
  return protocol::kSuccess;
}

}  // namespace wowlua
