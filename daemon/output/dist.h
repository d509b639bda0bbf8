#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The output folder as a whole. The author may keep other things in it.
namespace wowlua::output {

// The ledgers of its other folders, each at that folder's path.
constexpr std::string_view kLedgers = ".wowlua";
constexpr std::string_view kLedgerSuffix = ".ledger";
constexpr std::string_view kPackages = "packages";

// The folders that have a ledger, by their paths in `dist`.
std::vector<std::string> ledgered_folders(const std::string& dist);

// Sees to it that `.gitignore` in `dist` names all that we have written there, and nothing else.
// One that someone has written or edited is left alone. `written` are the paths of this command's
// folders and zips; if it has them all, nothing more is read.
void ignore_outputs(const std::string& dist, const std::vector<std::string>& written,
                    uint32_t umask);
// Deletes `dist` if it holds no more than that file.
void remove_if_unused(const std::string& dist);

}  // namespace wowlua::output
