#pragma once

#include <string>
#include <vector>

#include "project/project.h"
#include "tests/support/memory_origins.h"
#include "tests/support/test.h"
#include "toc/conditions.h"
#include "toc/directives.h"

namespace wowlua::test {

using Lines = std::vector<std::string>;

// One `CODE file:line:column message (help)` line for each.
inline std::string describe(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& each : diagnostics) {
    text += std::string(each.code == NoCode ? "note" : code_name(each.code)) + ' ' +
            each.place.file + ':' + std::to_string(each.place.line) + ':' +
            std::to_string(each.place.column) + ' ' + each.message + " (" + each.help + ")\n";
  }
  return text;
}

inline project::LoadedProject load(Files files,
                                   const project::ProjectRequest& request = {"Folder"}) {
  MemorySnapshot snapshot(std::move(files));
  return project::load_project(snapshot, with_membership(snapshot.files, request));
}

inline Project project_of(const project::LoadedProject& loaded) {
  INFO(describe(loaded.diagnostics));
  REQUIRE(loaded.project);
  return loaded.project.value_or(Project());
}

inline Lines entries_of(const project::FlavorPlan& flavor) {
  Lines lines;
  for (const toc::LoadEntry& entry : flavor.entries) lines.push_back(toc::entry_text(entry));
  return lines;
}

inline Lines fields_of(const project::FlavorPlan& flavor) {
  Lines lines;
  for (const toc::TocField& field : flavor.fields)
    lines.push_back(toc::field_line(field).substr(3));
  return lines;
}

}  // namespace wowlua::test
