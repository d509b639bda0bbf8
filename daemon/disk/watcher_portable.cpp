#include "disk/watcher.h"

// POSIX has no file events, so nothing is watched and everything is swept.
namespace wowlua::disk {

const char* const Watcher::kName = "polling";
const bool Watcher::kIgnoresCase = false;
const bool Watcher::kWatchesFiles = false;

size_t Watcher::users_limit() { return SIZE_MAX; }

bool Watcher::is_being_written(const std::string& /*file*/) { return false; }

struct Watcher::System {};

Watcher::Watcher(Allowance& allowance) : allowance_(allowance) {}

Watcher::~Watcher() = default;

system::Native Watcher::descriptor() const { return -1; }

std::optional<int> Watcher::watch_folder(const std::string& /*folder*/) { return std::nullopt; }

std::optional<int> Watcher::watch_file(const std::string& /*file*/) { return std::nullopt; }

void Watcher::unwatch(int /*watch*/) {}

void Watcher::drain() {}

}  // namespace wowlua::disk
