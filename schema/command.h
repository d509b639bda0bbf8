#pragma once

#include <cstdint>
#include <string_view>

namespace wowlua {

// What the client and the daemon must agree on about a row of command_table.h.
struct Command {
  enum class Scope : uint8_t {
    Client,   // `wowlua` runs it, and no daemon knows it
    Service,  // about the daemon or its cache; no daemon is left running for it
    Project,  // the daemon runs it on the thread of the request's project
  };

  enum Trait : uint8_t {
    // Doing it twice is as good as once, so it is sent again if the daemon dies before its answer.
    kRepeatable = 1,
    // If the request has `watch`, it runs again on every change until its client leaves.
    kWatches = 2,
    // Its project is the request's directory, and not the nearest project above that.
    kInThisFolder = 4,
    // It fails if no daemon is running, and does not replace one of another version.
    kNeedsRunningDaemon = 8,
  };

  std::string_view name;  // also its method; `cache/clear` is typed as `wowlua cache clear`
  Scope scope;
  int traits;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// Null if there is none.
const Command* find_command(std::string_view name);

}  // namespace wowlua
