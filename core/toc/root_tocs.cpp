#include "toc/root_tocs.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <format>
#include <map>
#include <set>

#include "support/path.h"
#include "support/text.h"
#include "toc/conditions.h"

namespace wowlua::toc {
namespace {

constexpr FlavorId kStandard = 0;

std::string_view stem_of(std::string_view file) { return file.substr(0, file.size() - 4); }

std::string choose_name(const std::vector<DirEntry>& tocs, const std::string& folder_name,
                        const std::string& package_as) {
  std::map<std::string, std::pair<std::string_view, int>> stems;  // a spelling, and its TOCs
  for (const DirEntry& toc : tocs) {
    const std::string_view stem = stem_of(toc.name);
    const std::string_view base = stem.substr(0, stem.size() - flavor_suffix(stem).size());
    auto& plain = stems[lowercase(stem)];
    plain = {stem, plain.second + 1};
    if (base != stem) ++stems.try_emplace(lowercase(base), base, 0).first->second.second;
  }
  if (stems.contains(lowercase(package_as))) return package_as;
  const auto merit = [&](const auto& each) {
    const auto& [stem, count] = each.second;
    return std::tuple(count, equal_ignoring_case(stem, folder_name), SIZE_MAX - stem.size());
  };
  return std::string(std::ranges::max_element(stems, {}, merit)->second.first);
}

std::vector<uint32_t> interface_numbers(std::string_view value) {
  constexpr std::string_view kKeyword = "@toc-version-";
  std::vector<uint32_t> numbers;
  for (const std::string_view word : split(value, ",; \t")) {
    uint32_t number = 0;
    if (word[0] == '#') break;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc()) {
      numbers.push_back(number);
    } else if (word.starts_with(kKeyword) && word.ends_with('@')) {
      const auto game =
          packager_game(word.substr(kKeyword.size(), word.size() - kKeyword.size() - 1));
      if (game) numbers.push_back(flavor_table()[*game].interface_number);
    }
  }
  return numbers;
}

// What a TOC says of the clients that it is for.
struct Audience {
  std::string_view suffix;
  std::vector<uint32_t> written;  // on its `## Interface` lines
  std::map<FlavorId, std::vector<uint32_t>> interfaces;
  FlavorSet admitted = kEveryFlavor;
};

Audience read_audience(const TocFile& toc, std::string_view suffix) {
  Audience audience{suffix};
  for (const TocLine& line : toc.directives) {
    const std::optional<TocField> field = parse_field(line.text);
    if (!field) continue;
    if (is_interface_key(field->key)) {
      const size_t dash = field->key.find('-');
      const auto game =
          dash == std::string::npos ? std::nullopt : packager_game(field->key.substr(dash + 1));
      for (const uint32_t number : interface_numbers(field->value)) {
        if (!game) audience.written.push_back(number);
        // The number is the better witness: `Interface-Classic` has meant several games.
        const auto flavor = flavor_of_interface(number);
        if (flavor) audience.interfaces[*flavor].push_back(number);
      }
    } else if (find_conditions(field->value).empty()) {
      audience.admitted &= admitted_flavors(field->key, field->value).value_or(audience.admitted);
    }
  }
  return audience;
}

FlavorSet served_flavors(const Audience& audience, bool only_toc) {
  const FlavorSet readers = suffix_flavors(audience.suffix) & audience.admitted;
  FlavorSet flavors = 0;
  for (const auto& each : audience.interfaces) flavors |= flavor_bit(each.first) & readers;
  if (flavors != 0 || readers == 0) return flavors;
  if (audience.suffix.empty() && !audience.written.empty() && !only_toc) return 0;  // a stub
  // With no number to go by, it is for the game that its name first meant.
  return readers & flavor_bit(kStandard) ? flavor_bit(kStandard) : std::bit_floor(readers);
}

std::optional<size_t> choose_toc(const std::vector<Audience>& audiences, FlavorId flavor) {
  const auto find = [&](std::string_view suffix) -> std::optional<size_t> {
    for (size_t i = 0; i < audiences.size(); ++i) {
      if (equal_ignoring_case(audiences[i].suffix, suffix)) return i;
    }
    return std::nullopt;
  };
  const Flavor& row = flavor_table()[flavor];
  std::optional<size_t> chosen;
  for (const std::string_view suffix : row.toc_suffixes) {
    if (!chosen) chosen = find(suffix);
  }
  if (!chosen) chosen = find("");
  if (is_one_of(row.suffix, row.toc_suffixes)) return chosen;
  // A suffix that few clients know yet serves only where the others have nothing meant for them.
  if (chosen && audiences[*chosen].interfaces.contains(flavor)) return chosen;
  const std::optional<size_t> own = find(row.suffix);
  const std::optional<size_t> dashed = find("-" + std::string(row.variable));
  return own ? own : dashed ? dashed : chosen;
}

std::vector<uint32_t> interfaces_of(const Audience& audience, FlavorId flavor) {
  const auto own = audience.interfaces.find(flavor);
  std::vector<uint32_t> numbers = own != audience.interfaces.end() ? own->second : audience.written;
  std::set<uint32_t> seen{0};
  std::erase_if(numbers, [&](uint32_t number) { return !seen.insert(number).second; });
  if (numbers.empty()) numbers.push_back(flavor_table()[flavor].interface_number);
  return numbers;
}

}  // namespace

