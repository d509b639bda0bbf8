#include <fmt/core.h>

#include "project/manifest.h"
#include "project/toc_file.h"
#include "project/validate.h"

namespace wowlua {

std::optional<std::string> pin_interfaces(Snapshot& snapshot, Project& project,
                                          Diagnostics& diagnostics) {
  constexpr uint32_t kFormat = 1;
  Json old;
  if (const auto bytes = read_text(snapshot, kLockFile, "E4001")) {
    Report report{kLockFile, diagnostics};
    old = parse_json(*bytes, kLockFile);
    if (old["version"].number > kFormat) {
      report.fail("E4320",
                  fmt::format("the lock has format {}, and this wowlua reads {}",
                              old["version"].text, kFormat),
                  old["version"].span, "use a newer wowlua, or delete the lock");
      return std::nullopt;
    }
    if (!validate_lock(old, report)) return std::nullopt;
  }

  const Json& old_pins = old["flavor-table"]["interfaces"];
  bool changed =
      old["version"].number != kFormat || old_pins.items.size() != project.flavors.size();
  Json pins;
  for (FlavorPlan& flavor : project.flavors) {
    const std::vector<uint32_t> pinned = for_flavor(old_pins, flavor.id).integers();
    if (flavor.interfaces.empty()) flavor.interfaces = pinned;
    if (flavor.interfaces.empty()) flavor.interfaces = {flavor_table()[flavor.id].interface_number};
    changed = changed || flavor.interfaces != pinned;
    pins.add(flavor_name(flavor.id), Json(flavor.interfaces));
  }
  if (!changed) return std::nullopt;

  Json lock;
  lock.add("version", Json(kFormat));
  lock.member("flavor-table").add("version", Json(kFlavorTableVersion));
  lock.member("flavor-table").add("interfaces", std::move(pins));
  lock.add("packages", old["packages"] ? old["packages"] : Json::of(Json::Kind::Array));
  return write_json(lock);
}

}  // namespace wowlua
