#include "link/map_file.h"

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace wowlua {
namespace {

using nlohmann::json;

constexpr int kMapVersion = 3;
constexpr int kRecordVersion = 1;

std::string dump(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

void add_mappings(MappingWriter& writer, const MappedText& part, uint32_t source,
                  int32_t first_name) {
  const auto add = [&](Mapping mapping) {
    if (mapping.line == 0) mapping.column += part.column;
    if (mapping.name >= 0) mapping.name += first_name;
    mapping.line += part.line;
    mapping.source = source;
    writer.add(mapping);
  };
  if (part.map == nullptr) {
    const uint32_t last = count_line_breaks(part.text);
    for (uint32_t line = 0; line <= last; ++line) add({.line = line, .source_line = line});
    return;
  }
  MappingReader reader(part.map->mappings);
  for (Mapping mapping; reader.next(mapping);) add(mapping);
}

}  // namespace

std::string write_map_file(const std::vector<MappedText>& parts) {
  json sources = json::array();
  json names = json::array();
  json generated = json::array();
  json functions = json::array();
  MappingWriter mappings;
  for (const MappedText& part : parts) {
    add_mappings(mappings, part, static_cast<uint32_t>(sources.size()),
                 static_cast<int32_t>(names.size()));
    sources.push_back(part.source);
    json& spans = functions.emplace_back(json::array());
    for (const FunctionSpan& span : *part.functions) {
      spans.push_back(span.name);
      spans.push_back(span.first_line);
      spans.push_back(span.last_line);
    }
    if (part.map == nullptr) continue;
    for (const Rename& name : part.map->names) {
      names.push_back(name.original);
      generated.push_back(name.generated);
    }
  }
  json map;
  map["version"] = kMapVersion;
  map["sources"] = std::move(sources);
  map["names"] = std::move(names);
  map["x_generated"] = std::move(generated);
  map["x_functions"] = std::move(functions);
  // The mappings are most of the file and never need escaping, so they skip the serializer.
  std::string text = dump(map);
  text.pop_back();
  return text.append(R"(,"mappings":")").append(mappings.finish()).append("\"}\n");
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

}  // namespace wowlua
