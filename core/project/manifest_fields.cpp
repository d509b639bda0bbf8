
#include <algorithm>
#include <format>

#include "project/directives.h"
#include "project/keyword_values.h"
#include "project/manifest.h"
#include "project/toc_file.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

std::string author_names(const Json& authors) {
  std::vector<std::string> names;
  for (const Json& author : authors.items) {
    const std::string_view name =
        trim(std::string_view(author.text).substr(0, author.text.find('<')));
    if (!name.empty()) names.emplace_back(name);
  }
  return join(names, ", ");
}

std::string version_text(const Json& manifest, const std::string& version, FlavorId flavor) {
  const Json& given = manifest["compat"]["toc-version"];
  return given.text_or(for_flavor(given, flavor).text_or(version));
}

std::string addon_names(const Json& entries, FlavorId flavor) {
  std::vector<std::string> names;
  for (const Json& entry : entries.items) {
    if (listed_flavors(entry["flavors"]) & flavor_bit(flavor)) {
      names.push_back(entry.text_or(entry["name"].text));
    }
  }
  return join(names, ", ");
}

class FieldReader {
 public:
  FieldReader(Snapshot& snapshot, const Json& manifest, Report& report)
      : snapshot_(snapshot), manifest_(manifest), report_(report) {}

  std::vector<TocField> read(const std::string& name, const std::string& version, FlavorId flavor) {
    flavor_ = flavor;
    fields_.clear();
    const Json& given = manifest_["addon"];
    Json addon;
    addon.add("title", Json(name));
    addon.add("author", Json(author_names(manifest_["package"]["authors"])));
    addon.add("load-on-demand", Json(!manifest_["addon-dependencies"]["load-with"].items.empty()));
    addon.add("toc-version", Json(version_text(manifest_, version, flavor)));
    addon.merge(given);
    addon.merge(for_flavor(given["flavor-overrides"], flavor));
    for (const Directive& directive : directives()) add(directive, addon[directive.manifest_key]);
    for (const Json& field : addon["toc-extra"].items) add_text(field.key, field.text, field.span);
    for (const Json& path : for_flavor(given["toc-data"], flavor).items) add_file(path, false);
    for (const Json& group : given["toc-lines"].items) {
      if (!(listed_flavors(group["flavors"]) & flavor_bit(flavor))) continue;
      for (const Json& line : group["lines"].items) {
        add_line(line.text, true, [&] { return report_.place(line.span); });
      }
      if (group["file"]) add_file(group["file"], true);
    }
    sort_fields(fields_);
    return std::move(fields_);
  }

 private:
  void add(const Directive& directive, const Json& value) {
    std::string text = value.text;
    switch (directive.kind) {
      case DirectiveKind::Localized:
        for (const Json& each : value.items) {
          add_text(std::string(directive.key) + each.key, each.text, each.span);
        }
        return;
      case DirectiveKind::Flag: text = std::string(value.flag_or(false) ? "1" : ""); break;
      case DirectiveKind::State: text = text == "disabled" ? text : ""; break;
      case DirectiveKind::Variables: text = join(value.texts(), ", "); break;
      case DirectiveKind::Addons:
        text = addon_names(manifest_["addon-dependencies"][directive.manifest_key], flavor_);
        break;
      default: break;
    }
    if (!text.empty()) add_text(std::string(directive.key), text, value.span);
  }

  void add_text(const std::string& key, std::string_view text, const Json::Span& span) {
    const TocField& field = fields_.emplace_back(TocField{key, std::string(trim(text))});
    if (field_line(field).size() > kTocLineLimit && !is_appendable(find_directive(key))) {
      too_long(key, report_.place(span));
    }
  }

  void too_long(const std::string& key, const Place& place) {
    fail(error("E4303",
               std::format("the TOC line `## {}` is longer than the {} bytes that the game reads",
                           key, kTocLineLimit),
               place));
  }

  void add_file(const Json& path, bool any_key) {
    const std::optional<std::string> found = snapshot_.find(normalize_path(path.text));
    if (!found) {
      return fail(
          error("E5002", std::format("cannot find {}", path.text), report_.place(path.span)));
    }
    const TocFile file = read_toc(snapshot_, *found);
    if (!file.files.empty()) return fail(not_a_field(file.place(file.files[0])));
    for (const TocLine& line : file.directives) {
      if (!add_line(line.text, any_key, [&] { return file.place(line); })) return;
    }
  }

  static Diagnostic not_a_field(const Place& place) {
    return error("E4002", "this is not a line of the form `## Key: Value`", place);
  }

  template <typename Locate>
  bool add_line(std::string_view line, bool any_key, Locate place) {
    std::optional<TocField> field = parse_field(line);
    if (!field) {
      fail(not_a_field(place()));
      return false;
    }
    if (is_stamped_key(field->key) || (!any_key && find_directive(field->key))) {
      fail(error("E4002", std::format("wowlua writes `## {}` itself", field->key), place()));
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
  const Json& manifest_;
  Report& report_;
  FlavorId flavor_ = 0;
  std::vector<TocField> fields_;
  std::set<std::string> reported_;
};

}  // namespace

void add_fields(Snapshot& snapshot, const Json& manifest, Project& project, Report& report) {
  FieldReader reader(snapshot, manifest, report);
  for (FlavorPlan& flavor : project.flavors) {
    flavor.fields = reader.read(project.name, project.keywords.version, flavor.id);
    for (TocField& field : flavor.fields) {
      if (!field.value.contains('@')) continue;
      field.value = toc_keywords(snapshot, project.keywords, field.value, report.file, flavor.id,
                                 report.diagnostics);
    }
    add_site_ids(manifest, flavor);
  }
}

}  // namespace wowlua
