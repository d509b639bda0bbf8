#include "support/source_map.h"

#include <array>

namespace wowlua {
namespace {

constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kMore = 32;  // a digit's bit for "another follows"
constexpr uint8_t kNoDigit = 64;

constexpr auto kValues = [] {
  std::array<uint8_t, 256> values{};
  for (uint8_t& value : values) value = kNoDigit;
  for (uint8_t i = 0; i < kNoDigit; ++i) values[static_cast<uint8_t>(kDigits[i])] = i;
  return values;
}();

}  // namespace

void MappingWriter::write(int64_t delta) {
  auto bits = static_cast<uint64_t>(delta < 0 ? -delta * 2 + 1 : delta * 2);
  for (; bits >= kMore; bits /= kMore) text_ += kDigits[bits % kMore + kMore];
  text_ += kDigits[bits];
}

void MappingWriter::add(const Mapping& mapping) {
  if (mapping.line > last_.line) {
    for (; last_.line < mapping.line; ++last_.line) text_ += ';';
    last_.column = 0;
  } else if (!text_.empty()) {
    text_ += ',';
  }
  write(int64_t{mapping.column} - last_.column);
  write(int64_t{mapping.source} - last_.source);
  write(int64_t{mapping.source_line} - last_.source_line);
  write(int64_t{mapping.source_column} - last_.source_column);
  const int32_t name = mapping.name < 0 ? last_.name : mapping.name;
  if (mapping.name >= 0) write(int64_t{name} - last_.name);
  last_ = mapping;
  last_.name = name;
}

bool MappingReader::read(uint32_t& value) {
  uint64_t bits = 0;
  for (unsigned shift = 0; at_ < text_.size() && shift < 40; shift += 5) {
    const uint8_t digit = kValues[static_cast<uint8_t>(text_[at_])];
    if (digit == kNoDigit) break;
    ++at_;
    bits |= uint64_t{digit & (kMore - 1U)} << shift;
    if (digit < kMore) {
      const auto size = static_cast<uint32_t>(bits / 2);
      value = bits % 2 == 0 ? value + size : value - size;
      return true;
    }
  }
  return false;
}

bool MappingReader::next(Mapping& mapping) {
  for (; at_ < text_.size() && (text_[at_] == ';' || text_[at_] == ','); ++at_) {
    if (text_[at_] == ',') continue;
    ++last_.line;
    last_.column = 0;
  }
  if (!read(last_.column) || !read(last_.source) || !read(last_.source_line) ||
      !read(last_.source_column)) {
    return false;
  }
  mapping = last_;
  if (read(name_)) mapping.name = static_cast<int32_t>(name_);
  return true;
}

}  // namespace wowlua
