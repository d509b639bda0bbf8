
#include <algorithm>
#include <format>

#include "project/conditions.h"
#include "project/directives.h"
#include "project/manifest.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua {
namespace {

void check_targeted(const Json& manifest, const Json& map, Report& report) {
  for (const Json& member : map.items) {
    const FlavorId id = find_flavor(member.key).value_or(0);
    if (manifest["flavors"] ? bool(for_flavor(manifest["flavors"], id)) : id == 0) continue;
    report.fail(
        "E4002",
        std::format("`{}` names `{}`, which the package does not target", map.key, member.key),
        member.key_span, "add it to `flavors`");
  }
}

void check_toc_extra(const Json& extra, Report& report) {
  for (const Json& field : extra.items) {
    const Directive* directive = find_directive(field.key);
    if (directive || is_stamped_key(field.key)) {
      report.fail("E4002", std::format("wowlua writes `## {}` itself", field.key), field.key_span,
                  directive ? std::format("set `{}` instead", directive->manifest_key) : "");
    } else if (!is_extra_key(field.key)) {
      report.diagnostics.push_back(
          warning("W4001", std::format("the game does not know the TOC key `{}`", field.key),
                  report.place(field.key_span), "a key of your own starts with `X-`"));
    }
  }
}

void check_saved_variables(const Json& addon, const Json& overrides, Report& report) {
  std::set<std::string_view> seen;
  bool overridden = false;
  for (const char* key : {"saved-variables", "saved-variables-per-character"}) {
    overridden = overridden || overrides[key];
    for (const Json& name : (overrides[key] ? overrides : addon)[key].items) {
      if (seen.insert(name.text).second || !overridden) continue;
      report.fail("E4002", std::format("the saved variable `{}` is listed twice", name.text),
                  name.span);
    }
  }
}

void check_addon(const Json& manifest, Report& report) {
  const Json& addon = manifest["addon"];
  if (addon && manifest["package"]["kind"].text_or("addon") != "addon") {
    report.fail("E4317", "only a package of kind `addon` has an `addon` section", addon.key_span);
  }
  if (!addon["load-on-demand"].flag_or(true) &&
      !manifest["addon-dependencies"]["load-with"].items.empty()) {
    report.fail("E4312", "`load-with` needs an addon that loads on demand",
                addon["load-on-demand"].span, "remove `load-on-demand`, or set it to true");
  }
  check_targeted(manifest, addon["toc-data"], report);
  check_targeted(manifest, addon["flavor-overrides"], report);
  check_toc_extra(addon["toc-extra"], report);
  check_saved_variables(addon, addon, report);
  for (const Json& overrides : addon["flavor-overrides"].items) {
    check_toc_extra(overrides["toc-extra"], report);
    check_saved_variables(addon, overrides, report);
  }
}

void check_build(const Json& build, Report& report) {
  for (const Json& file : build["variable-files"].items) {
    if (has_variables(file["path"].text) || file["locales"]) continue;
    report.fail("E4002",
                "a variable file needs `[Game]`, `[Family]` or `[TextLocale]` in its path, or "
                "else `locales`",
                file["path"].span);
  }
  for (const Json& file : build["external-files"].items) {
    const std::vector<std::string_view> parts = split(file["path"].text, "/\\");
    if (parts.size() > 2 && parts[0] == ".." && std::ranges::count(parts, "..") == 1) continue;
    report.fail("E4002", "an external file's path has the form `../<AddOn>/<file>`",
                file["path"].span);
  }
}

void check_source(const Json& entry, bool needs_source, Report& report) {
  if (entry.kind != Json::Kind::Object) return;
  const auto count = [&](std::string_view keys) {
    return std::ranges::count_if(entry.items,
                                 [&](const Json& item) { return has_word(keys, item.key); });
  };
  const auto fail = [&](std::string_view problem) {
    report.fail("E4002", std::format("the dependency `{}` {}", entry.key, problem), entry.key_span);
  };
  const auto sources = count("path git svn archive version");
  if (sources > 1 || (sources == 0 && needs_source)) {
    return fail("needs exactly one of `path`, `git`, `svn`, `archive` and `version`");
  }
  if (count("tag branch rev") > 1) fail("may have only one of `tag`, `branch` and `rev`");
  if (entry["archive"] && !entry["sha256"]) fail("needs the `sha256` of its archive");
  constexpr std::pair<std::string_view, std::string_view> kCompanions[] = {
      {"tag branch subdir", "git"},
      {"rev submodules", "git svn"},
      {"sha256 strip-prefix", "archive"},
      {"registry", "version"}};
  for (const auto& [keys, source] : kCompanions) {
    for (const Json& item : entry.items) {
      if (sources == 1 && has_word(keys, item.key) && count(source) == 0) {
        fail(std::format("has `{}`, which does not go with its source", item.key));
      }
    }
  }
}

void check_target(const Json& target, Report& report) {
  const std::string& type = target["type"].text;
  const Json& id = target["project-id"];
  std::string_view needs;
  if (has_word("curseforge wowinterface", type) && id.kind != Json::Kind::Number) {
    needs = "a number as `project-id`";
  } else if (type == "wago" && (id.kind != Json::Kind::String || id.text.size() != 8)) {
    needs = "a string of 8 characters as `project-id`";
  } else if (type == "github" && split(target["repository"].text, "/").size() != 2) {
    needs = "`repository`, as owner/repo";
  }
  if (needs.empty()) return;
  report.fail("E4002", std::format("the target `{}` needs {}", target.key, needs), target.key_span);
}

}  // namespace

void check_manifest(const Json& manifest, Report& report, bool in_workspace) {
  if (!manifest["package"] && !manifest["workspace"]) {
    report.fail("E4002", "the file needs the key `package`", manifest.span,
                R"(add "package": {"name": "my-addon", "version": "0.1.0"})");
  }
  check_addon(manifest, report);
  check_build(manifest["build"], report);
  const bool needs_source =
      !manifest["compat"]["pkgmeta"].flag_or(false) && !in_workspace && !manifest["workspace"];
  for (const Json* entries : {&manifest["dependencies"], &manifest["dev-dependencies"],
                              &manifest["workspace"]["external-addons"]}) {
    for (const Json& entry : entries->items) check_source(entry, needs_source, report);
  }
  for (const Json& target : manifest["publish"]["targets"].items) check_target(target, report);
}

void check_supported(const Json& manifest, Report& report) {
  if (const Json& kind = manifest["package"]["kind"]; kind.text_or("addon") != "addon") {
    report.fail("E4002", std::format("a package of kind `{}` does not build by itself", kind.text),
                kind.span, "build the addon that uses it");
  }
  if (const Json& endings = manifest["compat"]["line-endings"]; endings.text == "crlf") {
    report.diagnostics.push_back(
        note("`compat.line-endings` has no effect: every file keeps its own",
             report.place(endings.key_span)));
  }
}

}  // namespace wowlua
