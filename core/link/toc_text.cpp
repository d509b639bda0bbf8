
#include <algorithm>
#include <format>

#include "link/toc.h"
#include "support/path.h"
#include "support/text.h"
#include "toc/conditions.h"
#include "toc/directives.h"

namespace wowlua::link {
namespace {

// As few lines as hold the list, each with the field's conditions.
std::vector<std::string> split_list(const toc::TocField& field) {
  const toc::LoadEntry value = toc::split_conditions(field.value);
  const std::string start = "## " + field.key + ": ";
  const std::string end = toc::entry_text({"", value.conditions});
  if (start.size() + end.size() >= toc::kTocLineLimit) return {toc::field_line(field)};
  std::vector<std::string> lines;
  for (const std::string& item : toc::list_items(value.path)) {
    if (lines.empty() || lines.back().size() + 2 + item.size() + end.size() > toc::kTocLineLimit) {
      lines.push_back(start + item);
    } else {
      lines.back() += ", " + item;
    }
  }
  for (std::string& line : lines) line += end;
  return lines;
}

}  // namespace

TocText write_toc(const TocPlan& plan) {
  TocText toc;
  const auto add = [&](const std::string& line, bool overlong = false) {
    if (line.size() > toc::kTocLineLimit && !overlong) {
      // Cut between characters, so that the message stays UTF-8.
      size_t shown = 40;
      while (shown > 0 && (line[shown] & 0xC0) == 0x80) --shown;
      toc.diagnostics.push_back(diagnose(
          E4303,
          std::format("the line `{}...` of {} has {} bytes, and the game reads only {}",
                      line.substr(0, shown), plan.file_name, line.size(), toc::kTocLineLimit),
          {}, "shorten it"));
    }
    if (line.find_first_of("\r\n") != std::string::npos) {
      toc.diagnostics.push_back(diagnose(
          E5002, std::format("a name with a line break cannot be listed in {}", plan.file_name)));
    }
    toc.text.append(line) += '\n';
  };

  std::vector<std::string> interfaces(plan.interfaces.size());
  std::ranges::transform(plan.interfaces, interfaces.begin(),
                         [](uint32_t number) { return std::to_string(number); });
  add(toc::field_line({"Interface", join(interfaces, ", ")}));
  for (const toc::TocField& field : plan.fields) {
    const std::string line = toc::field_line(field);
    if (line.size() > toc::kTocLineLimit && toc::is_appendable(toc::find_directive(field.key))) {
      for (const std::string& part : split_list(field)) add(part, field.overlong);
    } else {
      add(line, field.overlong);
    }
  }
  add(std::format("## X-Wowlua-Build: {} {}", plan.profile, kBuildIdBlank));
  toc.build_id_at = toc.text.size() - kBuildIdBlank.size() - 1;
  for (const toc::LoadEntry& entry : plan.entries) {
    // The client would take the first for a comment and trim the second.
    const bool misread = entry.path.starts_with('#') || entry.path.starts_with(' ');
    add(toc::entry_text({(misread ? ".\\" : "") + with_backslashes(entry.path), entry.conditions}));
  }
  return toc;
}

}  // namespace wowlua::link
