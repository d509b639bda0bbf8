
#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "link/toc.h"
#include "support/lists.h"
#include "support/text.h"
#include "toc/conditions.h"
#include "toc/directives.h"

namespace wowlua::link {
namespace {

std::vector<const GameClient*> clients_of(FlavorId flavor) {
  std::vector<const GameClient*> clients;
  for (const GameClient& client : client_table()) {
    if (client.flavor == flavor_name(flavor)) clients.push_back(&client);
  }
  return clients;
}

bool lists_addons(const toc::TocField& field) {
  const toc::Directive* directive = toc::find_directive(field.key);
  return directive && directive->kind == toc::DirectiveKind::Addons && !field.overlong &&
         toc::find_conditions(field.value).empty();
}

// Merges the flavors into one TOC, and notes what keeps a client from reading it rightly.
class SingleToc {
 public:
  explicit SingleToc(const TocPlanInput& input) : flavors_(input.flavors) {
    plan.file_name = input.name + ".toc";
    plan.profile = input.profile;
    std::set<uint32_t> seen;
    for (const project::FlavorPlan& flavor : flavors_) {
      for (const uint32_t number : flavor.interfaces) {
        if (seen.insert(number).second) plan.interfaces.push_back(number);
      }
    }
    merge_fields();
    merge_entries();
  }

  TocPlan plan;
  std::string obstacle;  // the first one found
  std::string conflict;  // a file that two flavors need in opposite places
  bool too_long = false;

 private:
  bool is_common(uint32_t lists) const { return lists == flavor_bit(flavors_.size()) - 1; }

  template <typename Predicate>
  void require(std::string_view feature, Predicate supports) {
    for (const project::FlavorPlan& flavor : flavors_) {
      for (const GameClient* client : clients_of(flavor.id)) {
        if (obstacle.empty() && !supports(*client)) {
          obstacle = std::format("the client {} does not know {}", client->name, feature);
        }
      }
    }
  }

  // A client that knows none of a condition's game types loads the line, so all must know each.
  const std::string& condition(uint32_t lists) {
    const auto [known, added] = conditions_.try_emplace(lists);
    if (!added) return known->second;
    std::vector<std::string> types;
    for (size_t i = 0; i < flavors_.size(); ++i) {
      if (!(lists & flavor_bit(i))) continue;
      const Flavor& row = flavor_table()[flavors_[i].id];
      bool whole_family = true;
      for (size_t other = 0; other < flavors_.size(); ++other) {
        const bool related = flavor_table()[flavors_[other].id].family == row.family;
        if (related && !(lists & flavor_bit(other))) whole_family = false;
      }
      const std::string type(whole_family ? row.family->name : row.name);
      if (std::ranges::count(types, type) == 0) types.push_back(type);
      require(std::format("the game type `{}`", type), [&](const GameClient& client) {
        return whole_family || is_one_of(type, client.game_types);
      });
    }
    return known->second = "[AllowLoadGameType " + join(types, " ") + ']';
  }

  void merge_fields() {
    std::vector<std::vector<toc::TocField>> fields;
    std::vector<std::vector<std::string>> lines;
    for (const project::FlavorPlan& flavor : flavors_) {
      // Dependencies merge one by one, so that those of every flavor need no condition.
      std::vector<toc::TocField>& own = fields.emplace_back();
      for (const toc::TocField& field : flavor.fields) {
        if (!lists_addons(field)) {
          own.push_back(field);
          continue;
        }
        for (const std::string& addon : toc::list_items(field.value))
          own.push_back({field.key, addon});
      }
      std::ranges::transform(own, std::back_inserter(lines.emplace_back()), toc::field_line);
    }
    std::vector<uint32_t> holders;
    bool open_list = false;
    for (const MergedItem& item : merge_lists(lines).items) {
      toc::TocField& field = fields[item.list][item.index];
      const bool list = lists_addons(field);
      if (list && open_list && holders.back() == item.lists &&
          plan.fields.back().key == field.key) {
        plan.fields.back().value += ", " + field.value;
      } else {
        plan.fields.push_back(std::move(field));
        holders.push_back(item.lists);
      }
      open_list = list;
    }
    for (size_t i = 0; i < holders.size(); ++i) {
      if (!is_common(holders[i])) restrict_field(plan.fields[i], holders[i]);
    }
    toc::sort_fields(plan.fields);
  }

