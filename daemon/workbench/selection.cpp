#include "workbench/selection.h"

#include <algorithm>
#include <format>

#include "support/path.h"
#include "support/suggest.h"
#include "support/text.h"

namespace wowlua::workbench {
namespace {

// The member that `-p` names or that the command was typed in. Null if the whole project is meant.
const Member* named_member(const Workspace& workspace, const std::string& root,
                           const protocol::Request& request) {
  const std::vector<Member>& members = workspace.members;
  if (!request.choice.package.empty()) {
    std::vector<std::string> names;
    for (const Member& member : members) {
      if (member.package == request.choice.package ||
          equal_ignoring_case(member.name, request.choice.package))
        return &member;
      names.push_back(member.package.empty() ? member.name : member.package);
    }
    // It may be the one whose name cannot be read.
    const auto unreadable = std::ranges::find_if(members, &Member::is_unreadable);
    if (unreadable != members.end()) return &*unreadable;
    throw Failure{diagnose(E4006, std::format("there is no member `{}`", request.choice.package),
                           {}, "the members are " + join(names, ", "))};
  }
  if (members.size() == 1 || (request.manifest.empty() && request.directory == root))
    return nullptr;
  const std::string here = disk::real_path(
      disk::absolute(request.manifest.empty() ? "." : request.manifest, request.directory));
  const Member* found = nullptr;
  for (const Member& member : members) {
    const bool deeper = member.folder.size() > (found != nullptr ? found->folder.size() : 0);
    if (deeper && member.base.empty() && is_within(here, join_path(root, member.folder)))
      found = &member;
  }
  return found;
}

class Selector {
 public:
  Selector(Workbench& bench, const protocol::Request& request, Selection& selection)
      : bench_(bench),
        request_(request),
        selection_(selection),
        members_(select_members(*selection.workspace, bench.root(), request, selection.purpose)) {
    for (const Member* member : members_) offered_ |= member->flavors;
  }

  void run() {
    const bool packages = selection_.purpose == Purpose::Release;
    for (const std::string& name : request_.choice.targets) check_target(name);
    for (const Member* member : members_) {
      if (member->is_unreadable()) {
        add({member, nullptr, "dev", "dev"}, 0);
        continue;
      }
      for (const std::string& profile :
           packages ? std::vector<std::string>() : profiles_of(*member)) {
        add({member, nullptr, profile, profile}, member->flavors);
      }
      for (const PublishTarget& target : member->targets) {
        const bool named = request_.choice.targets.empty() ||
                           std::ranges::contains(request_.choice.targets, target.name);
        if (packages ? named : request_.choice.matrix && !target.implied)
          add_target(*member, target);
      }
    }
    share_targets(load_projects());
  }

 private:
  void check_target(const std::string& name) const {
    std::vector<std::string> names;
    for (const Member* member : members_) {
      for (const PublishTarget& target : member->targets) names.push_back(target.name);
    }
    if (std::ranges::contains(names, name) || std::ranges::any_of(members_, &Member::is_unreadable))
      return;
    throw Failure{diagnose(E4006, std::format("there is no target `{}` to build", name), {},
                           suggest(name, names))};
  }

  // The profiles or features among `names` that apply to this member. One that only other members
  // know is left out. One that no member knows is kept, so that the build reports it.
  std::vector<std::string> known_to(const Member& member, const std::vector<std::string>& names,
                                    std::vector<std::string> Member::* list) const {
    std::vector<std::string> kept;
    for (const std::string& name : names) {
      const auto knows = [&](const Member* each) {
        return std::ranges::contains(each->*list, name);
      };
      if ((knows(&member) || std::ranges::none_of(members_, knows)) &&
          !std::ranges::contains(kept, name))
        kept.push_back(name);
    }
    return kept;
  }

  std::vector<std::string> profiles_of(const Member& member) const {
    if (!request_.choice.matrix) {
      return request_.choice.profiles.empty()
                 ? std::vector<std::string>{"dev"}
                 : known_to(member, request_.choice.profiles, &Member::profiles);
    }
    std::vector<std::string> profiles{"dev", "release"};
    profiles.append_range(member.profiles);
    return profiles;
  }

  void add_target(const Member& member, const PublishTarget& target) {
    const std::string folder = join_path(kTargets, plain_file_name(target.name));
    const FlavorSet flavors = member.flavors & target.flavors;
    if (flavors == 0) return;
    if (!target.split) return add({&member, nullptr, folder, target.profile, &target}, flavors);
    for (FlavorId id = 0; id < flavor_table().size(); ++id) {
      if ((flavors & flavor_bit(id)) == 0) continue;
      const std::string flavor(flavor_name(id));
      add({&member, nullptr, std::format("{}-{}", folder, flavor), target.profile, &target, flavor},
          flavor_bit(id));
    }
  }

  // Null if the request wants none of `flavors`. Empty for all that the member has.
  std::optional<std::vector<std::string>> flavor_names(const Member& member,
                                                       FlavorSet flavors) const {
    FlavorSet wanted = request_.choice.flavors.empty() ? flavors : 0;
    for (const std::string& name : request_.choice.flavors) {
      const std::optional<FlavorId> id = find_flavor(name);
      if (!id || (offered_ & flavor_bit(*id)) == 0 || member.is_unreadable())
        return request_.choice.flavors;
      wanted |= flavors & flavor_bit(*id);
    }
    std::vector<std::string> names;
    if (wanted == member.flavors) return names;
    for (FlavorId id = 0; id < flavor_table().size(); ++id) {
      if ((wanted & flavor_bit(id)) != 0) names.emplace_back(flavor_name(id));
    }
    return names.empty() ? std::nullopt : std::optional(names);
  }

