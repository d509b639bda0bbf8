#pragma once

#include "pipeline/inputs.h"
#include "support/remote.h"
#include "vcs/programs.h"

// Libraries' repositories, each checked out once for each pin, and then never changed.
namespace wowlua::vcs {

// With the address made absolute, if it is a folder's.
Remote resolve_remote(Remote remote, const std::string& root);
std::string checkout_folder(const std::string& home, const Remote& remote, const std::string& pin);

// Whether it is there, and as it was fetched.
bool is_intact(pipeline::Inputs& checkout);

// Makes sure that checkout_folder() is intact, for `pin` or else for the newest that the remote
// has. Gives that pin. Throws Failure with a code and the reason alone, and then leaves nothing
// behind.
std::string fetch_remote(const VcsPrograms& programs, const std::string& home, const Remote& remote,
                         std::string pin);

}  // namespace wowlua::vcs
