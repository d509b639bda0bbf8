
#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>
#include <stdexcept>

#include "embedded.h"
#include "flavors.h"
#include "lower/constants.h"
#include "lower/lower.h"
#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::lower {

EmbeddedFolder runtime_files();

namespace {

// Each comes after those that it imports.
constexpr std::array<std::string_view, 10> kSlices = {
    "core", "class", "super", "widget", "enum", "decorate", "check", "prof", "trace", "reflect"};

std::string slices_text(const RuntimeRequest& request) {
  ModuleContext context{.origin = ModuleContext::Origin::Runtime};
  context.settings["addon"]["name"] = Value::of(request.addon_name);
  context.settings["build"]["debug"] = Value::boolean(request.debug);
  context.settings["profile"]["debug"] = Value::boolean(request.debug);
  std::set<std::string, std::less<>> wanted(request.slices.begin(), request.slices.end());
  wanted.emplace("core");
  std::string text;
  for (const std::string_view slice : std::views::reverse(kSlices)) {
    if (!wanted.contains(slice)) continue;
    const std::string_view source = embedded_text(runtime_files(), slice).value();
    for (const Import& import : scan_module(source).imports) {
      wanted.insert(import.specifier.substr(import.specifier.find('/') + 1));
    }
    const Lowered lowered = lower(source, context);
    if (!lowered.diagnostics.empty()) throw std::logic_error(lowered.diagnostics[0].message);
    text.insert(0, "do\n" + lowered.text + "end\n");
  }
  return text;
}

// With one build for all flavors, only the client knows which it is.
std::string flavor_detection(const RuntimeRequest& request) {
  std::string text = "do\nlocal flavors = {\n";
  for (const Flavor& flavor : flavor_table()) {
    const auto found = request.interfaces.find(std::string(flavor.name));
    text += std::format("[{}] = {{ \"{}\"{} }},\n", flavor.project_id, flavor.name,
                        found != request.interfaces.end() ? ", " + lua_text(found->second) : "");
  }
  return text +
         "}\nlocal flavor, meta = flavors[WOW_PROJECT_ID] or {}, __wl.meta\n"
         "meta.flavor, meta.addon = flavor[1], meta.addon or {}\n"
         "meta.addon.interface = flavor[2]\nend\n";
}

// For text that is compared with `flavor`, and known only in the game.
std::string flavor_aliases() {
  std::string text = "do\nlocal ids = {\n";
  for (const Flavor& flavor : flavor_table()) {
    std::vector<std::string_view> names{flavor.name};
    names.insert(names.end(), flavor.aliases);
    for (const std::string_view name : names)
      text += std::format("[\"{}\"] = \"{}\",\n", name, flavor.name);
  }
  return text +
         "}\nfunction __wl.flavorId(name)\n"
         "return type(name) == \"string\" and ids[name:lower()] or name\nend\nend\n";
}

}  // namespace

std::string link_runtime(const RuntimeRequest& request) {
  std::string text =
      "local _, ns = ...\nlocal __wl = ns.__wowlua or {}\nns.__wowlua = __wl\n__wl.modules = {\n";
  for (const std::string& id : request.module_ids) text += "[" + quote_string(id) + "] = {},\n";
  text += "}\n__wl.meta = ";
  text += request.meta.type == Value::Type::Table ? lua_text(request.meta) : "{}";
  text += '\n';
  if (!request.interfaces.empty()) text += flavor_detection(request);
  if (std::ranges::contains(request.slices, "flavor")) text += flavor_aliases();
  if (!request.expose_meta.empty()) {
    text += "_G" + field_text(request.expose_meta) + " = __wl.meta\n";
  }
  return text + slices_text(request);
}

}  // namespace wowlua::lower
