#pragma once

#include <algorithm>
#include <string_view>

#include "support/diagnostic.h"
#include "support/text.h"

namespace wowlua {

// Turns offsets, asked for in rising order, into places. A BOM takes no column.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text)
      : text_(text), counted_(text.size() - without_bom(text).size()), line_start_(counted_) {}

  Place place(size_t offset) {
    const size_t end = std::clamp(offset, counted_, text_.size());
    const std::string_view passed = text_.substr(counted_, end - counted_);
    const size_t last_break = passed.find_last_of("\r\n");
    if (last_break != std::string_view::npos) {
      line_ += count_line_breaks(passed);
      line_start_ = counted_ + last_break + 1;
    }
    counted_ = end;
    return {"", line_, static_cast<uint32_t>(end - line_start_ + 1)};
  }

 private:
  std::string_view text_;
  size_t counted_;
  size_t line_start_;
  uint32_t line_ = 1;
};

}  // namespace wowlua
