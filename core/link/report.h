#pragma once

#include <string>
#include <vector>

namespace wowlua::link {

struct FileSize {
  std::string source;
  size_t before = 0;
  size_t after = 0;
  std::vector<std::string> outputs;  // the files that hold it
};

// Every report holds this.
constexpr std::string_view kReportMark = "<title>wowlua report</title>";

// A page that needs no other file: a treemap of the Lua files' bytes, before and after the build.
std::string write_report(const std::string& title, const std::vector<FileSize>& files);

}  // namespace wowlua::link
