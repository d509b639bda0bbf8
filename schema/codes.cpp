#include "codes.h"

#include <utility>

namespace wowlua {
namespace {

#define CODE(code) {#code, false},
#define TRANSIENT(code) {#code, true},
constexpr struct {
  char name[6];
  bool is_transient;
} kCodes[] = {{"", false}, WOWLUA_CODES(CODE, TRANSIENT)};

}  // namespace

std::string_view code_name(Code code) { return kCodes[std::to_underlying(code)].name; }

bool is_transient(Code code) { return kCodes[std::to_underlying(code)].is_transient; }

}  // namespace wowlua
