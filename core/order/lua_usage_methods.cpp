#include <algorithm>

#include "order/lua_usage.h"

// The part of LuaUsage that reads calls of functions that are known by their last name alone.
namespace wowlua {

LuaUsage::Operand LuaUsage::method_call(const Operand& callee, const CallSite& site) {
  using enum KnownMethod::Role;
  const SummaryDraft::Term target = draft_[callee.term];
  const KnownMethod known =
      target.kind == TermKind::Field ? known_method(draft_.text(target.index)) : KnownMethod{};
  const std::span<Operand> all = site.arguments;
  const FactKind call = site.method ? FactKind::MethodCall : FactKind::Call;
  const FactKind handover = site.method ? FactKind::MethodHandover : FactKind::Handover;
  switch (known.role) {
    case None: return record_call(callee, call, all);
    case SetsScript:
      if (site.method && all.size() == 2) {
        const std::string_view key = script_word(literal(all[0].string).value_or(""));
        if (!key.empty()) {
          draft_.add(FactKind::Update, site.when, draft_.field(target.of, key), stored(all[1]));
        }
      }
      [[fallthrough]];
    case Defers: return record_call(callee, call, {});
    case Hooks:
      if (site.method && !all.empty()) {
        const bool has_table = all[0].string == 0 && all.size() > 1;
        const TermId table = has_table ? stored(all[0]) : kGlobalsTerm;
        const TermId hooked = draft_.index(table, term_of(all[has_table ? 1 : 0]));
        if (draft_[hooked].kind == TermKind::Field) {
          read_now(hooked, Certainty::Likely);
          // The handler is a function, or else a method that by default has the target's name.
          const size_t position = has_table ? 2 : 1;
          TermId handler = position < all.size() ? term_of(all[position]) : kNoTerm;
          if (handler == kNoTerm) {
            handler = draft_.field(target.of, draft_[hooked].index);
          } else if (draft_[handler].kind == TermKind::Text) {
            handler = draft_.index(target.of, handler);
          }
          draft_.add(FactKind::Update, Certainty::Likely, hooked, handler);
        }
      }
      [[fallthrough]];
    case Keeps: return record_call(callee, handover, all);
    case FiresScript:
      record_call({.term = draft_.field(target.of, known.word), .unsure = true},
                  FactKind::MethodHandover, {});
      return record_call(callee, call, all);
    case NamesRegion: {
      const std::string name(literal(all.empty() ? 0 : all[0].string).value_or(""));
      Operand region = record_call(callee, call, all);
      if (is_identifier(name)) {
        term_of(region);
        write(draft_.field(kGlobalsTerm, name), region, false);
      }
      return region;
    }
    default: return registry_call(known, callee, site);
  }
}

// LibStub and the Ace libraries keep tables by name. Each such registry becomes a table under a
// made-up key, so that `NewModule("Bags")` defines a field and `GetModule("Bags")` reads it.
LuaUsage::Operand LuaUsage::registry_call(const KnownMethod& known, const Operand& callee,
                                          const CallSite& site) {
  using enum KnownMethod::Role;
  const FactKind kind = site.method ? FactKind::MethodCall : FactKind::Call;
  std::span<Operand> rest = site.arguments;
  const auto is_name = [&](const Operand& value) {
    return value.string != 0 || draft_[value.term].kind == TermKind::Text;
  };
  // A table may come first: `self` in a call with a dot, or the one that `NewAddon` is to use.
  TermId given = kNoTerm;
  if (rest.size() > 1 && !is_name(rest[0]) && is_name(rest[1]) &&
      (!site.method || known.word == "<addon>") && !rest[0].result &&
      draft_[rest[0].term].kind != TermKind::Parameter) {
    given = stored(rest[0]);
    rest = rest.subspan(1);
  }
  if (rest.empty()) return record_call(callee, kind, site.arguments);
  const bool is_child = known.role == CreatesChild || known.role == FetchesChild;
  const TermId receiver = given != kNoTerm ? given : draft_[callee.term].of;
  const TermId registry = draft_.field(is_child ? receiver : kGlobalsTerm, known.word);
  const TermId entry = draft_.index(registry, term_of(rest[0]));
  Operand result = record_call(callee, kind, site.arguments);
  if (draft_[entry].given) return result;

  if (known.role == Fetches || known.role == FetchesChild) {
    // A second argument asks for nil rather than an error.
    read_now(entry, rest.size() > 1 ? Certainty::Faint : Certainty::Likely);
    // Each translation adds its own strings to the one table.
    if (known.word == kLocalesWord) read_now(draft_.index(entry), Certainty::Faint);
    return either(entry, draft_.result_of(result.call, TermKind::Local));
  }
  draft_.add(FactKind::Default, Certainty::Sure, registry, draft_.make(TermKind::Table));
  if (given != kNoTerm && site.method) result = {.term = given};
  if (known.word == kLocalesWord) result = {.term = draft_.make(TermKind::Table)};
  draft_.add(FactKind::Default, certainty_of(kNoTerm, false), entry, term_of(result));
  // The other arguments are libraries to embed, and tables to start from.
  for (Operand& extra : rest.subspan(1)) {
    if (!is_name(extra)) {
      draft_.add(FactKind::Inherit, Certainty::Sure, result.term, stored(extra));
    } else if (known.word != kLocalesWord) {
      const TermId libraries = draft_.field(kGlobalsTerm, kLibrariesWord);
      read_now(draft_.index(libraries, term_of(extra)), Certainty::Likely);
    }
  }
  return {.term = result.term};
}

}  // namespace wowlua
