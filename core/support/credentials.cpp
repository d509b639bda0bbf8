#include "support/credentials.h"

#include <algorithm>

#include "support/text.h"

namespace wowlua {
namespace {

std::string hide_credentials(std::string_view text, bool masked) {
  std::string result;
  size_t done = 0;
  const auto hide = [&](size_t begin, size_t end) {
    result.append(text.substr(done, begin - done)).append(masked ? end - begin : 0, '*');
    done = end;
  };
  for (size_t at = text.find("://"); at != kNotFound;) {
    const std::string_view scheme = text.substr(0, at);
    const bool web =
        ends_with_ignoring_case(scheme, "http") || ends_with_ignoring_case(scheme, "https");
    const size_t start = at + 3;
    const size_t end = std::min(text.find_first_of(" \t\r\n\"<>`", start), text.size());
    std::string_view address = text.substr(start, end - start);
    at = text.find("://", start);
    // The next address may follow with no space between.
    if (at < end) address = address.substr(0, at - start);

    const std::string_view host = address.substr(0, address.find('/'));
    const size_t colon = host.find(':');
    size_t user_end = host.rfind('@');
    // A password may hold a slash that should have been escaped. A port is all digits.
    if (user_end == kNotFound && colon != kNotFound && !host.starts_with('[') &&
        host.find_first_not_of("0123456789", colon + 1) != kNotFound) {
      user_end = address.find('@');
    }
    if (user_end != kNotFound && web) hide(start, start + user_end + 1);
    if (user_end != kNotFound && !web && colon < user_end) hide(start + colon, start + user_end);

    const size_t query = address.find('?', user_end == kNotFound ? 0 : user_end);
    const std::string parameters = lowercase(address.substr(std::min(query, address.size())));
    const auto is_secret = [&](std::string_view word) { return parameters.contains(word); };
    if (web && std::ranges::any_of(split("token= key= password= secret=", " "), is_secret))
      hide(start + query, start + std::min(address.find_first_of("#'", query), address.size()));
  }
  return result.append(text.substr(done));
}

}  // namespace

std::string without_credentials(std::string_view text) { return hide_credentials(text, false); }

std::string mask_credentials(std::string_view text) { return hide_credentials(text, true); }

}  // namespace wowlua
