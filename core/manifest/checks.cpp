#include "manifest/manifest.h"

#include <algorithm>
#include <format>
#include <set>

#include "support/text.h"
#include "toc/conditions.h"
#include "toc/directives.h"

namespace wowlua::manifest {
namespace {

template <class T>
void check_targeted(const Manifest& manifest, const json::Located<json::Named<T>>& by_flavor,
                    json::Report& report) {
  for (const auto& each : *by_flavor) {
    if (manifest.flavors->for_flavor(flavor_id(each.name))) continue;
    report.fail(E4002,
                std::format("`{}` names `{}`, which the package does not target", by_flavor.name,
                            each.name),
                each.key_span, "add it to `flavors`");
  }
}

// `own` is the keys of `addon` itself, or a flavor's overrides of them.
void check_toc_keys(const CheckedTocKeys& addon, const CheckedTocKeys& own, json::Report& report) {
  for (const auto& field : *own.extra) {
    const toc::Directive* directive = toc::find_directive(field.name);
    if (directive || toc::is_stamped_key(field.name)) {
      report.fail(E4002, std::format("wowlua writes `## {}` itself", field.name), field.key_span,
                  directive ? std::format("set `{}` instead", directive->manifest_key) : "");
    } else if (!toc::is_extra_key(field.name)) {
      report.diagnostics.push_back(
          diagnose(W4001, std::format("the game does not know the TOC key `{}`", field.name),
                   report.place(field.key_span), "a key of your own starts with `X-`"));
    }
  }
  // A repeat that a flavor only inherits has been reported for `addon`.
  std::set<std::string> seen;
  const auto check_variables = [&](const json::LocatedStrings& names, bool is_changed) {
    for (const auto& name : names) {
      if (seen.insert(*name).second || !is_changed) continue;
      report.fail(E4002, std::format("the saved variable `{}` is listed twice", *name), name.span);
    }
  };
  check_variables(own.saved_variables.value_or(*addon.saved_variables), own.saved_variables.given);
  check_variables(own.character_variables.value_or(*addon.character_variables),
                  own.saved_variables.given || own.character_variables.given);
}

void check_addon(const Manifest& manifest, json::Report& report) {
  const auto& addon = manifest.addon;
  if (addon.given && !manifest.is_addon()) {
    report.fail(E4317, "only a package of kind `addon` has an `addon` section", addon.key_span);
  }
  if (!addon->load_on_demand.value_or(true) && !manifest.load_with->empty()) {
    report.fail(E4312, "`load-with` needs an addon that loads on demand",
                addon->load_on_demand.span, "remove `load-on-demand`, or set it to true");
  }
  check_targeted(manifest, addon->toc_data, report);
  check_targeted(manifest, addon->overrides, report);
  check_toc_keys(addon->checked, addon->checked, report);
  for (const auto& overrides : *addon->overrides)
    check_toc_keys(addon->checked, *overrides, report);
}

void check_build(const BuildKeys& build, json::Report& report) {
  for (const DeclaredFile& file : *build.variable_files) {
    if (toc::has_variables(*file.path) || file.locales.given) continue;
    report.fail(E4002,
                "a variable file needs `[Game]`, `[Family]` or `[TextLocale]` in its path, or "
                "else `locales`",
                file.path.span);
  }
  for (const DeclaredFile& file : *build.external_files) {
    const std::vector<std::string_view> parts = split(*file.path, "/\\");
    if (parts.size() > 2 && parts[0] == ".." && std::ranges::count(parts, "..") == 1) continue;
    report.fail(E4002, "an external file's path has the form `../<AddOn>/<file>`", file.path.span);
  }
}

template <class Entry>
void check_source(const Entry& entry, const SourceKeys& keys, bool needs_source,
                  json::Report& report) {
  const auto count = [](const auto&... key) { return (int{key.given} + ...); };
  const auto fail = [&](std::string_view problem) {
    report.fail(E4002, std::format("the dependency `{}` {}", entry.name, problem), entry.key_span);
  };
  const int sources = count(keys.path, keys.git, keys.svn, keys.archive, keys.version);
  if (sources > 1 || (sources == 0 && needs_source)) {
    return fail("needs exactly one of `path`, `git`, `svn`, `archive` and `version`");
  }
  if (count(keys.tag, keys.branch, keys.rev) > 1)
    fail("may have only one of `tag`, `branch` and `rev`");
  if (keys.archive.given && !keys.sha256.given) fail("needs the `sha256` of its archive");
  const auto only_with = [&](bool has_source, const auto&... key) {
    for (const std::string& name : {key.name...}) {
      if (sources == 0 || has_source || name.empty()) continue;
      fail(std::format("has `{}`, which does not go with its source", name));
    }
  };
  only_with(keys.git.given, keys.tag, keys.branch, keys.subdir);
  only_with(keys.git.given || keys.svn.given, keys.rev, keys.submodules);
  only_with(keys.archive.given, keys.sha256, keys.strip_prefix);
  only_with(keys.version.given, keys.registry);
}

void check_target(const json::Located<TargetKeys>& target, json::Report& report) {
  const std::string& type = *target->type;
  const Json& id = *target->project_id;
  std::string_view needs;
  if ((type == "curseforge" || type == "wowinterface") && id.kind != Json::Kind::Number) {
    needs = "a number as `project-id`";
  } else if (type == "wago" && (id.kind != Json::Kind::String || id.text.size() != 8)) {
    needs = "a string of 8 characters as `project-id`";
  } else if (type == "github" && split(*target->repository, "/").size() != 2) {
    needs = "`repository`, as owner/repo";
  }
  if (needs.empty()) return;
  report.fail(E4002, std::format("the target `{}` needs {}", target.name, needs), target.key_span);
}

}  // namespace

void check_manifest(const Manifest& manifest, json::Report& report, bool in_workspace) {
  if (!manifest.package.given && !manifest.workspace.given) {
    report.fail(E4002, "the file needs the key `package`", manifest.span,
                R"(add "package": {"name": "my-addon", "version": "0.1.0"})");
  }
  check_addon(manifest, report);
  check_build(*manifest.build, report);
  // Elsewhere an entry with no source stands for an external of `.pkgmeta`, or for another member.
  const bool needs_source =
      !*manifest.compat->pkgmeta && !in_workspace && !manifest.workspace.given;
  for (const auto* entries : {&*manifest.dependencies, &*manifest.dev_dependencies}) {
    for (const auto& entry : *entries) check_source(entry, entry->source, needs_source, report);
  }
  for (const auto& entry : *manifest.workspace->external_addons)
    check_source(entry, *entry, needs_source, report);
  for (const auto& target : *manifest.publish->targets) check_target(target, report);
}

Diagnostic unknown_source(const std::string& name, const Place& place) {
  return diagnose(
      E4102,
      std::format("cannot get `{}`: wowlua takes dependencies from `path`, `git` and `svn`", name),
      place);
}

}  // namespace wowlua::manifest
