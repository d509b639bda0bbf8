#include "order/needs.h"

#include <algorithm>
#include <format>

namespace wowlua {
namespace {

using FactKind = UsageFact::Kind;

// Every file may call into every other, so the work is capped. Real addons stay far below.
constexpr size_t kStepsForAll = 4'000'000;
constexpr size_t kStepsForOne = 200;  // once the rest is spent
constexpr size_t kLongestChain = 12;
constexpr const char* kListThem = "name the files in `build.load-order`, or use `import _`";

// The index of a record that is made on first use. Record 0 is the empty one.
template <class Record>
Record& record_for(uint32_t& index, std::vector<Record>& records) {
  if (index == 0) {
    index = static_cast<uint32_t>(records.size());
    records.emplace_back();
  }
  return records[index];
}

}  // namespace

Needs::Needs(const SortInput& input, const std::vector<Standing>& standings)
    : input_(input),
      standings_(standings),
      names_(input),
      reach_(input, names_),
      name_of_slot_(names_.size()),
      defined_(1),
      loose_writers_(names_.word_count()),
      computed_of_object_(names_.size()),
      computed_writers_(1),
      modules_(names_.word_count()),
      imported_by_(input.files.size(), UINT32_MAX),
      last_need_(input.files.size(), UINT32_MAX) {
  const auto count = static_cast<uint32_t>(input.files.size());
  std::optional<uint32_t> first_line;
  for (uint32_t file = 0; file < count; ++file) {
    if (input.files[file].origin == SortFile::Origin::Project) {
      if (!first_line) first_line = standings[file].line;
      has_several_lines_ |= first_line != standings[file].line;
    }
    const size_t left = kStepsForAll - std::min<size_t>(reach_.steps(), kStepsForAll);
    reached_.push_back(reach_.from(file, std::max(kStepsForOne, left)));
    find_definitions(file);
    const NameId id = names_.find_word(input.files[file].module_id);
    if (id != kNoName && !input.files[file].module_id.empty()) modules_[id] = file + 1;
  }
  for (uint32_t file = 0; file < count; ++file) {
    if (input.files[file].origin != SortFile::Origin::LuaLibrary) find_uses(file);
  }
  const auto cut = std::ranges::find_if(reached_, &CallReach::Reached::cut_short);
  if (cut != reached_.end()) {
    warn_undecidable(static_cast<uint32_t>(cut - reached_.begin()),
                     "this file calls too many functions while loading to follow them all");
  }
}

// Calls `action(fact, holder, use)` for all that happens while `file` loads.
template <class Action>
void Needs::for_each_fact(uint32_t file, const Action& action) const {
  const std::vector<CallReach::Visit>& visits = reached_[file].visits;
  for (uint32_t i = 0; i < visits.size(); ++i) {
    const uint32_t holder = names_.file_of(visits[i].function);
    for (const UsageFact& fact : names_.body(visits[i].function).facts) {
      action(fact, holder,
             Need{0, file, std::max(fact.certainty, visits[i].certainty), i, fact.term});
    }
  }
}

void Needs::add_writer(Writers& writers, uint32_t file, Certainty certainty) const {
  writers.certainty = std::min(writers.certainty, certainty);
  if (writers.count > 0 && writers.last == file) return;
  if (writers.count++ == 0) writers.first = file;
  writers.last = file;
  writers.all_listed &= standings_[file].listed;
  writers.one_line &= standings_[file].line == standings_[writers.first].line;
  writers.second = file;
  if (standings_[file].rank < standings_[writers.first].rank) {
    std::swap(writers.first, writers.second);
  }
}

void Needs::find_definitions(uint32_t file) {
  for_each_fact(file, [&](const UsageFact& fact, uint32_t holder, const Need& use) {
    const uint32_t term = names_.term(holder, fact.term);
    if (fact.kind == FactKind::Define || fact.kind == FactKind::Default) {
      Writers& definers = record_for(name_of_slot_[names_.own_slot(term)], defined_).definers;
      add_writer(definers, file, use.certainty);
      definers.only_defaults &= fact.kind == FactKind::Default;
    } else if (fact.kind == FactKind::LooseWrite) {
      add_writer(loose_writers_[names_.key(term)], file, use.certainty);
    } else if (fact.kind == FactKind::ComputedWrite) {
      add_writer(record_for(computed_of_object_[names_.object(term)], computed_writers_), file,
                 use.certainty);
    }
  });
}

void Needs::find_uses(uint32_t file) {
  for (const SortImport& import : input_.files[file].imports) imported_by_[import.file] = file;
  for_each_fact(file, [&](const UsageFact& fact, uint32_t holder, const Need&) {
    if (fact.kind == FactKind::Define || fact.kind == FactKind::Default) {
      defined_[name_of_slot_[names_.own_slot(names_.term(holder, fact.term))]].own = file;
    }
  });
  bool warned = false;
  for_each_fact(file, [&](const UsageFact& fact, uint32_t holder, const Need& use) {
    if (fact.kind == FactKind::Read || fact.kind == FactKind::Require) {
      if (input_.files[holder].summary->terms[fact.term].of != kModulesTerm) {
        use_name(use, holder);
        return;
      }
      // A module's prologue requires all that it imports. Only a use of the binding counts.
      const uint32_t module = modules_[names_.key(names_.term(holder, fact.term))];
      const bool binds = fact.kind == FactKind::Require && use.visit == 0 && module != 0 &&
                         imported_by_[module - 1] == file;
      if (!binds) use_module(use, holder);
      return;
    }
    // What a library computes is its own affair, and most computed writes are judged by the reads.
    if (warned || use.certainty == Certainty::Faint ||
        input_.files[holder].origin != SortFile::Origin::Project) {
      return;
    }
    if (fact.kind == FactKind::SetEnvironment) {
      warn_undecidable(file, "`setfenv` hides which globals this file uses while loading");
      warned = true;
    } else if (fact.kind == FactKind::ComputedRead ||
               (fact.kind == FactKind::ComputedWrite && fact.term == kGlobalsTerm)) {
      warn_undecidable(file, std::format("this file {} `{}[...]` by a computed name while loading",
                                         fact.kind == FactKind::ComputedRead ? "reads" : "sets",
                                         names_.spell(holder, fact.term)));
      warned = true;
    }
  });
}

void Needs::use_module(Need use, uint32_t holder) {
  const uint32_t module = modules_[names_.key(names_.term(holder, use.term))];
  if (module == 0) {
    use_name(use, holder);  // plain Lua may `define` it
    return;
  }
  use.provider = module - 1;
  add(use);
}

void Needs::use_name(Need use, uint32_t holder) {
  const uint32_t term = names_.term(holder, use.term);
  Name& name = defined_[name_of_slot_[names_.slot(term)]];
  const Writers& definers = name.definers;
  if (definers.count == 0) {
    use_undefined(use, holder);
    return;
  }
  if (name.own == use.user || input_.files[definers.first].tier != input_.files[use.user].tier) {
    return;
  }
  const TermId parent = input_.files[holder].summary->terms[use.term].of;
  const LinkedNames::Object table = names_.object(names_.term(holder, parent));
  const Writers& loose = loose_writers_[names_.key(term)];
  const Writers& computed = computed_writers_[computed_of_object_[table]];
  const auto has_others = [&](const Writers& writers) {
    return writers.count > 1 || (writers.count == 1 && writers.first != definers.first);
  };
  // The game or another addon may have put it there.
  const bool may_exist =
      !names_.is_ours(table) || (table == names_.root(kGlobalsTerm) &&
                                 (definers.only_defaults || definers.certainty != Certainty::Sure));
  if (definers.count > 1 && !definers.only_defaults && !may_exist &&
      use.certainty != Certainty::Faint && !is_fixed(use.user, definers) &&
      std::exchange(name.warned, use.user) == UINT32_MAX) {
    warn("W1033", use,
         std::format("several files define it, among them {} and {}",
                     input_.files[definers.first].path, input_.files[definers.second].path),
         kListThem);
  }
  if (may_exist || definers.certainty == Certainty::Faint) {
    use.certainty = Certainty::Faint;
  } else if (definers.count > 1 || has_others(loose) || has_others(computed) ||
             names_.slot(term) != names_.own_slot(term)) {
    use.certainty = std::max(use.certainty, Certainty::Likely);
  }
  use.certainty = std::max(use.certainty, definers.certainty);
  use.provider = definers.first;
  add(use);
}

// No file defines the name while loading, as far as can be traced.
void Needs::use_undefined(const Need& use, uint32_t holder) {
  const std::vector<UsageTerm>& terms = input_.files[holder].summary->terms;
  const uint32_t term = names_.term(holder, use.term);
  const LinkedNames::Slot slot = names_.slot(term);
  if (use.certainty == Certainty::Faint || slot == 0) return;
  const LinkedNames::Object table = names_.object(names_.term(holder, terms[use.term].of));
  const bool is_global = table == names_.root(kGlobalsTerm);
  const auto is_new = [&] {
    return std::exchange(record_for(name_of_slot_[slot], defined_).warned, use.user) != use.user;
  };
  TermId root = use.term;
  bool via_self = false;
  for (; terms[root].of != kNoTerm; root = terms[root].of) {
    via_self |= terms[root].kind == UsageTerm::Kind::Self;
  }
  if (via_self || root == kTemplatesTerm) return;
  for (const Writers* writers :
       {&loose_writers_[names_.key(term)], &computed_writers_[computed_of_object_[table]]}) {
    if (writers->count == 0 || is_global) continue;
    const bool is_own = writers->first == use.user || writers->last == use.user;
    if (!is_own && names_.is_ours(table) && !names_.is_opaque(table) &&
        input_.files[writers->first].tier == input_.files[use.user].tier &&
        !is_fixed(use.user, *writers) && is_new()) {
      warn("W1033", use,
           std::format("{} may set it in a way that cannot be traced",
                       input_.files[writers->first].path),
           kListThem);
    }
    return;
  }
  if (names_.is_defined(slot) && use.certainty == Certainty::Sure &&
      !is_supplied_by_others(holder, use.term) && is_new()) {
    warn("W1034", use, "it is only defined by code that runs later",
         "move the use into a function or an event handler, or define the name while loading");
  }
}

// Whether a name that the package sets later has its first value from the game or another addon.
bool Needs::is_supplied_by_others(uint32_t holder, TermId term) const {
  const std::vector<UsageTerm>& terms = input_.files[holder].summary->terms;
  TermId global = term;
  while (terms[global].of >= kFirstOwnTerm) global = terms[global].of;
  const std::vector<std::string>& saved = input_.saved_variables;
  if (terms[global].of != kGlobalsTerm ||
      std::ranges::find(saved, names_.spell(holder, global)) != saved.end()) {
    return false;
  }
  const uint32_t linked = names_.term(holder, global);
  // A hook keeps the game's function under another name.
  if (global == term) {
    return names_.is_copied(names_.slot(linked)) && !names_.is_ours(names_.object(linked));
  }
  return input_.loads_after_dependencies && !names_.is_defined(names_.slot(linked));
}

// Whether the layout already settles the order of `user` and each of the writers.
bool Needs::is_fixed(uint32_t user, const Writers& writers) const {
  return (writers.all_listed && standings_[user].listed) ||
         (writers.one_line && standings_[writers.first].line == standings_[user].line);
}

void Needs::add(const Need& need) {
  if (need.provider == need.user) return;
  uint32_t& last = last_need_[need.provider];
  if (last == UINT32_MAX || needs_[last].user != need.user) {
    last = static_cast<uint32_t>(needs_.size());
    needs_.push_back(need);
  } else if (need.certainty < needs_[last].certainty) {
    needs_[last] = need;
  }
}

std::string Needs::describe(const Need& need) const {
  const std::vector<CallReach::Visit>& visits = reached_[need.user].visits;
  const uint32_t holder = names_.file_of(visits[need.visit].function);
  const TermId table = input_.files[holder].summary->terms[need.term].of;
  const char* what = table == kModulesTerm ? "module " : table == kTemplatesTerm ? "template " : "";
  std::string chain;
  size_t length = 0;
  for (uint32_t at = need.visit; at != 0; at = visits[at].caller) {
    if (++length > kLongestChain) {
      chain.insert(0, " > ...");
      break;
    }
    const std::string& name = names_.body(visits[at].function).name;
    const uint32_t file = names_.file_of(visits[at].function);
    chain.insert(0, std::format(" > {}{}", name.empty() ? "a callback" : "`" + name + "`",
                                file != need.user ? " in " + input_.files[file].path : ""));
  }
  return std::format("uses {}`{}` while loading{}", what, names_.spell(holder, need.term),
                     chain.empty() ? "" : " (top level" + chain + ")");
}

void Needs::warn(const char* code, const Need& use, const std::string& problem, const char* help) {
  const SortFile& file = input_.files[use.user];
  if (file.origin != SortFile::Origin::Project) return;
  warnings_.push_back(warning(code, std::format("this file {}, but {}", describe(use), problem),
                              {file.path}, help));
}

// About a file whose partners are not known. Listing it shows that its place was chosen.
void Needs::warn_undecidable(uint32_t file, std::string message) {
  if (standings_[file].listed || input_.files[file].origin != SortFile::Origin::Project) return;
  if (!has_several_lines_) return;
  warnings_.push_back(warning("W1033", std::move(message), {input_.files[file].path}, kListThem));
}

}  // namespace wowlua
