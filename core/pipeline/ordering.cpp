#include "pipeline/ordering.h"

#include <format>
#include <ranges>

#include "link/claims.h"
#include "lower/lower.h"
#include "order/mention.h"
#include "project/language.h"
#include "project/output_path.h"
#include "support/text.h"

namespace wowlua::pipeline {
namespace {

using FlavorOutlines = std::map<std::string, Hashed<Outlined>>;

order::Arranged sort_pass(const Reach::Flavor& flavor, const FlavorOutlines& outlines,
                          const order::ArrangeOptions& options) {
  std::map<std::string, order::OutlinedFile> plain;
  for (const auto& [path, file] : outlines)
    plain.emplace_hint(plain.end(), path, order::OutlinedFile{file->outline, *file->usage});
  return order::arrange(flavor.input, flavor.positions, plain, options);
}

ScannedLua runtime_pass(const RuntimeRequest& request) {
  const Blob text = hashed(link_runtime(request));
  return {text, hashed(scan(*text).scan)};
}

// An import may bring in a file that no list names, but not one that a list has ruled out.
bool is_available(const std::string& path, FlavorId flavor, const Reach& reach,
                  const Project& project) {
  const auto listed = reach.files.find(path);
  if (listed != reach.files.end()) return (listed->second & flavor_bit(flavor)) != 0;
  return !order::is_xml(path) && !std::ranges::binary_search(project.left_out, path);
}

void add_needs(const order::Outline& outline, const FlavorOutlines& outlines, RuntimeNeeds& needs) {
  needs.slices.insert_range(outline.slices);
  needs.meta_reads.insert_range(outline.meta_reads);
  if (outline.is_module) needs.module_ids.insert(outline.id);
  // Plain Lua may define one too.
  for (const order::Outline::Import& each : outline.imports) {
    const auto target = each.order_only ? outlines.end() : outlines.find(each.file);
    if (target != outlines.end() && !target->second->outline.is_module)
      needs.module_ids.insert(target->second->outline.id);
  }
}

}  // namespace

Ordering::Ordering(const Stage& stage, Scanner& scanner, Sources& sources, Imports& imports,
                   Modules& modules, Meta& meta)
    : stage_(stage),
      scanner_(scanner),
      sources_(sources),
      imports_(imports),
      modules_(modules),
      meta_(meta),
      lines_(stage.graph, "", [this](const std::string& key) { return hashed(find_line(key)); }),
      sorted_(stage.graph, std::bind_front(&Ordering::sort, this)),
      loads_(stage.graph, std::bind_front(&Ordering::find_loads, this)),
      import_orders_(
          stage.graph, "",
          [this](const std::string& path) {
            const Hashed<Loads> all = loads();
            const auto found = all->import_orders.find(path);
            return hashed(found == all->import_orders.end() ? ImportOrder{} : found->second);
          }),
      codes_(stage.graph, "lowering",
             [this](const std::string& path) {
               return hashed(path == kRuntimePath ? runtime()
                             : is_locale(path)    ? modules_.locales().code(path)
                                                  : modules_.code(path, *import_orders_.get(path)));
             }),
      registered_(stage.graph, std::bind_front(&Ordering::gather_claims, this)) {}

Hashed<Forms<ScannedLua>> Ordering::code(const std::string& path) {
  return is_wowlua(path) || is_built_in(path) ? codes_.get(path) : scanner_.lua(path);
}

Ordering::Outlines Ordering::gather_outlines(const Reach& reach) {
  Outlines outlines;
  const auto add = [&](std::vector<std::string> paths) {
    std::erase_if(paths, [&](const std::string& path) {
      return is_declaration(path) || outlines.contains(path);
    });
    const auto found = modules_.outlines(paths);
    for (size_t i = 0; i < paths.size(); ++i) outlines[paths[i]] = found[i];
  };
  // A level at a time: in parallel, and with no chain of imports on the stack.
  const Hashed<ImportGraph> graph = imports_.graph();
  for (const std::vector<std::string>& level : graph->levels) add(level);
  auto rest = std::ranges::to<std::vector>(std::views::keys(reach.files));
  add(std::move(rest));
  return outlines;
}

order::ArrangeOptions Ordering::options(const FlavorPlan& flavor) {
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Hashed<Project> project = stage_.project.get();
  Value settings = flavor_settings(loaded->language, *project, flavor);
  order::ArrangeOptions options{project->profile.compile.optimize.dead_code, loaded->language.keep,
                                imports_.ambient()->deferred,
                                settings["profile"]["load-on-demand"].number != 0 &&
                                    !settings["addon"]["dependencies"]["required"].items.empty()};
  for (const char* key : {"savedVariables", "savedVariablesPerCharacter"}) {
    for (const Value& name : settings["addon"][key].items)
      options.saved_variables.push_back(name.text);
  }
  options.addon_name = project->name;
  for (const Library& library : project->libraries)
    options.library_folders.push_back(library.folder);
  return options;
}

// Where the lists settle the order of the addon's own files, only its dependencies are read and
// sorted. Their lines come first.
order::OrderInput Ordering::with_libraries_sorted(const FlavorPlan& flavor,
                                                  const Reach::Flavor& lists) {
  order::OrderInput input = lists.input;
  const auto count = std::ranges::count(lists.positions, order::Position::Dependency);
  if (count < 2) return input;
  Reach::Flavor libraries{{{input.entries.begin(), input.entries.begin() + count}, {}, input.xml},
                          {lists.positions.begin(), lists.positions.begin() + count}};
  order::Order reached = order::make_order(libraries.input);
  libraries.input.xml = std::move(reached.xml);
  const auto found = modules_.outlines(reached.files);
  FlavorOutlines outlines;
  for (size_t i = 0; i < found.size(); ++i) outlines[reached.files[i]] = found[i]->at(flavor.id);
  const Hashed<order::Arranged> sorted = stage_.passes.run<sort_pass>(
      Pass::Order, flavor_name(flavor.id), libraries, outlines, options(flavor));
  input.entries.erase(input.entries.begin(), input.entries.begin() + count);
  input.entries.insert(input.entries.begin(), sorted->input.entries.begin(),
                       sorted->input.entries.end());
  return input;
}

// Lowered Lua has each statement on its source line.
uint32_t Ordering::find_line(const std::string& path_and_name) {
  const size_t end = path_and_name.find('\n');
  const std::string path = path_and_name.substr(0, end);
  const std::string name = path_and_name.substr(end + 1);
  if (name.empty()) return 1;
  if (order::is_xml(path)) {
    const Hashed<Forms<ScannedXml>> xml = scanner_.xml(path);
    if (xml->forms.variants.empty()) return 1;
    return order::line_of_mention(*xml->forms.variants[0].value->text, true, name);
  }
  const Forms<ScannedLua> lua = is_wowlua(path) ? modules_.code(path, {}) : *scanner_.lua(path);
  if (lua.forms.variants.empty() || !lua.forms.variants[0].value) return 1;
  return order::line_of_mention(*lua.forms.variants[0].value->text, false, name);
}

Hashed<Ordering::Sorted> Ordering::sort() {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Reach> reach = sources_.reach();
  const Outlines all = gather_outlines(*reach);
  // Flavors mostly have the same files, and are then sorted once.
  const FlavorSet every = flavors_of(*project);
  const bool alike = std::ranges::all_of(
                         all, [](const auto& each) { return each.second->variants.size() == 1; }) &&
                     std::ranges::all_of(reach->files, [&](const auto& each) {
                       return (each.second & every) == every;
                     });
  Sorted sorted;
  Hash previous;
  for (const FlavorPlan& flavor : project->flavors) {
    const Reach::Flavor& lists = reach->flavors[sorted.flavors.size()];
    const order::ArrangeOptions wanted = options(flavor);
    const Hash given = digest(lists, wanted);
    if (std::exchange(previous, given) == given && alike) {
      sorted.flavors.push_back(sorted.flavors.back());
      continue;
    }
    FlavorOutlines outlines;
    for (const auto& [path, variants] : all) {
      if (is_available(path, flavor.id, *reach, *project))
        outlines.emplace_hint(outlines.end(), path, variants->at(flavor.id));
    }
    sorted.flavors.push_back(
        stage_.passes.run<sort_pass>(Pass::Order, flavor_name(flavor.id), lists, outlines, wanted));
    for (const std::string& path : sorted.flavors.back()->kept) {
      const order::Outline& outline = outlines.at(path)->outline;
      add_needs(outline, outlines, sorted.runtime);
      if (outline.has_claims) sorted.claimants.insert(path);
    }
  }
  return hashed(std::move(sorted));
}

std::vector<order::OrderInput> Ordering::apply(const Sorted& sorted, Loads& loads) {
  const Hashed<Project> project = stage_.project.get();
  loads.runtime = sorted.runtime;
  std::vector<const order::Arranged*> plain;
  std::set<std::string_view> kept;
  for (const FlavorPlan& flavor : project->flavors) {
    const order::Arranged& arranged = *plain.emplace_back(&*sorted.flavors[plain.size()]);
    for (const auto& [diagnostic, mention] : arranged.problems) {
      const std::string& path = diagnostic.place.file;
      loads.diagnostics.push_back(diagnostic);
      if (std::ranges::binary_search(arranged.kept, path)) {
        loads.diagnostics.back().place.line = *lines_.get(std::format("{}\n{}", path, mention));
      }
    }
    // An import that is lazy on one flavor is so on all, so that the file is the same on all.
    for (const auto& [importer, file] : arranged.lazy)
      loads.import_orders[importer].lazy.insert(file);
    for (const auto& [importer, file] : arranged.absent)
      loads.import_orders[importer].absent.insert(file);
    for (const std::string& path : arranged.kept) {
      kept.insert(path);
      if (sorted.claimants.contains(path)) loads.claimants[path] |= flavor_bit(flavor.id);
    }
  }
  for (const order::Arranged* arranged : plain) {
    for (const std::string& path : arranged->dead) {
      if (kept.contains(path)) continue;
      loads.diagnostics.push_back(
          diagnose(W6002, "nothing uses this module, so it is left out", {path},
                   "list its id in build.keep if code loads it by a computed name"));
    }
  }

  std::vector<order::OrderInput> inputs;
  for (std::vector<order::Reference>& entries : order::harmonize(plain)) {
    inputs.emplace_back(plain[inputs.size()]->input).entries = std::move(entries);
  }
  return inputs;
}

std::vector<order::Reference> Ordering::locale_lines(Loads& loads) {
  std::vector<order::Reference> lines;
  if (!loads.runtime.module_ids.contains("wowlua:locale")) return lines;
  const Hashed<Locales::Listing> listing = modules_.locales().listing();
  loads.diagnostics.append_range(listing->diagnostics);
  for (const Locales::Catalog& catalog : listing->catalogs) {
    for (const LocaleOutput& output : catalog.outputs) {
      const std::string clients = join(output.clients, " ");
      lines.push_back({output.path,
                       clients.empty() ? "" : "[AllowLoadTextLocale " + clients + "]",
                       {output.path}});
    }
  }
  return lines;
}

Hashed<Registered> Ordering::gather_claims() {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Loads> all = loads();
  std::vector<std::string> paths;
  for (const auto& [path, flavors] : all->claimants) paths.push_back(path);
  const auto found = modules_.claims(paths);
  std::vector<FlavorClaim> claims;
  for (size_t i = 0; i < paths.size(); ++i) {
    for (const auto& [flavors, list] : found[i]->variants) {
      const FlavorSet loaders = flavors & all->claimants.at(paths[i]);
      for (const Claim& claim : *list) {
        if (loaders != 0)
          claims.emplace_back(FlavorClaim{loaders, claim}).claim.place.file = paths[i];
      }
    }
  }
  const auto module = all->files.find("wowlua:std/bindings.wowlua");
  const bool everywhere = module != all->files.end() && module->second == flavors_of(*project);
  Registered result{write_bindings(project->name, claims, !everywhere), find_clashes(claims)};
  if (!result.bindings.empty() && !project->bindings.empty()) {
    result.diagnostics.push_back(diagnose(
        E4334,
        "the addon also declares bindings with `wowlua:bindings`, and the game reads one file only",
        {project->bindings[0]}, "declare these with `@binding` too, and remove the file"));
  }
  drop_repeats(result.diagnostics);
  return hashed(std::move(result));
}

Hashed<Loads> Ordering::find_loads() {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Reach> reach = sources_.reach();
  Loads loads{.files = reach->files, .diagnostics = reach->diagnostics};
  const std::vector<order::OrderInput> sorted =
      reach->needs_sorting ? apply(*sorted_.get(), loads) : std::vector<order::OrderInput>();
  const bool needs_runtime = !loads.runtime.slices.empty() || !loads.runtime.module_ids.empty() ||
                             !stage_.loaded.get()->language.expose_meta.empty();
  std::vector<order::Reference> first = locale_lines(loads);
  if (needs_runtime) first.push_back({kRuntimePath, {}, {kRuntimePath}});

  std::set<std::string> shipped(project->bindings.begin(), project->bindings.end());
  std::set<std::string> repeated;
  for (const FlavorPlan& flavor : project->flavors) {
    const size_t index = loads.orders.size();
    order::OrderInput input =
        reach->needs_sorting ? sorted[index] : with_libraries_sorted(flavor, reach->flavors[index]);
    input.entries.insert(input.entries.begin(), first.begin(), first.end());
    // After a sort this is only its last, quick step.
    const order::Order& order = *loads.orders.emplace_back(
        reach->needs_sorting
            ? hashed(order::make_order(input))
            : stage_.passes.run<order::make_order>(Pass::Order, flavor_name(flavor.id), input));
    for (const std::string& file : order.files) loads.files[file] |= flavor_bit(flavor.id);
    shipped.insert_range(order.files);
    repeated.insert_range(order.repeated);
  }
  loads.shipped = {shipped.begin(), shipped.end()};
  if (!repeated.empty()) {
    loads.diagnostics.push_back(
        note("listed more than once: " + join({repeated.begin(), repeated.end()}, ", ")));
  }
  drop_repeats(loads.diagnostics);
  return hashed(std::move(loads));
}

Forms<ScannedLua> Ordering::runtime() {
  const Hashed<LoadedProject> loaded = stage_.loaded.get();
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Loads> all = loads();
  const Language& language = loaded->language;
  const RuntimeNeeds& needs = all->runtime;
  RuntimeRequest request{project->name,
                         language.settings.find("profile")->find("debug")->number != 0,
                         {needs.slices.begin(), needs.slices.end()},
                         {needs.module_ids.begin(), needs.module_ids.end()}};
  request.expose_meta = language.expose_meta;
  for (const FlavorPlan& flavor : project->flavors) {
    if (!language.shared_flavors) break;
    Value& numbers = request.interfaces[std::string(flavor_name(flavor.id))] = Value::list({});
    for (const uint32_t number : flavor.interfaces) numbers.items.push_back(Value::of(number));
  }
  std::vector<ValuePath> reads(needs.meta_reads.begin(), needs.meta_reads.end());
  if (language.full_meta) reads = {{"addon"}, {"build"}, {"flavor"}, {"config"}, {"features"}};

  Forms<ScannedLua> result;
  for (const auto& [flavors, meta] : meta_.select(reads, nullptr).variants) {
    request.meta = *meta;
    result.forms.add(flavors, stage_.passes.run<runtime_pass>(Pass::Facts, kRuntimePath, request));
  }
  return result;
}

}  // namespace wowlua::pipeline
