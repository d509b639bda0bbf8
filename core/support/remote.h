#pragma once

#include <string>

namespace wowlua {

// Where a library is fetched from, whether a manifest or `.pkgmeta` names it.
struct Remote {
  bool svn = false;
  std::string url;
  std::string selector;  // `tag`, `branch` or `rev`; empty for the default branch
  std::string ref;
  std::string subdir;
  bool submodules = false;  // or svn's externals
};

// As the lock spells it, without the pin or any credentials.
std::string source_text(const Remote& remote);
// Whether the address is a plain path, and whether it is that or a `file:` URL.
bool is_folder_address(std::string_view url);
bool is_local_address(std::string_view url);
// Its address without any credentials, for all that is shown or stored.
std::string shown_url(const Remote& remote);
// Equal for two spellings of one place, whatever their refs.
std::string remote_identity(const Remote& remote);
// Why it may not be handed to git or svn; empty if it may.
std::string remote_problem(const Remote& remote);
// A commit; for svn a revision, after `<tag>@` where the tag was `latest`.
bool is_pin(const Remote& remote, std::string_view pin);

}  // namespace wowlua
