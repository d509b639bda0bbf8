#include "link/claims.h"

#include <algorithm>
#include <format>
#include <map>

#include "support/text.h"

namespace wowlua::link {
namespace {

Diagnostic clash(const lower::Claim& claim) {
  switch (claim.kind) {
    case lower::Claim::Kind::Slash:
      return diagnose(E8010, std::format("the command `{}` is registered twice", claim.name));
    case lower::Claim::Kind::Saved:
      return diagnose(E8103, std::format("`{}` is bound twice", claim.name), {},
                      "bind it in one module, and export the table");
    case lower::Claim::Kind::Launcher:
      return diagnose(E8080, "an addon can register only one launcher");
    default:
      return diagnose(
          E8351,
          std::format("the {} `{}` is declared twice",
                      claim.kind == lower::Claim::Kind::Header ? "header" : "binding", claim.name));
  }
}

// As wowlua:bindings spells it.
std::string table_name(std::string addon) {
  for (char& c : addon) {
    if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9')) c = '_';
  }
  return (addon[0] >= '0' && addon[0] <= '9' ? "_" : "") + addon + "_Bindings";
}

}  // namespace

Diagnostics find_clashes(const std::vector<FlavorClaim>& claims) {
  Diagnostics found;
  std::map<std::pair<lower::Claim::Kind, std::string>, std::vector<const FlavorClaim*>> owners;
  for (const FlavorClaim& each : claims) {
    const lower::Claim& claim = each.claim;
    auto& earlier = owners[{
        claim.kind, claim.kind == lower::Claim::Kind::Slash ? lowercase(claim.name) : claim.name}];
    const auto first = std::ranges::find_if(
        earlier, [&](const FlavorClaim* other) { return (other->flavors & each.flavors) != 0; });
    if (first == earlier.end()) {
      earlier.push_back(&each);
      continue;
    }
    const Place& place = (*first)->claim.place;
    found.push_back(clash(claim));
    found.back().place = claim.place;
    found.back().notes.push_back(std::format("the other is at {}:{}", place.file, place.line));
  }
  return found;
}

std::string write_bindings(const std::string& addon, const std::vector<FlavorClaim>& claims,
                           bool guarded) {
  std::map<std::string, bool> runs_on_up;
  std::vector<const lower::Claim*> bindings;
  for (const auto& [flavors, claim] : claims) {
    if (claim.kind != lower::Claim::Kind::Binding) continue;
    const auto [known, is_new] = runs_on_up.try_emplace(claim.name);
    known->second |= claim.run_on_up;
    if (is_new) bindings.push_back(&claim);
  }
  if (bindings.empty()) return {};

  // Names and headers have only letters, digits and `_`, so nothing needs escaping.
  const std::string table = table_name(addon);
  std::string text = "<Bindings>\n";
  for (const lower::Claim* claim : bindings) {
    const std::string call = std::format("{}[\"{}\"](keystate)", table, claim->name);
    // The client lists a binding under its category, and shows no `header`.
    const std::string category =
        claim->header.empty() ? "" : std::format(" category=\"BINDING_HEADER_{}\"", claim->header);
    text += std::format("  <Binding name=\"{}\"{}{}>{}</Binding>\n", claim->name, category,
                        runs_on_up[claim->name] ? " runOnUp=\"true\"" : "",
                        guarded ? std::format("if {} then {} end", table, call) : call);
  }
  return text + "</Bindings>\n";
}

}  // namespace wowlua::link
