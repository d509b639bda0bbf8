#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codes.h"

namespace wowlua {

enum class Severity : uint8_t { Error, Warning, Note };

// Lines and byte columns count from 1; 0 is "not known". A pass over one file leaves `file` empty,
// so that its stored result serves the same bytes under any name.
struct Place {
  std::string file;  // from the project's root
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_column = 0;  // on the same line, one past the last byte
};

struct Diagnostic {
  Severity severity = Severity::Error;
  Code code = NoCode;
  std::string message;
  Place place;
  std::string help;
  std::vector<std::string> notes;
};

using Diagnostics = std::vector<Diagnostic>;

// An error or a warning, as its code says.
Diagnostic diagnose(Code code, std::string message, Place place = {}, std::string help = {});
Diagnostic note(std::string message, Place place = {});

bool has_errors(const Diagnostics& diagnostics);

// Ends the command with this diagnostic and exit status 1. Any other exception is our own fault.
struct Failure {
  Diagnostic diagnostic;
};

}  // namespace wowlua