  void restrict_field(toc::TocField& field, uint32_t lists) {
    if (obstacle.empty()) {
      require(std::format("conditions on `##` lines, which `{}` needs", field.key),
              [](const GameClient& client) { return client.field_conditions; });
    }
    field.value = toc::entry_text({field.value, condition(lists)});
    // Past the limit, the client would not see the condition.
    if (toc::field_line(field).size() > toc::kTocLineLimit &&
        (field.overlong || !toc::is_appendable(toc::find_directive(field.key)))) {
      too_long = true;
      field.overlong = false;
    }
  }

  void merge_entries() {
    std::vector<std::vector<std::string>> lines;
    for (const project::FlavorPlan& flavor : flavors_) {
      std::ranges::transform(flavor.entries, std::back_inserter(lines.emplace_back()),
                             toc::entry_text);
    }
    const MergedLists merged = merge_lists(lines);
    if (merged.conflict) conflict = *merged.conflict;
    for (const MergedItem& item : merged.items) {
      toc::LoadEntry& entry = plan.entries.emplace_back(flavors_[item.list].entries[item.index]);
      if (is_common(item.lists)) continue;
      entry.conditions = toc::entry_text({condition(item.lists), entry.conditions});
      too_long = too_long || toc::entry_text(entry).size() > toc::kTocLineLimit;
    }
  }

  const std::vector<project::FlavorPlan>& flavors_;
  std::map<uint32_t, std::string> conditions_;
};

bool all_clients_read(FlavorId flavor, std::string_view suffix) {
  return std::ranges::all_of(clients_of(flavor), [&](const GameClient* client) {
    return is_one_of(suffix, client->suffixes);
  });
}

std::string_view choose_suffix(const TocPlanInput& input, FlavorId flavor) {
  const Flavor& row = flavor_table()[flavor];
  const bool alone =
      std::ranges::count(input.flavors, row.family, [](const project::FlavorPlan& each) {
        return flavor_table()[each.id].family;
      }) == 1;
  // A family's suffix would keep its other clients from the fallback TOC.
  if (alone && !input.plain_name_taken) return row.family->suffix;
  return all_clients_read(flavor, row.suffix) ? row.suffix : row.family->suffix;
}

std::vector<TocPlan> plan_per_flavor(const TocPlanInput& input) {
  const bool plain = input.flavors.size() == 1 && !input.plain_name_taken;
  std::vector<TocPlan> plans;
  for (const project::FlavorPlan& flavor : input.flavors) {
    std::string name =
        std::format("{}{}.toc", input.name, plain ? "" : choose_suffix(input, flavor.id));
    plans.push_back(
        {std::move(name), input.profile, flavor.interfaces, flavor.fields, flavor.entries});
  }
  return plans;
}

}  // namespace

std::vector<TocPlan> plan_tocs(const TocPlanInput& input, Diagnostics& diagnostics) {
  for (const project::FlavorPlan& flavor : input.flavors) {
    if (!flavor.interfaces.empty()) continue;
    diagnostics.push_back(diagnose(
        E4318, std::format("the flavor `{}` has no interface number", flavor_name(flavor.id))));
  }
  if (input.flavors.size() <= 1 || input.layout == manifest::TocLayout::PerFlavor ||
      input.plain_name_taken) {
    return plan_per_flavor(input);
  }
  SingleToc single(input);
  const std::string clash = std::format("the flavors load {} in different orders", single.conflict);
  if (input.layout == manifest::TocLayout::Single) {
    const std::string help = "set `build.toc-layout` to `auto`";
    if (!single.obstacle.empty()) {
      diagnostics.push_back(
          diagnose(E4301, "one TOC cannot serve every flavor: " + single.obstacle, {}, help));
    }
    if (!single.conflict.empty()) diagnostics.push_back(diagnose(E1036, clash, {}, help));
  } else if (!single.obstacle.empty() || single.too_long) {
    return plan_per_flavor(input);
  } else if (!single.conflict.empty()) {
    diagnostics.push_back(diagnose(W4304, clash + ", so each gets its own TOC", {},
                                   "set `build.toc-layout` to `per-flavor` to say so"));
    return plan_per_flavor(input);
  }
  return {std::move(single.plan)};
}

}  // namespace wowlua::link
