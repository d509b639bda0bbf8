#include "init/fields.h"

#include <algorithm>
#include <format>

#include "manifest/manifest.h"
#include "manifest/validate.h"
#include "project/loading.h"
#include "support/lists.h"

namespace wowlua::init {
namespace {

// More lines than this would bury the rest of the manifest.
constexpr size_t kMostInlineLines = 200;

using FieldsByFlavor = std::vector<std::vector<toc::TocField>>;
using NewFiles = std::vector<std::pair<std::string, std::string>>;

template <typename Predicate>
FieldsByFlavor select(const Project& project, Predicate wanted) {
  FieldsByFlavor selected;
  for (const project::FlavorPlan& flavor : project.flavors) {
    std::ranges::copy_if(flavor.fields, std::back_inserter(selected.emplace_back()), wanted);
  }
  return selected;
}

bool fits_inline(const std::vector<toc::TocField>& fields) {
  return fields.size() <= kMostInlineLines &&
         std::ranges::all_of(fields, [](const toc::TocField& field) {
           const std::string line = toc::field_line(field);
           return json::is_json_text(line) && !manifest::has_controls(line);
         });
}

bool same(const Json& a, const Json& b) {
  return a.kind == b.kind && json::write_json(a) == json::write_json(b);
}

// What `Json::merge` needs to turn `base` into `value`.
Json difference(const Json& base, const Json& value) {
  if (!value) return Json::of(Json::Kind::Null);
  if (base.kind != Json::Kind::Object) return value;
  Json changes = Json::object();
  for (const Json& old : base.items) {
    if (!value[old.key]) changes.add(old.key, Json::of(Json::Kind::Null));
  }
  for (const Json& item : value.items) {
    if (!same(base[item.key], item)) changes.add(item.key, item);
  }
  return changes;
}

// The value of the directive's manifest key that comes closest to giving these lines.
Json closest_value(const toc::Directive* directive, const std::vector<toc::TocField>& fields) {
  const toc::DirectiveKind kind = directive ? directive->kind : toc::DirectiveKind::Localized;
  if (fields.empty()) {
    // These two have a default, which an empty text turns off.
    return directive && is_one_of(directive->key, {"Title", "Version"}) ? Json("") : Json();
  }
  Json value(fields[0].value);
  if (kind == toc::DirectiveKind::Flag) value = Json(true);
  if (toc::is_appendable(directive)) value = Json(toc::list_items(fields[0].value));
  if (kind == toc::DirectiveKind::Localized) {
    value = Json::object();
    for (const toc::TocField& field : fields) {
      value.set(field.key.substr(directive ? directive->key.size() : 0), Json(field.value));
    }
  }
  return value;
}

// A TOC can say more than the manifest's own keys can. So each key is tried by reading it back, and
// the lines that no key gives exactly are kept as they are, in `toc-lines` or in a file.
class FieldWriter {
 public:
  FieldWriter(Snapshot& snapshot, const Project& project, Json& manifest)
      : snapshot_(snapshot),
        project_(project),
        manifest_(manifest),
        lines_(project.flavors.size()) {}

  NewFiles run() {
    for (const toc::Directive& directive : toc::directives()) {
      const auto wanted = [&](const toc::TocField& field) {
        return toc::find_directive(field.key) == &directive;
      };
      if (try_key(&directive, wanted)) continue;
      set_key(manifest_, &directive, FieldsByFlavor(lines_.size()));
      keep_as_lines(select(project_, wanted));
    }
    const auto extra = [](const toc::TocField& field) { return toc::is_extra_key(field.key); };
    if (!try_key(nullptr, extra) && !try_toc_data(select(project_, extra))) {
      keep_as_lines(select(project_, extra));
    }
    keep_as_lines(select(project_, [](const toc::TocField& field) {
      return !toc::is_extra_key(field.key) && !toc::find_directive(field.key);
    }));
    write_lines();
    return std::move(files_);
  }

 private:
  std::string_view name(size_t flavor) const { return flavor_name(project_.flavors[flavor].id); }

  Json names(uint32_t flavors) const {
    Json list = Json::of(Json::Kind::Array);
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (flavors & flavor_bit(i)) list.items.emplace_back(name(i));
    }
    return list;
  }

  bool is_all(uint32_t flavors) const { return flavors == flavor_bit(lines_.size()) - 1; }

  // Keeps the key only if reading it back gives the same lines, and no diagnostic.
  template <typename Predicate>
  bool try_key(const toc::Directive* directive, Predicate wanted) {
    const FieldsByFlavor fields = select(project_, wanted);
    if (!std::ranges::all_of(fields, fits_inline)) return false;
    Json trial = manifest_;
    set_key(trial, directive, fields);
    const Manifest decoded = manifest::decode_manifest(trial, "");
    if (!decoded.problems.empty()) return false;
    Diagnostics diagnostics;
    json::Report report{"", diagnostics};
    manifest::check_manifest(decoded, report);
    Project result{.name = project_.name};
    for (const project::FlavorPlan& flavor : project_.flavors)
      result.flavors.push_back({flavor.id});
    project::add_fields(snapshot_, decoded, result, report);
    if (!diagnostics.empty() || select(result, wanted) != fields) return false;
    // `load-with` would add a `LoadOnDemand` line.
    if (decoded.load_with.given && !decoded.addon->load_on_demand.given) return false;
    manifest_ = std::move(trial);
    return true;
  }

