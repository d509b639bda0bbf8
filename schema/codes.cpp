#include "codes.h"

namespace wowlua {

std::string_view codes_page();

std::vector<Code> all_codes() {
  constexpr std::string_view kHeading = "\n## ";
  const std::string_view page = codes_page();
  std::vector<Code> codes;
  for (size_t at = page.find(kHeading); at != std::string_view::npos;) {
    const size_t start = at + kHeading.size();
    const size_t colon = page.find(": ", start);
    const size_t body = page.find("\n\n", colon);
    at = page.find(kHeading, body);
    const std::string_view text = page.substr(0, at).substr(body + 2);
    codes.push_back({page.substr(start, colon - start), page.substr(colon + 2, body - colon - 2),
                     text.substr(0, text.size() - 1)});
  }
  return codes;
}

}  // namespace wowlua
