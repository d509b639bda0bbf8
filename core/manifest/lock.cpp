#include "manifest/lock.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "json/decode.h"
#include "manifest/source_tree.h"
#include "manifest/validate.h"
#include "support/credentials.h"

namespace wowlua::manifest {
namespace {

constexpr uint32_t kLockFormat = 1;

bool is_ours(const std::string& source) {
  return source.starts_with("git+") || source.starts_with("svn+") || source.starts_with("path+");
}

Lock decode_lock(const Json& json, const std::string& path) {
  Lock lock{{.exists = true}};
  Report report{path, lock.problems};
  if (const Json& format = json["version"]; format.number > kLockFormat) {
    report.fail(
        E4320,
        std::format("the lock has format {}, and this wowlua reads {}", format.text, kLockFormat),
        format.span, "use a newer wowlua, or delete the lock");
  } else if (validate_lock(json, report)) {
    decode_into<LockKeys>(json, lock);
  }
  return lock;
}

}  // namespace

std::shared_ptr<const Lock> SourceTree::lock(const std::string& path) {
  return std::make_shared<const Lock>(parse_file(*this, path, decode_lock));
}

std::vector<uint32_t> Lock::interfaces(FlavorId flavor) const {
  const auto* pinned = pinned_interfaces->for_flavor(flavor);
  if (pinned && !pinned->value.empty()) return pinned->value;
  return {flavor_table()[flavor].interface_number};
}

std::optional<LockedPackage> Lock::find(const std::string& source) const {
  for (const LockEntry& entry : *packages) {
    // An earlier release wrote addresses whole.
    const std::string text = without_credentials(*entry.source);
    if (!text.starts_with(source) || text.rfind('#') != source.size()) continue;
    return LockedPackage{*entry.name, *entry.version, source, text.substr(source.size() + 1)};
  }
  return std::nullopt;
}

std::optional<std::string> Lock::update(const Interfaces& numbers,
                                        const std::vector<LockedPackage>& found) const {
  bool same_pins = pinned_interfaces->size() == numbers.size();
  Json pins = Json::object();
  for (const auto& [flavor, own] : numbers) {
    const auto* old = pinned_interfaces->for_flavor(flavor);
    same_pins = same_pins && old && old->value == own;
    pins.add(flavor_name(flavor), Json(own));
  }

  // What other tools have written stays: their kinds of source, and checksums.
  std::multimap<std::string, Json> entries;  // by name and source
  std::map<std::string, Json> checksums;     // by source
  std::set<std::string> before;
  for (const LockEntry& old : *packages) {
    checksums[without_credentials(*old.source)] = *old.checksum;
    const std::string& gist = *before.insert(*old.name + ' ' + *old.source).first;
    if (!is_ours(*old.source) && !std::ranges::contains(found, *old.name, &LockedPackage::name))
      entries.emplace(gist, old.whole);
  }
  for (const LockedPackage& package : found) {
    const std::string source = package.source + (package.pin.empty() ? "" : "#" + package.pin);
    if (!is_json_text(source)) {
      throw Failure{diagnose(E4002, std::format("the path of `{}` is not UTF-8", package.name))};
    }
    Json& entry = entries.emplace(package.name + ' ' + source, Json())->second;
    entry.add("name", Json(package.name));
    entry.add("version", Json(package.version));
    entry.add("source", Json(source));
    if (checksums[source]) entry.add("checksum", checksums[source]);
    entry.add("dependencies", Json(Strings(std::from_range, package.dependencies)));
    entry.add("used-by", Json(Strings(std::from_range, package.used_by)));
  }
  if (*format == kLockFormat && same_pins &&
      before == std::set<std::string>(std::from_range, std::views::keys(entries)))
    return std::nullopt;

  Json lock;
  lock.add("version", Json(kLockFormat));
  Json& table = lock.member("flavor-table");
  table.add("version",
            same_pins && table_version.given ? Json(*table_version) : Json(kFlavorTableVersion));
  table.add("interfaces", std::move(pins));
  lock.add("packages", Json::of(Json::Kind::Array)).items.assign_range(std::views::values(entries));
  return write_json(lock);
}

}  // namespace wowlua::manifest
