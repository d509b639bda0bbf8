#include "project/loading.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "support/path.h"
#include "support/text.h"

namespace wowlua::project {
namespace {

std::string author_names(const json::Strings& authors) {
  json::Strings names;
  for (const std::string_view author : authors) {
    const std::string_view name = trim(author.substr(0, author.find('<')));
    if (!name.empty()) names.emplace_back(name);
  }
  return join(names, ", ");
}

std::string addon_names(const OtherAddons& addons, FlavorId flavor) {
  json::Strings names;
  for (const auto& addon : addons) {
    if (*addon->flavors & flavor_bit(flavor)) names.push_back(*addon->name);
  }
  return join(names, ", ");
}

void add_site_ids(const Manifest& manifest, FlavorPlan& flavor) {
  for (const auto& target : *manifest.publish->targets) {
    const std::string_view key = target->site_key();
    const bool taken = std::ranges::any_of(
        flavor.fields, [&](const TocField& field) { return equal_ignoring_case(field.key, key); });
    if (!key.empty() && !taken && target->project_id.given && target->is_built() &&
        (*target->flavors & flavor_bit(flavor.id))) {
      flavor.fields.push_back({std::string(key), target->project_id->text});
    }
  }
}

// Gives the `##` lines of one flavor after another.
class FieldReader {
 public:
  FieldReader(Snapshot& snapshot, const Manifest& manifest, json::Report& report)
      : snapshot_(snapshot), manifest_(manifest), report_(report) {}

  std::vector<TocField> read(const std::string& name, const std::string& version, FlavorId flavor) {
    flavor_ = flavor;
    fields_.clear();
    const AddonKeys& addon = *manifest_.addon;
    const auto* overridden = addon.toc.overridden.for_flavor(flavor);
    const std::vector<TocSetting>& settings = overridden ? **overridden : addon.toc.common;
    for (const auto& [key, text] : implied_fields(name, version)) {
      if (!text.empty() && !std::ranges::contains(settings, key, &TocSetting::key))
        add_text(key, text, {});
    }
    for (const TocSetting& setting : settings) {
      if (setting.text) add_text(setting.key, *setting.text, setting.span);
    }
    if (const auto* files = addon.toc_data->for_flavor(flavor)) {
      for (const auto& path : **files) add_file(path, false);
    }
    for (const TocLineGroup& group : *addon.toc_lines) {
      if (!(*group.flavors & flavor_bit(flavor))) continue;
      for (const auto& line : *group.lines)
        add_line(*line, true, [&] { return report_.place(line.span); });
      if (group.file.given) add_file(group.file, true);
    }
    sort_fields(fields_);
    return std::move(fields_);
  }

 private:
  // The lines that follow from the rest of the manifest, unless `addon` has a key for them.
  std::map<std::string, std::string> implied_fields(const std::string& name,
                                                    const std::string& version) const {
    const auto* own_version = manifest_.compat->flavor_toc_versions->for_flavor(flavor_);
    return {
        {"Title", name},
        {"Author", author_names(*manifest_.package->authors)},
        {"Version", own_version ? **own_version : manifest_.compat->toc_version->value_or(version)},
        {"LoadOnDemand", manifest_.load_with->empty() ? "" : "1"},
        {"Dependencies", addon_names(*manifest_.required_addons, flavor_)},
        {"OptionalDeps", addon_names(*manifest_.optional_addons, flavor_)},
        {"LoadWith", addon_names(*manifest_.load_with, flavor_)},
        {"LoadManagers", addon_names(*manifest_.load_managers, flavor_)}};
  }

  void add_text(const std::string& key, std::string_view text, const Json::Span& span) {
    const TocField& field = fields_.emplace_back(TocField{key, std::string(trim(text))});
    if (field_line(field).size() > kTocLineLimit && !is_appendable(find_directive(key))) {
      too_long(key, report_.place(span));
    }
  }

  void too_long(const std::string& key, const Place& place) {
    fail(
        diagnose(E4303,
                 std::format("the TOC line `## {}` is longer than the {} bytes that the game reads",
                             key, kTocLineLimit),
                 place));
  }

  void add_file(const json::Located<std::string>& path, bool any_key) {
    const std::optional<std::string> found = snapshot_.find(normalize_path(*path));
    if (!found) {
      return fail(diagnose(E5002, std::format("cannot find {}", *path), report_.place(path.span)));
    }
    const TocFile file = read_toc(snapshot_, *found);
    if (!file.files.empty()) return fail(not_a_field(file.place(file.files[0])));
    for (const TocLine& line : file.directives) {
      if (!add_line(line.text, any_key, [&] { return file.place(line); })) return;
    }
  }

  static Diagnostic not_a_field(const Place& place) {
    return diagnose(E4002, "this is not a line of the form `## Key: Value`", place);
  }

  template <typename Locate>
  bool add_line(std::string_view line, bool any_key, Locate place) {
    std::optional<TocField> field = parse_field(line);
    if (!field) {
      fail(not_a_field(place()));
      return false;
    }
    if (is_stamped_key(field->key) || (!any_key && find_directive(field->key))) {
      fail(diagnose(E4002, std::format("wowlua writes `## {}` itself", field->key), place()));
      return false;
    }
    field = decide_field(std::move(*field), flavor_);
    if (!field) return true;
    if (field->overlong && !any_key) too_long(field->key, place());
    fields_.push_back(std::move(*field));
    return true;
  }

  // Every flavor reads the same lines, and one report of each is enough.
  void fail(Diagnostic diagnostic) {
    const Place& place = diagnostic.place;
    if (reported_.insert(std::format("{}:{}:{}", place.file, place.line, place.column)).second) {
      report_.diagnostics.push_back(std::move(diagnostic));
    }
  }

  Snapshot& snapshot_;
  const Manifest& manifest_;
  json::Report& report_;
  FlavorId flavor_ = 0;
  std::vector<TocField> fields_;
  std::set<std::string> reported_;
};

}  // namespace

void add_fields(Snapshot& snapshot, const Manifest& manifest, Project& project,
                json::Report& report) {
  FieldReader reader(snapshot, manifest, report);
  for (FlavorPlan& flavor : project.flavors) {
    flavor.fields = reader.read(project.name, project.keywords.version, flavor.id);
    for (TocField& field : flavor.fields) {
      if (!field.value.contains('@')) continue;
      field.value = packager::toc_keywords(snapshot, project.keywords, field.value, report.file,
                                           flavor.id, report.diagnostics);
    }
    add_site_ids(manifest, flavor);
  }
}

}  // namespace wowlua::project
