#include "project/lock.h"

#include <algorithm>
#include <format>

#include "project/manifest.h"
#include "project/toc_file.h"
#include "project/validate.h"
#include "support/credentials.h"

namespace wowlua {
namespace {

constexpr uint32_t kFormat = 1;

Json names(const std::set<std::string>& set) {
  return Json(std::vector<std::string>(set.begin(), set.end()));
}

bool is_ours(const Json& package) {
  const std::string& source = package["source"].text;
  return source.starts_with("git+") || source.starts_with("svn+") || source.starts_with("path+");
}

}  // namespace

Lock::Lock(Snapshot& snapshot, const std::string& path, Diagnostics& diagnostics) {
  const auto bytes = read_text(snapshot, path, "E4001");
  if (!bytes) return;
  Report report{path, diagnostics};
  Json json = parse_json(*bytes, path);
  if (json["version"].number > kFormat) {
    report.fail("E4320",
                std::format("the lock has format {}, and this wowlua reads {}",
                            json["version"].text, kFormat),
                json["version"].span, "use a newer wowlua, or delete the lock");
  } else if (validate_lock(json, report)) {
    json_ = std::move(json);
  }
}

std::vector<uint32_t> Lock::interfaces(FlavorId flavor) const {
  std::vector<uint32_t> pinned = for_flavor(json_["flavor-table"]["interfaces"], flavor).integers();
  if (pinned.empty()) pinned.push_back(flavor_table()[flavor].interface_number);
  return pinned;
}

std::optional<LockedPackage> Lock::find(const std::string& source) const {
  for (const Json& package : json_["packages"].items) {
    // An earlier release wrote addresses whole.
    const std::string text = without_credentials(package["source"].text);
    if (!text.starts_with(source) || text.rfind('#') != source.size()) continue;
    return LockedPackage{package["name"].text, package["version"].text, source,
                         text.substr(source.size() + 1)};
  }
  return std::nullopt;
}

std::optional<std::string> Lock::update(const Interfaces& interfaces,
                                        std::vector<LockedPackage> packages) const {
  const Json& old_pins = json_["flavor-table"]["interfaces"];
  bool same_pins = old_pins.items.size() == interfaces.size();
  Json pins = Json::object();
  for (const auto& [flavor, numbers] : interfaces) {
    same_pins = same_pins && for_flavor(old_pins, flavor).integers() == numbers;
    pins.add(flavor_name(flavor), Json(numbers));
  }

  // What other tools have written stays: their kinds of source, and checksums.
  Json list = Json::of(Json::Kind::Array);
  std::map<std::string, const Json*> by_source;
  std::set<std::string> before;
  const auto gist = [](const Json& each) { return each["name"].text + ' ' + each["source"].text; };
  for (const Json& old : json_["packages"].items) {
    by_source[without_credentials(old["source"].text)] = &old;
    before.insert(gist(old));
    const auto replaces = [&](const LockedPackage& each) { return each.name == old["name"].text; };
    if (!is_ours(old) && std::ranges::none_of(packages, replaces)) list.items.push_back(old);
  }
  for (const LockedPackage& package : packages) {
    const std::string source = package.source + (package.pin.empty() ? "" : "#" + package.pin);
    if (!is_json_text(source)) {
      throw Failure{error("E4002", std::format("the path of `{}` is not UTF-8", package.name))};
    }
    Json& entry = list.items.emplace_back();
    entry.add("name", Json(package.name));
    entry.add("version", Json(package.version));
    entry.add("source", Json(source));
    const auto old = by_source.find(source);
    if (old != by_source.end() && (*old->second)["checksum"]) {
      entry.add("checksum", (*old->second)["checksum"]);
    }
    entry.add("dependencies", names(package.dependencies));
    entry.add("used-by", names(package.used_by));
  }
  std::ranges::stable_sort(list.items, {}, gist);
  std::set<std::string> after;
  for (const Json& entry : list.items) after.insert(gist(entry));
  if (json_["version"].number == kFormat && same_pins && before == after) return std::nullopt;

  Json lock;
  lock.add("version", Json(kFormat));
  const Json& table = json_["flavor-table"]["version"];
  lock.member("flavor-table")
      .add("version", same_pins && table ? table : Json(kFlavorTableVersion));
  lock.member("flavor-table").add("interfaces", std::move(pins));
  lock.add("packages", std::move(list));
  return write_json(lock);
}

}  // namespace wowlua
