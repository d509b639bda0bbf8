#include "render.h"

#include <algorithm>

namespace wowlua::client {
namespace {

using protocol::Diagnostic;
using std::to_string;

constexpr const char* kBold = "1";
constexpr const char* kFrame = "1;34";
constexpr size_t kVerbWidth = 10;

const char* color_of(const Diagnostic& diagnostic) {
  return diagnostic.severity == "error"     ? "1;31"
         : diagnostic.severity == "warning" ? "1;33"
                                            : "1;36";
}

std::string heading(const Diagnostic& diagnostic, Style style) {
  const std::string code = diagnostic.code.empty() ? "" : "[" + diagnostic.code + "]";
  return style.paint(color_of(diagnostic), diagnostic.severity + code) + ": " +
         printable(diagnostic.message);
}

std::string position(const Diagnostic& diagnostic) {
  std::string text = printable(diagnostic.file);
  if (diagnostic.line != 0) text += ":" + to_string(diagnostic.line);
  if (diagnostic.column != 0) text += ":" + to_string(diagnostic.column);
  return text;
}

// Tabs are shown as one space, and a character may be several bytes.
size_t width(std::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::string underline(const Diagnostic& diagnostic, Style style) {
  const std::string_view line = diagnostic.source_line;
  const size_t start = std::min<size_t>(diagnostic.column - diagnostic.source_column, line.size());
  const size_t size = std::max(diagnostic.end_column, diagnostic.column) - diagnostic.column;
  return std::string(width(line.substr(0, start)), ' ') +
         style.paint(color_of(diagnostic),
                     std::string(std::max<size_t>(width(line.substr(start, size)), 1), '^'));
}

std::string human(const Diagnostic& diagnostic, Style style) {
  const std::string number = to_string(diagnostic.line);
  const std::string margin(number.size(), ' ');
  std::string text = heading(diagnostic, style) + "\n";
  if (!diagnostic.file.empty()) {
    text += margin + style.paint(kFrame, "--> ") + position(diagnostic) + "\n";
  }
  if (diagnostic.source_column != 0) {
    text += style.paint(kFrame, number + " | ") + printable(diagnostic.source_line) + "\n";
    if (diagnostic.column != 0) {
      text += style.paint(kFrame, margin + " | ") + underline(diagnostic, style) + "\n";
    }
  }
  const auto add = [&](const char* label, const std::string& remark) {
    text +=
        margin + style.paint(kFrame, " = ") + style.paint(kBold, label) + printable(remark) + "\n";
  };
  for (const std::string& note : diagnostic.notes) add("note: ", note);
  if (!diagnostic.help.empty()) add("help: ", diagnostic.help);
  return text;
}

std::string escape(std::string_view text, std::string_view special) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string result;
  for (const char c : text) {
    if (!special.contains(c)) {
      result += c;
    } else {
      result += {'%', kHex[static_cast<size_t>(c) / 16], kHex[static_cast<size_t>(c) % 16]};
    }
  }
  return result;
}

std::string github(const Diagnostic& diagnostic) {
  std::string properties;
  const auto add = [&](const char* name, const std::string& value) {
    properties += (properties.empty() ? " " : ",") + (name + ("=" + escape(value, "%\r\n:,")));
  };
  if (!diagnostic.file.empty()) add("file", diagnostic.file);
  if (diagnostic.line != 0) add("line", to_string(diagnostic.line));
  if (diagnostic.column != 0) add("col", to_string(diagnostic.column));
  if (diagnostic.end_column != 0) {
    add("endLine", to_string(diagnostic.line));
    add("endColumn", to_string(diagnostic.end_column));
  }
  if (!diagnostic.code.empty()) add("title", diagnostic.code);
  std::string message = diagnostic.message;
  for (const std::string& note : diagnostic.notes) message += "\nnote: " + note;
  if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
  return "::" + (diagnostic.severity == "note" ? "notice" : diagnostic.severity) + properties +
         "::" + escape(message, "%\r\n") + "\n";
}

}  // namespace

std::string Style::paint(const char* code, std::string_view text) const {
  return color ? std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m")
               : std::string(text);
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return result;
}

std::string render(const Diagnostic& diagnostic, MessageFormat format, Style style) {
  switch (format) {
    case MessageFormat::Json: return protocol::record(diagnostic) + "\n";
    case MessageFormat::Github: return github(diagnostic);
    case MessageFormat::Human: return human(diagnostic, style);
    case MessageFormat::Short: break;
  }
  return (diagnostic.file.empty() ? "" : position(diagnostic) + ": ") + heading(diagnostic, style) +
         "\n";
}

std::string render(const protocol::Status& status, Style style) {
  const std::string padding(kVerbWidth - std::min(status.verb.size(), kVerbWidth), ' ');
  return padding + style.paint(status.verb == "Failed" ? "1;31" : "1;32", status.verb) + " " +
         printable(status.text) + "\n";
}

}  // namespace wowlua::client
