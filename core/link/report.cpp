#include "link/report.h"

#include <nlohmann/json.hpp>

namespace wowlua::link {

std::string_view report_page();  // report.html

std::string write_report(const std::string& title, const std::vector<FileSize>& files) {
  using nlohmann::json;
  constexpr std::string_view kSlot = "/*data*/";
  const std::string_view frame = report_page();
  json data = {{"title", title}, {"files", json::array()}};
  for (const FileSize& file : files) {
    data["files"].push_back({{"path", file.source},
                             {"before", file.before},
                             {"after", file.after},
                             {"outputs", file.outputs}});
  }
  std::string page(frame.substr(0, frame.find(kSlot)));
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
    // With no `<` in it, no file name can end the script element.
    page += c == '<' ? "\\u003c" : std::string(1, c);
  }
  return page.append(frame.substr(frame.find(kSlot) + kSlot.size()));
}

}  // namespace wowlua::link
