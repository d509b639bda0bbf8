#include "order/summary.h"

namespace wowlua::order {

std::string UsageSummary::spell(TermId term) const {
  std::string path;
  for (; terms[term].is_path(); term = terms[term].of) {
    const UsageTerm& step = terms[term];
    path.insert(0, step.kind == UsageTerm::Kind::Field ? "." + words[step.index] : "[...]");
  }
  if (term == kAddonTerm) return "ns" + path;
  return path.starts_with('.') ? path.substr(1) : (term == kGlobalsTerm ? "_G" : "") + path;
}

std::string UsageSummary::last_word(TermId term) const {
  const UsageTerm& last = terms[term];
  if (last.kind == UsageTerm::Kind::Index && last.of < kFirstOwnTerm) return "[]";
  for (; terms[term].is_path(); term = terms[term].of) {
    const UsageTerm& step = terms[term];
    if (step.kind == UsageTerm::Kind::Field && !words[step.index].starts_with('<')) {
      return words[step.index];
    }
  }
  return "";
}

}  // namespace wowlua::order
