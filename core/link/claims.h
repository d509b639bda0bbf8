#pragma once

#include <string>
#include <vector>

#include "flavors.h"
#include "lower/claim.h"

// What the files of an addon register with the standard library, taken together.
namespace wowlua::link {

// A claim, with the flavors that load the file which makes it.
struct FlavorClaim {
  FlavorSet flavors = 0;
  lower::Claim claim;
};

// An error for each claim to something that an earlier one has on the same flavor.
Diagnostics find_clashes(const std::vector<FlavorClaim>& claims);

// The text of `Bindings.xml` for all flavors; empty if there is no binding. With `guarded`, some
// flavor lacks the table that it calls.
std::string write_bindings(const std::string& addon, const std::vector<FlavorClaim>& claims,
                           bool guarded);

}  // namespace wowlua::link
