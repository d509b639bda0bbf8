#include <filesystem>

#include "endpoint.h"

namespace wowlua {

std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace wowlua
