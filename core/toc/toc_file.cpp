#include "toc/toc_file.h"

#include "support/folders.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/conditions.h"

namespace wowlua::toc {

Place TocFile::place(const TocLine& line) const {
  return {path, line.line, line.column, line.column + static_cast<uint32_t>(line.text.size())};
}

TocFile read_toc(Snapshot& snapshot, const std::string& path) {
  return parse_toc(path, read_text(snapshot, path, E5002));
}

TocFile with_all_blocks(const TocFile& toc) {
  if (!toc.bytes || toc.bytes->find("#@non-") == std::string::npos) return toc;
  auto text = std::make_shared<std::string>();
  bool inside = false;
  for (std::string_view rest = *toc.bytes; !rest.empty();) {
    const std::string_view line = take_line(rest);
    inside = (inside || line.starts_with("#@non-")) && !line.starts_with("#@end-non-");
    const bool hidden = inside && (line.starts_with("# ") || line.starts_with("#\t"));
    text->append(hidden ? trim(line.substr(1)) : line) += '\n';
  }
  return parse_toc(toc.path, std::move(text));
}

TocFile parse_toc(const std::string& path, std::shared_ptr<const std::string> bytes) {
  TocFile toc{path, std::move(bytes)};
  std::string_view rest = toc.bytes ? without_bom(*toc.bytes) : "";
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view whole = take_line(rest);
    const std::string_view text = trim(whole);
    if (text.empty()) continue;
    const TocLine line{text, number, static_cast<uint32_t>(text.data() - whole.data()) + 1};
    if (whole.starts_with("##")) {
      toc.directives.push_back(line);
    } else if (text[0] != '#') {
      toc.files.push_back(line);
    }
  }
  return toc;
}

std::optional<TocField> parse_field(std::string_view line) {
  if (!line.starts_with("##") || line.starts_with("###")) return std::nullopt;
  line.remove_prefix(2);
  size_t colon = line.find(':');
  // Conditions may stand before the key or its colon, and have colons of their own.
  for (const Condition& condition : find_conditions(line)) {
    const auto start = static_cast<size_t>(condition.text.data() - line.data());
    if (start > colon) break;
    if (colon < start + condition.text.size())
      colon = line.find(':', start + condition.text.size());
  }
  if (colon == std::string_view::npos) return std::nullopt;
  LoadEntry key = split_conditions(line.substr(0, colon));
  if (key.path.empty()) return std::nullopt;
  return TocField{std::move(key.path),
                  entry_text({std::string(trim(line.substr(colon + 1))), key.conditions})};
}

std::optional<TocField> decide_field(TocField field, FlavorId flavor) {
  std::optional<std::string> value = decide_conditions(field.value, flavor);
  if (!value) return std::nullopt;
  field.value = std::move(*value);
  field.overlong = field_line(field).size() > kTocLineLimit;
  return field;
}

FlavorSet suffix_flavors(std::string_view suffix) {
  FlavorSet flavors = 0;
  for (size_t id = 0; id < flavor_table().size(); ++id) {
    const Flavor& flavor = flavor_table()[id];
    if (suffix.empty() || is_one_of(suffix, flavor.toc_suffixes) ||
        is_one_of(suffix.substr(1), {flavor.variable})) {
      flavors |= flavor_bit(id);
    }
  }
  return flavors;
}

std::string_view flavor_suffix(std::string_view stem) {
  const size_t at = stem.find_last_of("_-");
  return at != kNotFound && at > 0 && suffix_flavors(stem.substr(at)) != 0 ? stem.substr(at) : "";
}

bool is_bindings_file(std::string_view name) {
  if (!has_extension(name, ".xml")) return false;
  name.remove_suffix(4);
  name.remove_suffix(flavor_suffix(name).size());
  return equal_ignoring_case(name, "Bindings");
}

}  // namespace wowlua::toc