  void add(Selected cell, FlavorSet flavors) {
    const Member& member = *cell.member;
    std::optional<std::vector<std::string>> names = flavor_names(member, flavors);
    if (!names) return;
    if (!places_.insert(lowercase(join_path(cell.folder, member.name))).second &&
        !member.is_unreadable()) {
      throw Failure{diagnose(
          E4308,
          std::format("two builds of {} would share the folder {}", member.name, cell.folder), {},
          "rename one of the profiles or targets")};
    }
    cell.live = &bench_.builds.get(
        member,
        {.profile = cell.profile,
         .flavors = std::move(*names),
         .features = known_to(member, request_.choice.features, &Member::features),
         .target = cell.target != nullptr ? *cell.target : PublishTarget()},
        request_);
    selection_.cells.push_back(std::move(cell));
  }

  // Reading a project is the one stage of a build that does not spread over the cores by itself.
  std::vector<Hashed<LoadedProject>> load_projects() {
    const std::vector<Selected>& cells = selection_.cells;
    bool any_new = false;
    for (const Selected& cell : cells) any_new |= std::exchange(cell.live->is_new, false);
    std::vector<Hashed<LoadedProject>> loaded(cells.size());
    bench_.graph.for_each(any_new ? "reading" : "", cells.size(),
                          [&](size_t i) { loaded[i] = cells[i].build().load(); });
    return loaded;
  }

  static bool can_serve(const Selected& first, const Selected& other) try {
    return first.target != nullptr && !first.shares && first.member == other.member &&
           first.target->split == other.target->split && first.build().is_same_as(other.build());
  } catch (const Failure&) {
    return false;  // each of the two builds meets it again, and reports it under its own name
  }

  void share_targets(const std::vector<Hashed<LoadedProject>>& loaded) {
    std::vector<Selected>& cells = selection_.cells;
    for (size_t i = 0; i < cells.size(); ++i) {
      Selected& cell = cells[i];
      for (size_t first = 0; first < i && cell.target != nullptr && !cell.shares; ++first) {
        if (!can_serve(cells[first], cell)) continue;
        cell.own_findings = pipeline::apply_lints(loaded[i]->diagnostics, loaded[i]->lints);
        cell.live = cells[first].live;
        cell.shares = true;
      }
    }
  }

  Workbench& bench_;
  const protocol::Request& request_;
  Selection& selection_;
  const std::vector<const Member*> members_;
  FlavorSet offered_ = 0;
  std::set<std::string> places_;
};

}  // namespace

std::string Selected::label() const {
  return (member->name.empty() ? member->folder : member->name) + ' ' + folder;
}

std::vector<LiveBuild*> Selection::builds() const {
  std::vector<LiveBuild*> all;
  for (const Selected& cell : cells) {
    if (!cell.shares) all.push_back(cell.live);
  }
  return all;
}

std::vector<const Member*> select_members(const Workspace& workspace, const std::string& root,
                                          const protocol::Request& request, Purpose purpose) {
  if (const Member* named = named_member(workspace, root, request)) return {named};
  const bool packages = purpose == Purpose::Release && !workspace.bundled.empty();
  std::vector<const Member*> members;
  for (const Member& member : workspace.members) {
    const bool wanted =
        member.is_default || (packages && std::ranges::contains(workspace.bundled, member.name));
    if (wanted && member.is_addon) members.push_back(&member);
  }
  // With libraries alone, the build says why there is nothing to make.
  if (members.empty()) members.push_back(workspace.members.data());
  return members;
}

Selection select_builds(Workbench& bench, Session& session, Purpose purpose) {
  Selection selection{.workspace = fetched_workspace(bench, session), .purpose = purpose};
  if (!selection.workspace) return selection;
  selection.whole = named_member(*selection.workspace, bench.root(), session.request()) == nullptr;
  Selector(bench, session.request(), selection).run();
  return selection;
}

Destination& own_destination(const Selected& cell, Workbench& bench,
                             const protocol::Request& request) {
  if (const std::string& out = request.writing.out; !out.empty())
    return bench.destinations.with_ledger_inside(
        disk::real_path(disk::absolute(out, request.directory)));
  const Hashed<LoadedProject> loaded = cell.build().load();
  return bench.destinations.in_dist(loaded->project->out,
                                    join_path(cell.folder, loaded->project->name));
}

std::set<std::string> output_folders(const Workspace& workspace, Workbench& bench,
                                     const protocol::Request& request) {
  std::set<std::string> folders;
  if (workspace.members.empty()) folders.insert(workspace.out);
  for (const Member& member : workspace.members) {
    const Hashed<LoadedProject> loaded = bench.builds.get(member, {}, request).build.load();
    folders.insert(loaded->project ? loaded->project->out : workspace.out);
  }
  return folders;
}

void report_from(const LiveBuild& live, Findings findings, Session& session) {
  for (Diagnostic& each : findings.diagnostics)
    each.place.file = live.view->files.shown(each.place.file);
  session.report(findings);
}

Hashed<LoadedProject> load_or_report(LiveBuild& live, Session& session) {
  Hashed<LoadedProject> loaded = live.build.load();
  if (loaded->project) return loaded;
  report_from(live, with_excerpts(loaded->diagnostics, live.view->inputs), session);
  return {};
}

std::string plain_file_name(std::string name) {
  const auto is_special = [](char c) {
    return (c < '0' || c > '9') && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z') && c != '.' &&
           c != '!' && c != '-';
  };
  std::ranges::replace_if(name, is_special, '_');
  if (name.empty() || name[0] == '.' || name.back() == '.') name = '_' + name + '_';
  return name;
}

}  // namespace wowlua::workbench
