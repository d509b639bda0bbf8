#include "link/map_file.h"

#include <format>

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace wowlua::link {
namespace {

using nlohmann::json;

constexpr int kMapVersion = 3;
constexpr int kRecordVersion = 1;

std::string dump(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

void add_mappings(MappingWriter& writer, const MappedText& part, uint32_t source,
                  int32_t first_name) {
  const Mapping start{
      .line = part.line, .column = part.column, .source = source, .name = first_name};
  if (part.map != nullptr && part.prologue.length > 0)
    return writer.append(part.prologue.discounted(part.map->mappings), start);
  if (part.map != nullptr) return writer.append(part.map->mappings, start);
  const uint32_t last = count_line_breaks(part.text);
  for (uint32_t line = 0; line <= last; ++line) {
    writer.add({start.line + line, line == 0 ? start.column : 0, source, line});
  }
}

// The inside of a JSON array. A bundle has thousands of names, which are Lua's and so need no
// escaping, and a save would wait for a serializer.
struct Items {
  std::string text;

  std::string& next() { return text.empty() ? text : text += ','; }
  void add_name(std::string_view name) { ((next() += '"') += name) += '"'; }
};

}  // namespace

std::string write_map_file(const std::vector<MappedText>& parts) {
  json sources = json::array();
  Items names;
  Items generated;
  Items functions;
  MappingWriter mappings;
  int32_t name_count = 0;
  for (const MappedText& part : parts) {
    add_mappings(mappings, part, static_cast<uint32_t>(sources.size()), name_count);
    sources.push_back(part.source);
    Items spans;
    for (const FunctionSpan& span : *part.functions) {
      spans.add_name(span.name);
      spans.next() += std::to_string(span.first_line);
      spans.next() += std::to_string(span.last_line);
    }
    functions.next() += '[' + spans.text + ']';
    if (part.map == nullptr) continue;
    for (const Rename& name : part.map->names) {
      names.add_name(name.original);
      generated.add_name(name.generated);
      ++name_count;
    }
  }
  return std::format(
      R"({{"version":{},"sources":{},"names":[{}],"x_generated":[{}],"x_functions":[{}],"mappings":"{}"}})"
      "\n",
      kMapVersion, dump(sources), names.text, generated.text, functions.text,
      mappings.finish().text);
}

std::optional<MapFile> read_map_file(std::string_view text) try {
  const json map = json::parse(text);
  MapFile file{map.at("sources").get<std::vector<std::string>>()};
  for (const json& name : map.at("names")) {
    file.names.push_back({name, map.at("x_generated").at(file.names.size())});
  }
  for (size_t source = 0; source < file.sources.size(); ++source) {
    const json& spans = map.at("x_functions").at(source);
    std::vector<FunctionSpan>& functions = file.functions.emplace_back();
    for (size_t i = 0; i < spans.size(); i += 3) {
      if (spans.at(i + 1).is_number_float() || spans.at(i + 2).is_number_float())
        return std::nullopt;
      functions.push_back({spans.at(i), spans.at(i + 1), spans.at(i + 2)});
    }
  }
  MappingReader reader(map.at("mappings").get_ref<const std::string&>());
  for (Mapping mapping; reader.next(mapping);) {
    if (mapping.source >= file.sources.size() || mapping.name >= std::ssize(file.names)) {
      return std::nullopt;
    }
    file.mappings.push_back(mapping);
  }
  return file;
} catch (const json::exception&) {
  return std::nullopt;
}

std::string write_record(const BuildRecord& record) {
  json files = json::object();
  for (const BuildRecord::File& file : record.files) {
    files[file.path] =
        file.map.empty() ? json{{"source", file.same_lines_as}} : json{{"map", file.map}};
  }
  const json whole = {{"version", kRecordVersion},
                      {"addon", record.addon},
                      {"profile", record.profile},
                      {"files", std::move(files)}};
  return dump(whole, 1) + "\n";
}

std::optional<BuildRecord> read_record(std::string_view text) try {
  const json whole = json::parse(text);
  if (whole.at("version") != kRecordVersion) return std::nullopt;
  BuildRecord record{whole.at("addon"), whole.at("profile")};
  for (const auto& file : whole.at("files").items()) {
    record.files.push_back(
        {file.key(), file.value().value("source", ""), file.value().value("map", "")});
  }
  return record;
} catch (const json::exception&) {
  return std::nullopt;
}

}  // namespace wowlua::link
