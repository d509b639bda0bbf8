#include "order/needs.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

namespace wowlua::order {
namespace {

using AccessKind = Rehearsal::Access::Kind;
using Origin = SortFile::Origin;

constexpr size_t kLongestChain = 12;
// Each of many files may go through a table that each of them fills.
constexpr size_t kMostPreferences = 200'000;
constexpr const char* kListThem = "name the files in `build.load-order`, or use `import _`";

}  // namespace

bool Needs::Writers::has(uint32_t file) const { return std::ranges::binary_search(files, file); }

Needs::Needs(const SortInput& input, const std::vector<Standing>& standings)
    : input_(input),
      standings_(standings),
      rehearsal_(input),
      heap_(rehearsal_.heap()),
      writers_(1),
      fields_(heap_.slot_count()),
      tables_(heap_.thing_count()),
      loose_(rehearsal_.words().size()),
      modules_(rehearsal_.words().size()),
      imported_by_(input.files.size(), UINT32_MAX),
      last_need_(input.files.size(), UINT32_MAX) {
  const auto count = static_cast<uint32_t>(input.files.size());
  std::optional<uint32_t> first_line;
  for (uint32_t file = 0; file < count; ++file) {
    if (input.files[file].origin == Origin::Project) {
      if (!first_line) first_line = standings[file].line;
      has_several_lines_ |= first_line != standings[file].line;
    }
    visits_.push_back(rehearsal_.visits(file));
    find_definitions(file);
    const NameId id = rehearsal_.words().find(input.files[file].module_id);
    if (id != kNoName && !input.files[file].module_id.empty()) modules_[id] = file + 1;
  }
  for (uint32_t file = 0; file < count; ++file) find_uses(file);
  for (uint32_t file = 0; file < count; ++file) find_rivals(file);
  // Any file may then be out of place, so the first that is not listed stands for them all.
  for (uint32_t file = 0; file < count && rehearsal_.cut_short() && has_several_lines_; ++file) {
    if (input.files[file].origin != Origin::Project || standings[file].listed) continue;
    warnings_.push_back({diagnose(W1033, "too many functions run while loading to follow them all",
                                  {input.files[file].path}, "name all files in `build.load-order`"),
                         ""});
    break;
  }
}

// Calls `action(need)` for all that happens while `file` loads. The need has no provider yet.
template <class Action>
void Needs::for_each_access(uint32_t file, const Action& action) const {
  for (uint32_t i = 0; i < visits_[file].size(); ++i) {
    const Rehearsal::Visit& visit = visits_[file][i];
    for (const Access& access : rehearsal_.accesses(visit.call)) {
      action(Need{0, file, std::max(access.certainty, visit.certainty), i, access});
    }
  }
}

void Needs::add_writer(uint32_t& index, const Need& write) {
  if (index == 0) {
    index = static_cast<uint32_t>(writers_.size());
    writers_.emplace_back().first = write.user;
  }
  Writers& writers = writers_[index];
  const uint32_t file = write.user;
  writers.certainty = std::min(writers.certainty, write.certainty);
  writers.only_defaults &= write.access.kind == AccessKind::Default;
  if (!writers.files.empty() && writers.files.back() == file) return;
  writers.files.push_back(file);
  writers.all_listed &= standings_[file].listed;
  writers.one_line &= standings_[file].line == standings_[writers.first].line;
  writers.second = file;
  if (standings_[file].rank < standings_[writers.first].rank) {
    std::swap(writers.first, writers.second);
  }
}

void Needs::find_definitions(uint32_t file) {
  for_each_access(file, [&](const Need& write) {
    const Access& access = write.access;
    if (access.kind < AccessKind::Define || access.kind > AccessKind::Loose ||
        write.certainty == Certainty::Guessed)
      return;
    const Heap::Slot& slot = heap_.slot(access.slot);
    Field& field = fields_[access.slot];
    if (access.kind == AccessKind::Loose) {
      add_writer(loose_[slot.key], write);
      return;
    }
    add_writer(tables_[slot.table].fillers, write);
    if (access.kind == AccessKind::Hook) add_writer(field.hooks, write);
    if (access.kind == AccessKind::Computed) add_writer(tables_[slot.table].computed, write);
    if (access.kind > AccessKind::Default) return;
    const bool is_named = access.direct && write.certainty < Certainty::Faint;
    add_writer(is_named ? field.named : field.reached, write);
    if (is_named && access.kind == AccessKind::Define && access.is_function && write.visit == 0 &&
        write.certainty == Certainty::Sure) {
      add_writer(field.functions, write);
    }
  });
}

void Needs::find_uses(uint32_t file) {
  for (const SortImport& import : input_.files[file].imports) imported_by_[import.file] = file;
  bool warned = false;
  for_each_access(file, [&](const Need& use) {
    const AccessKind kind = use.access.kind;
    const Heap::ThingId table = heap_.slot(use.access.slot).table;
    if (kind == AccessKind::Read) {
      use_field(use);
    } else if (kind == AccessKind::Module || kind == AccessKind::Require) {
      use_module(use);
    } else if (kind == AccessKind::ReadAll && table >= kFirstOwnTerm) {
      if (std::exchange(tables_[table].followed_by, file) != file) {
        follow_all(use, writers_[tables_[table].fillers]);
      }
    } else if (!warned) {
      warned = warn_if_hidden(use);
    }
  });
}

// About code whose names cannot be told. What a library computes is its own affair, and most
// computed writes are judged where the name is read.
bool Needs::warn_if_hidden(const Need& use) {
  const uint32_t holder = rehearsal_.holder(visits_[use.user][use.visit].call);
  const AccessKind kind = use.access.kind;
  if (use.certainty > (kind == AccessKind::TooMany ? Certainty::Faint : Certainty::Likely) ||
      input_.files[holder].origin != Origin::Project) {
    return false;
  }
  const Heap::ThingId table = heap_.slot(use.access.slot).table;
  if (kind == AccessKind::SetEnvironment || kind == AccessKind::RunText) {
    warn_undecidable(use, std::format("`{}` hides which globals this file uses while loading",
                                      kind == AccessKind::RunText ? "loadstring" : "setfenv"));
  } else if (kind == AccessKind::TooMany) {
    warn_undecidable(use, std::format("while this file loads, too many values pass through a "
                                      "function of {} to follow them all",
                                      input_.files[holder].path));
  } else if (kind == AccessKind::ReadAll ||
             (kind == AccessKind::Computed && table == rehearsal_.root(kGlobalsTerm))) {
    warn_undecidable(use,
                     std::format("this file {} `{}` by a computed name while loading",
                                 kind == AccessKind::ReadAll ? "reads" : "sets",
                                 table == rehearsal_.root(kAddonTerm) ? "ns[...]" : "_G[...]"));
  } else {
    return false;
  }
  return true;
}

void Needs::use_module(Need use) {
  const uint32_t module = modules_[heap_.slot(use.access.slot).key];
  if (module == 0) {
    use_field(use);  // plain Lua may `define` it
    return;
  }
  use.provider = module - 1;
  // A module's prologue requires all that it imports. Only a use of the binding counts.
  const bool only_binds = use.access.kind == AccessKind::Require && use.visit == 0 &&
                          imported_by_[use.provider] == use.user;
  if (!only_binds) add(use);
}

void Needs::use_field(Need use) {
  const Heap::Slot& slot = heap_.slot(use.access.slot);
  const Heap::Thing& table = heap_.thing(slot.table);
  Field& field = fields_[use.access.slot];
  follow_all(use, writers_[field.hooks]);
  const Writers& definers = writers_[field.named != 0 ? field.named : field.reached];
  if (definers.files.empty()) {
    use_undefined(use);
    return;
  }
  if (definers.has(use.user)) return;
  const bool several = definers.files.size() > 1;
  // No one of them stands out, so the file had best see what they all leave.
  if (several && (table.layered || (field.named == 0 && !definers.only_defaults))) {
    follow_all(use, definers);
    return;
  }
  // The game or another addon may have put it there.
  const bool may_exist =
      table.foreign || (slot.table == rehearsal_.root(kGlobalsTerm) &&
                        (definers.only_defaults || definers.certainty != Certainty::Sure));
  // Any copy of a library provides it, and the newest takes over whenever it loads.
  const bool copies = several && std::ranges::all_of(definers.files, [&](uint32_t file) {
                        return are_copies(file, definers.first);
                      });
  if (copies) follow_all(use, definers);
  if (several && !copies && !definers.only_defaults && !may_exist &&
      use.certainty < Certainty::Faint &&
      input_.files[definers.first].tier == input_.files[use.user].tier &&
      !is_fixed(use.user, definers) && std::exchange(field.warned, use.user) == UINT32_MAX) {
    warn(W1033, use,
         std::format("several files define it, among them {} and {}",
                     input_.files[definers.first].path, input_.files[definers.second].path),
         kListThem);
  }
  const auto has_others = [&](uint32_t writers) {
    const std::vector<uint32_t>& files = writers_[writers].files;
    return files.size() > 1 || (files.size() == 1 && files[0] != definers.first);
  };
  if (may_exist || writers_[field.reached].has(use.user)) {
    use.certainty = std::max(use.certainty, Certainty::Faint);
  } else if (several || field.named == 0 || has_others(field.reached) ||
             has_others(loose_[slot.key]) || has_others(tables_[slot.table].computed)) {
    use.certainty = std::max(use.certainty, Certainty::Likely);
  }
  use.certainty = std::max(use.certainty, definers.certainty);
  use.provider = definers.first;
  add(use);
}

// No file defines the field while loading, as far as can be traced.
void Needs::use_undefined(const Need& use) {
  const Heap::Slot& slot = heap_.slot(use.access.slot);
  const Heap::Thing& table = heap_.thing(slot.table);
  if (use.certainty >= Certainty::Faint || slot.table == rehearsal_.root(kTemplatesTerm)) return;
  const auto is_new = [&] {
    return std::exchange(fields_[use.access.slot].warned, use.user) != use.user;
  };
  for (const uint32_t index : {tables_[slot.table].computed, loose_[slot.key]}) {
    const Writers& writers = writers_[index];
    if (index == 0 || slot.table == rehearsal_.root(kGlobalsTerm)) continue;
    if (writers.has(use.user) || is_fixed(use.user, writers)) return;
    const SortFile& writer = input_.files[writers.first];
    if (!use.access.direct || table.foreign || table.opaque || writer.origin != Origin::Project) {
      if (index == tables_[slot.table].computed) follow_all(use, writers);
    } else if (is_new()) {
      warn(W1033, use, std::format("{} may set it in a way that cannot be traced", writer.path),
           kListThem);
    }
    return;
  }
  if (rehearsal_.later(use.access.slot).defined && use.certainty == Certainty::Sure &&
      !is_supplied_by_others(use) && is_new()) {
    warn(W1034, use, "it is only defined by code that runs later",
         "move the use into a function or an event handler, or define the name while loading");
  }
}

// Puts the user after all of these files where nothing speaks against that.
void Needs::follow_all(Need use, const Writers& writers) {
  if (writers.has(use.user) || preferences_ > kMostPreferences) return;
  preferences_ += writers.files.size();
  use.certainty = std::max(use.certainty, Certainty::Faint);
  for (const uint32_t file : writers.files) {
    use.provider = file;
    add(use);
  }
}

// Where two files define one function, the later one overrides the other. Their paths should not be
// what decides that.
void Needs::find_rivals(uint32_t file) {
  for_each_access(file, [&](const Need& write) {
    Field& field = fields_[write.access.slot];
    const Writers& rivals = writers_[field.functions];
    if (write.access.kind != AccessKind::Define || write.visit != 0 || rivals.files.size() < 2 ||
        rivals.second != file || field.warned != UINT32_MAX) {
      return;
    }
    field.warned = file;
    const SortFile& other = input_.files[rivals.first];
    if (other.origin != Origin::Project || is_fixed(file, rivals) ||
        are_copies(file, rivals.first) || follows(file, rivals.first) ||
        follows(rivals.first, file)) {
      return;
    }
    warn_undecidable(write, std::format("this file and {} both define `{}`, and nothing says which "
                                        "one overrides the other",
                                        other.path, spell(write)));
  });
}

bool Needs::follows(uint32_t user, uint32_t provider) const {
  return std::ranges::contains(input_.files[user].imports, provider, &SortImport::file) ||
         std::ranges::contains(std::ranges::equal_range(needs_, user, {}, &Need::user), provider,
                               &Need::provider);
}

// Whether a name that the package sets later has its first value from the game or another addon.
bool Needs::is_supplied_by_others(const Need& use) const {
  const UsageSummary& summary = summary_of(use);
  TermId global = use.access.term;
  while (summary.terms[global].of >= kFirstOwnTerm) global = summary.terms[global].of;
  if (summary.terms[global].of != kGlobalsTerm ||
      std::ranges::contains(input_.saved_variables, summary.spell(global))) {
    return false;
  }
  // A hook keeps the game's function under another name.
  if (global == use.access.term) return rehearsal_.later(use.access.slot).copied;
  return input_.loads_after_dependencies && heap_.thing(heap_.slot(use.access.slot).table).foreign;
}

bool Needs::are_copies(uint32_t file, uint32_t other) const {
  return rehearsal_.library(file) != kNoName &&
         rehearsal_.library(file) == rehearsal_.library(other);
}

// Whether the layout already settles the order of `user` and each of the writers.
bool Needs::is_fixed(uint32_t user, const Writers& writers) const {
  return (writers.all_listed && standings_[user].listed) ||
         (writers.one_line && standings_[writers.first].line == standings_[user].line);
}

void Needs::add(const Need& need) {
  if (need.provider == need.user || are_copies(need.provider, need.user)) return;
  uint32_t& last = last_need_[need.provider];
  if (last == UINT32_MAX || needs_[last].user != need.user) {
    last = static_cast<uint32_t>(needs_.size());
    needs_.push_back(need);
  } else if (need.certainty < needs_[last].certainty) {
    needs_[last] = need;
  }
}

const UsageSummary& Needs::summary_of(const Need& need) const {
  return *input_.files[rehearsal_.holder(visits_[need.user][need.visit].call)].summary;
}

std::string Needs::spell(const Need& need) const {
  const UsageSummary& summary = summary_of(need);
  const UsageTerm& term = summary.terms[need.access.term];
  if (term.kind == UsageTerm::Kind::Field) return summary.spell(need.access.term);
  return std::format("{}[\"{}\"]", summary.spell(term.of),
                     rehearsal_.words()[heap_.slot(need.access.slot).key]);
}

std::string Needs::describe(const Need& need) const {
  const std::vector<Rehearsal::Visit>& visits = visits_[need.user];
  const UsageSummary& summary = summary_of(need);
  const TermId table = summary.terms[need.access.term].of;
  const UsageTerm& owner = summary.terms[table];
  std::string what = std::format("`{}`", spell(need));
  if (table == kModulesTerm || table == kTemplatesTerm) {
    what.insert(0, table == kModulesTerm ? "module " : "template ");
  } else if (owner.kind == UsageTerm::Kind::Field && summary.words[owner.index].starts_with('<')) {
    const std::string& registry = summary.words[owner.index];
    what = std::format("the {} `{}`", registry.substr(1, registry.size() - 2),
                       rehearsal_.words()[heap_.slot(need.access.slot).key]);
  }
  std::string chain;
  size_t length = 0;
  for (uint32_t at = need.visit; at != 0; at = visits[at].caller) {
    if (++length > kLongestChain) {
      chain.insert(0, " > ...");
      break;
    }
    const std::string& name = rehearsal_.body(visits[at].call).name;
    const uint32_t file = rehearsal_.holder(visits[at].call);
    chain.insert(0, std::format(" > {}{}", name.empty() ? "a callback" : "`" + name + "`",
                                file != need.user ? " in " + input_.files[file].path : ""));
  }
  return std::format("uses {} while loading{}", what,
                     chain.empty() ? "" : " (top level" + chain + ")");
}

std::string Needs::mention(const Need& need) const {
  const std::vector<Rehearsal::Visit>& visits = visits_[need.user];
  TermId term = need.access.term;
  std::string_view function;  // that the top level calls
  for (uint32_t at = need.visit; at != 0; at = visits[at].caller) {
    term = visits[at].callee;
    function = rehearsal_.body(visits[at].call).name;
  }
  if (term == kNoTerm) return need.access.kind == AccessKind::RunText ? "loadstring" : "setfenv";
  const std::string word = input_.files[need.user].summary->last_word(term);
  return word.empty() ? std::string(function.substr(function.find_last_of(".:") + 1)) : word;
}

void Needs::warn(Code code, const Need& use, const std::string& problem, const char* help) {
  const SortFile& file = input_.files[use.user];
  if (file.origin != Origin::Project) return;
  warnings_.push_back({diagnose(code, std::format("this file {}, but {}", describe(use), problem),
                                {file.path}, help),
                       mention(use)});
}

// About a file whose partners are not known. Listing it shows that its place was chosen.
void Needs::warn_undecidable(const Need& use, std::string message) {
  const SortFile& file = input_.files[use.user];
  if (standings_[use.user].listed || file.origin != Origin::Project || !has_several_lines_) return;
  warnings_.push_back({diagnose(W1033, std::move(message), {file.path}, kListThem), mention(use)});
}

}  // namespace wowlua::order
