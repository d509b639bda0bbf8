#include "support/source_map.h"

#include <algorithm>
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

char* encode(char* out, int64_t delta) {
  auto bits = static_cast<uint64_t>(delta < 0 ? -delta * 2 + 1 : delta * 2);
  for (; bits >= kMore; bits /= kMore) *out++ = kDigits[bits % kMore + kMore];
  *out++ = kDigits[bits];
  return out;
}

Mapping moved(Mapping mapping, const Mapping& start) {
  if (mapping.line == 0) mapping.column += start.column;
  if (mapping.name >= 0) mapping.name += start.name;
  mapping.line += start.line;
  mapping.source = start.source;
  return mapping;
}

}  // namespace

void MappingWriter::add(const Mapping& mapping) {
  auto& [text, last] = written_;
  std::array<char, 40> segment;
  char* end = segment.data();
  if (mapping.line > last.line) {
    if (mapping.line > last.line + 1) text.append(mapping.line - last.line - 1, ';');
    *end++ = ';';
    last.column = 0;
  } else if (!text.empty()) {
    *end++ = ',';
  }
  end = encode(end, int64_t{mapping.column} - last.column);
  end = encode(end, int64_t{mapping.source} - last.source);
  end = encode(end, int64_t{mapping.source_line} - last.source_line);
  end = encode(end, int64_t{mapping.source_column} - last.source_column);
  if (mapping.name >= 0) end = encode(end, mapping.name - std::max(last.name, 0));
  text.append(segment.data(), static_cast<size_t>(end - segment.data()));
  const int32_t name = mapping.name < 0 ? last.name : mapping.name;
  last = mapping;
  last.name = name;
}

// Each number is relative to the one before, so after the first name the text holds as it is.
void MappingWriter::append(const Mappings& mappings, const Mapping& start) {
  MappingReader reader(mappings.text);
  for (Mapping mapping; reader.next(mapping);) {
    add(moved(mapping, start));
    if (mapping.name < 0 && mappings.last.name >= 0) continue;
    written_.text += reader.rest();
    const int32_t name = written_.last.name;
    written_.last = moved(mappings.last, start);
    if (mappings.last.name < 0) written_.last.name = name;
    return;
  }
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