  void set_key(Json& manifest, const toc::Directive* directive,
               const FieldsByFlavor& fields) const {
    const std::string_view key = directive ? directive->manifest_key : "toc-extra";
    std::vector<Json> values;
    for (const std::vector<toc::TocField>& own : fields)
      values.push_back(closest_value(directive, own));
    const auto share = [&](const Json& value) {
      return std::ranges::count_if(values, [&](const Json& other) { return same(value, other); });
    };
    const Json& base = *std::ranges::max_element(values, {}, share);
    if (directive && directive->kind == toc::DirectiveKind::Addons) {
      const Json list = dependency_list(values);
      if (!list.items.empty()) manifest.member("addon-dependencies").set(key, list);
    } else if (directive && directive->kind == toc::DirectiveKind::Version) {
      Json each;
      for (size_t i = 0; i < values.size(); ++i) each.add(name(i), values[i]);
      manifest.member("compat").set(key, share(base) == std::ssize(values) ? base : each);
    } else {
      Json& addon = manifest.member("addon");
      if (base) addon.set(key, base);
      for (size_t i = 0; i < values.size(); ++i) {
        if (same(base, values[i])) continue;
        addon.member("flavor-overrides").member(name(i)).set(key, difference(base, values[i]));
      }
    }
  }

  Json dependency_list(const std::vector<Json>& values) const {
    std::vector<std::vector<std::string>> lists(values.size());
    std::ranges::transform(values, lists.begin(), &Json::texts);
    Json list = Json::of(Json::Kind::Array);
    for (const MergedItem& item : merge_lists(lists).items) {
      const Json addon(lists[item.list][item.index]);
      Json limited;
      limited.add("name", addon);
      limited.add("flavors", names(item.lists));
      list.items.push_back(is_all(item.lists) ? addon : limited);
    }
    return list;
  }

  // Flavors with the same lines share the file.
  std::string file_for(const std::vector<toc::TocField>& fields, size_t flavor,
                       const char* extension) {
    std::string text;
    for (const toc::TocField& field : fields) text += toc::field_line(field) + '\n';
    for (const auto& [path, known] : files_) {
      if (known == text) return path;
    }
    std::string path = std::format("tocdata/{}.{}", name(flavor), extension);
    for (int number = 2; snapshot_.find(path); ++number) {
      path = std::format("tocdata/{}-{}.{}", name(flavor), number, extension);
    }
    files_.emplace_back(path, std::move(text));
    return path;
  }

  bool try_toc_data(const FieldsByFlavor& fields) {
    bool bulky = false;
    for (const std::vector<toc::TocField>& own : fields) {
      if (std::ranges::any_of(own, &toc::TocField::overlong)) return false;
      bulky = bulky || own.size() > kMostInlineLines;
    }
    for (size_t i = 0; bulky && i < fields.size(); ++i) {
      if (fields[i].empty()) continue;
      const std::vector<std::string> paths{file_for(fields[i], i, "tocdata")};
      manifest_.member("addon").member("toc-data").set(name(i), Json(paths));
    }
    return bulky;
  }

  void keep_as_lines(const FieldsByFlavor& fields) {
    for (size_t i = 0; i < fields.size(); ++i) lines_[i].append_range(fields[i]);
  }

  void write_lines() {
    Json groups = Json::of(Json::Kind::Array);
    uint32_t done = 0;
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (lines_[i].empty() || (done & flavor_bit(i))) continue;
      uint32_t flavors = 0;
      for (size_t other = i; other < lines_.size(); ++other) {
        if (lines_[other] == lines_[i]) flavors |= flavor_bit(other);
      }
      done |= flavors;
      Json& group = groups.items.emplace_back();
      if (!is_all(flavors)) group.add("flavors", names(flavors));
      if (fits_inline(lines_[i])) {
        std::vector<std::string> lines(lines_[i].size());
        std::ranges::transform(lines_[i], lines.begin(), toc::field_line);
        group.add("lines", Json(lines));
      } else {
        group.add("file", Json(file_for(lines_[i], i, "toclines")));
      }
    }
    if (!groups.items.empty()) manifest_.member("addon").set("toc-lines", std::move(groups));
  }

  Snapshot& snapshot_;
  const Project& project_;
  Json& manifest_;
  FieldsByFlavor lines_;  // those that no other key can give
  NewFiles files_;
};

}  // namespace

NewFiles write_fields(Snapshot& snapshot, const Project& project, Json& manifest) {
  return FieldWriter(snapshot, project, manifest).run();
}

}  // namespace wowlua::init
