#include "link/bundle.h"

#include <algorithm>
#include <format>

#include "link/toc.h"
#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::link {
namespace {

// Members can see the loader's locals, so these share one prefix that no member's global has. A
// member may also replace a global that the loader needs, so those are taken first.
constexpr std::string_view kLoader = R"lua(local {0}name, {0}ns = ...
local {0}xpcall, {0}tostring = xpcall, tostring
local function {0}load(id, f)
{0}xpcall(function() f({0}name, {0}ns) end, function(e)
local message = {0}name .. " (" .. id .. ", build {1}): " .. {0}tostring(e)
local handler = geterrorhandler and geterrorhandler()
if handler then handler(message) else print(message) end
end)
end
)lua";

std::string free_prefix(const std::vector<BundleMember>& members) {
  std::vector<std::string_view> names;
  for (const BundleMember& member : members) {
    names.append_range(*member.generated_names);
  }
  std::ranges::sort(names);
  for (size_t number = 0;; ++number) {
    const std::string prefix = number == 0 ? "__wl_" : std::format("__wl{}_", number);
    const auto next = std::ranges::lower_bound(names, prefix);
    if (next == names.end() || !next->starts_with(prefix)) return prefix;
  }
}

}  // namespace

BundleFrame frame_bundle(std::vector<BundleMember>& members) {
  const std::string prefix = free_prefix(members);
  BundleFrame frame{std::format(kLoader, prefix, kBuildIdBlank)};
  frame.build_id_at = frame.text.find(kBuildIdBlank);
  uint32_t line = count_line_breaks(frame.text);
  for (BundleMember& member : members) {
    const std::string opening =
        std::format("{}load({}, function(...) ", prefix, syntax::quote_string(member.id));
    frame.text += opening;
    frame.cuts.push_back(frame.text.size());
    member.text.line = line;
    member.text.column = static_cast<uint32_t>(opening.size());
    // On a line of its own, so that a last comment cannot swallow it.
    const std::string_view text = member.text.text;
    const bool closed = text.ends_with('\n') || text.ends_with('\r');
    frame.text += closed ? "end)\n" : "\nend)\n";
    line += count_line_breaks(text) + (closed ? 1 : 2);
  }
  return frame;
}

}  // namespace wowlua::link