std::vector<DirEntry> list_tocs(Snapshot& snapshot, const std::string& folder) {
  return snapshot.list(folder, [](const DirEntry& entry) {
    return !entry.folder && !entry.name.starts_with('.') && has_extension(entry.name, ".toc");
  });
}

std::optional<FlavorId> packager_game(std::string_view name) {
  for (const Flavor& flavor : flavor_table()) {
    if (is_one_of(name, flavor.packager_names)) return find_flavor(flavor.name);
  }
  return find_flavor(name);
}

std::string infer_name(Snapshot& snapshot, const std::string& folder_name,
                       const std::string& package_as) {
  const std::vector<DirEntry> tocs = list_tocs(snapshot, "");
  return tocs.empty() ? "" : choose_name(tocs, folder_name, package_as);
}

std::vector<std::string> addon_folders(Snapshot& snapshot) {
  std::vector<std::string> addons;
  const auto visible = [](const DirEntry& entry) {
    return entry.folder && !entry.name.starts_with('.');
  };
  for (const DirEntry& folder : snapshot.list("", visible)) {
    if (!list_tocs(snapshot, folder.name).empty()) addons.push_back(folder.name);
  }
  return addons;
}

std::optional<std::string> library_toc(Snapshot& snapshot, FlavorId flavor) {
  const std::vector<DirEntry> tocs = list_tocs(snapshot, "");
  if (tocs.size() == 1) return tocs[0].name;
  const std::string name = infer_name(snapshot, "", "");
  std::vector<Audience> audiences;
  for (const DirEntry& toc : tocs) {
    if (!starts_with_ignoring_case(toc.name, name)) return std::nullopt;
    audiences.push_back({stem_of(toc.name).substr(std::min(name.size(), toc.name.size() - 4))});
  }
  const std::optional<size_t> chosen = choose_toc(audiences, flavor);
  return chosen ? std::optional(tocs[*chosen].name) : std::nullopt;
}

bool is_interface_key(std::string_view key) {
  constexpr std::string_view kPrefix = "Interface-";
  return equal_ignoring_case(key, "Interface") ||
         (starts_with_ignoring_case(key, kPrefix) && packager_game(key.substr(kPrefix.size())));
}

RootTocs read_root_tocs(Snapshot& snapshot, const std::string& folder_name,
                        const std::string& package_as, Diagnostics& diagnostics) {
  const std::vector<DirEntry> names = list_tocs(snapshot, "");
  if (names.empty()) {
    throw Failure{diagnose(E5002, "this folder has no TOC file and no wowlua.json", {},
                           "run wowlua in an addon's folder, or in a folder of addons")};
  }
  RootTocs result{choose_name(names, folder_name, package_as)};
  std::vector<Audience> audiences;
  for (const DirEntry& entry : names) {
    const std::string_view stem = stem_of(entry.name);
    const std::string_view suffix = stem.substr(std::min(result.name.size(), stem.size()));
    if (starts_with_ignoring_case(stem, result.name) &&
        (suffix.empty() || suffix == flavor_suffix(stem))) {
      audiences.push_back(read_audience(
          with_all_blocks(result.files.emplace_back(read_toc(snapshot, entry.name))), suffix));
    } else {
      diagnostics.push_back(note(
          std::format("skipped {}: no client reads it for the addon {}", entry.name, result.name),
          {entry.name}));
    }
  }

  FlavorSet served = 0;
  for (const Audience& audience : audiences)
    served |= served_flavors(audience, audiences.size() == 1);
  std::vector<bool> used(audiences.size());
  for (FlavorId id = 0; id < flavor_table().size(); ++id) {
    const std::optional<size_t> toc = choose_toc(audiences, id);
    if (!toc || !(served & audiences[*toc].admitted & flavor_bit(id))) continue;
    result.flavors.push_back({id, *toc, interfaces_of(audiences[*toc], id)});
    used[*toc] = true;
  }
  if (result.flavors.empty()) {
    throw Failure{diagnose(E4004, "no TOC file of this addon admits any flavor of the game",
                           {result.files[0].path}, "check its `## AllowLoadGameType` line")};
  }
  for (size_t i = 0; i < audiences.size(); ++i) {
    const std::string& path = result.files[i].path;
    if (used[i]) continue;
    if (audiences[i].suffix.empty() && audiences[i].interfaces.empty() && result.fallback.empty()) {
      result.fallback = path;
    } else {
      diagnostics.push_back(note(
          std::format("skipped {}: the clients that it names read another TOC", path), {path}));
    }
  }
  return result;
}

}  // namespace wowlua::toc
