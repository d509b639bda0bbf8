#include "support/remote.h"

#include <algorithm>

#include "support/credentials.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

bool has_control(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
}

bool is_made_of(std::string_view text, std::string_view bytes) {
  return !text.empty() && text.find_first_not_of(bytes) == std::string_view::npos;
}

constexpr std::string_view kDecimalDigits = "0123456789";

}  // namespace

std::string source_text(const Remote& remote) {
  std::vector<std::string> query;
  if (!remote.selector.empty()) query.push_back(remote.selector + '=' + remote.ref);
  if (!remote.subdir.empty()) query.push_back("subdir=" + remote.subdir);
  if (remote.submodules) query.emplace_back(remote.svn ? "externals=true" : "submodules=true");
  return (remote.svn ? "svn+" : "git+") + shown_url(remote) + (query.empty() ? "" : "?") +
         join(query, "&");
}

// To git, a colon before any slash marks a host or a scheme. A drive's letter is neither.
bool is_folder_address(std::string_view url) {
  const size_t colon = url.find(':');
  return colon == std::string_view::npos || colon == 1 || url.find_first_of("/\\") < colon;
}

bool is_local_address(std::string_view url) {
  return is_folder_address(url) || starts_with_ignoring_case(url, "file:");
}

std::string shown_url(const Remote& remote) { return without_credentials(remote.url); }

std::string remote_identity(const Remote& remote) {
  const std::string shown = shown_url(remote);
  std::string_view url = shown;
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  const size_t scheme = url.find("://");
  const size_t path = scheme == url.npos ? 0 : std::min(url.find('/', scheme + 3), url.size());
  return lowercase(url.substr(0, path)).append(url.substr(path)) + '\n' + remote.subdir;
}

std::string remote_problem(const Remote& remote) {
  // `ext::` and its kin name a program for git to run, and ssh reads a host as an option.
  const size_t helper = remote.url.find("::");
  if (remote.url.empty() || remote.url[0] == '-' || has_control(remote.url) ||
      (helper != std::string::npos && helper < remote.url.find_first_of("/[")) ||
      remote.url.contains("://-") || remote.url.contains("@-")) {
    return "this is not a repository's address";
  }
  if (!remote.selector.empty() &&
      (remote.ref.empty() || remote.ref[0] == '-' || has_control(remote.ref) ||
       (remote.svn && remote.selector == "rev" && !is_made_of(remote.ref, kDecimalDigits)))) {
    return '`' + remote.ref + "` is not a " + remote.selector;
  }
  return leaves_root(remote.subdir) ? "its subfolder leads out of the repository" : "";
}

bool is_pin(const Remote& remote, std::string_view pin) {
  if (!remote.svn)
    return (pin.size() == 40 || pin.size() == 64) && is_made_of(pin, "0123456789abcdef");
  return is_made_of(pin.substr(pin.rfind('@') + 1), kDecimalDigits) && !has_control(pin) &&
         pin.find_first_of("/\\") == std::string_view::npos;
}

}  // namespace wowlua
