#include "tests/core/lower/addon.h"

#include <algorithm>

#include "syntax/literals.h"
#include "tests/support/lua.h"

namespace wowlua::test {
namespace {

constexpr std::string_view kClient = "bit = dofile([[" SOURCE_DIR
                                     "/tests/support/bit.lua]])"
                                     R"(
local native = {}
function native:Show() print("native Show") end
function native:SetScript(name, handler) self.scripts[name] = { handler } end
function native:HookScript(name, handler)
  self.scripts[name] = self.scripts[name] or {}
  table.insert(self.scripts[name], handler)
end
function native:Fire(name, ...) for _, handler in ipairs(self.scripts[name]) do handler(self, ...) end end
function CreateFrame(kind, name) return setmetatable({ kind = kind, name = name, scripts = {} }, { __index = native }) end
function here(line, ...)
  local actual = debug.getinfo(2, "l").currentline
  if actual ~= line then print("line " .. line .. " ran on " .. actual) end
  return ...
end
WOW_PROJECT_ID = 2
local ns = {}
function load_file(id, text) assert(loadstring(text, "=" .. id))("Purse", ns) end
)";

Value settings_for(const LoweringOptions& options) {
  Value settings;
  settings["addon"]["name"] = Value::of("Purse");
  settings["addon"]["authors"] = Value::list({Value::of("Ann"), Value::of("Bo")});
  settings["build"]["debug"] = settings["profile"]["debug"] = Value::boolean(options.debug);
  settings["addon"]["savedVariables"] = Value::list({Value::of("PurseDB")});
  settings["addon"]["savedVariablesPerCharacter"] = Value::list({Value::of("OwnDB")});
  settings["config"]["limits"]["gold"] = Value::of(50.0);
  settings["config"]["limits"]["debt"] = Value::of(-2.0);
  settings["config"]["title"] = Value::of("Coins");
  settings["features"]["on"] = Value::boolean(true);
  settings["features"]["off"] = Value::boolean(false);
  settings["assets"]["art/coin.tga"] = Value::of(R"(Interface\AddOns\Purse\art\coin.tga)");
  settings["assets"]["art/beta.tga"] = Value::boolean(false);
  if (!options.shared) settings["flavor"] = Value::of("mists");
  return settings;
}

}  // namespace

std::vector<lower::Lowered> lower_all(const std::vector<ModuleFile>& files,
                                      const LoweringOptions& options) {
  std::vector<lower::Lowered> results;
  for (const ModuleFile& file : files) {
    const lower::ModuleScan scanned = lower::scan_module(file.source);
    lower::ModuleContext context{.id = file.id,
                                 .path = "src/" + file.id + ".wowlua",
                                 .settings = select(settings_for(options), scanned.settings)};
    for (const lower::Import& import : scanned.imports) {
      lower::ImportedModule& module = context.imports.emplace_back();
      module.id = import.specifier.substr(import.specifier.starts_with("./") ? 2 : 0);
      const auto found = std::ranges::find(files, module.id, &ModuleFile::id);
      if (found == files.end()) continue;
      const auto position = static_cast<size_t>(found - files.begin());
      module.kind = lower::ImportedModule::Kind::Module;
      module.lazy = position >= results.size();
      module.exports =
          module.lazy ? lower::scan_module(found->source).exports : results[position].exports;
      std::erase_if(module.exports, [&](const auto& each) {
        return std::ranges::count(import.names, each.first) == 0;
      });
    }
    results.push_back(lower::lower(file.source, context));
  }
  return results;
}

lower::Lowered lower_one(std::string_view source, const LoweringOptions& options) {
  return lower_all({{"main", std::string(source)}}, options)[0];
}

std::string codes_of(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& each : diagnostics) {
    text += (text.empty() ? "" : ", ") + std::string(code_name(each.code)) + " " +
            std::to_string(each.place.line);
  }
  return text;
}

std::string run_modules(const std::vector<ModuleFile>& files, const LoweringOptions& options) {
  const std::vector<lower::Lowered> results = lower_all(files, options);
  lower::RuntimeRequest request{.addon_name = "Purse", .debug = options.debug};
  if (options.shared) request.interfaces["vanilla"] = Value::list({Value::of(11509.0)});
  const auto load = [&](const std::string& id, const std::string& text) {
    const std::string shipped =
        options.optimize ? compiled(text, settings_of("max", LineMode::Preserve, true)) : text;
    return "load_file(" + syntax::quote_string(id) + ", " + syntax::quote_string(shipped) + ")\n";
  };
  std::vector<ValuePath> reads;
  std::string program;
  for (size_t i = 0; i < files.size(); ++i) {
    if (has_errors(results[i].diagnostics)) return codes_of(results[i].diagnostics);
    request.module_ids.push_back(files[i].id);
    request.slices.insert(request.slices.end(), results[i].slices.begin(), results[i].slices.end());
    reads.insert(reads.end(), results[i].meta_reads.begin(), results[i].meta_reads.end());
    program += load(files[i].id, results[i].text);
  }
  request.meta = select(settings_for(options), reads);
  return run_lua(
      (request.slices.empty() ? "" : load("runtime", lower::link_runtime(request))) + program,
      kClient);
}

}  // namespace wowlua::test
