#include "pipeline/outputs.h"

#include <ranges>

#include "project/output_path.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::pipeline {
namespace {

struct Member {
  std::string id;
  std::string source;
  Hashed<Unit> unit;
};

// Inside a bundle a BOM is no longer at the start of a file, where Lua would skip it.
Piece body(const Unit& unit) {
  return {unit.text, unit.text->size() - without_bom(*unit.text).size(), unit.text->size()};
}

MappedText mapped(std::string_view source, const Unit& unit) {
  return {source, body(unit).bytes(), unit.map.shared().get(), &unit.scan->functions,
          unit.scan->prologue};
}

Segment segment_pass(const std::vector<Member>& members, const bool& with_map) {
  std::vector<BundleMember> parts;
  parts.reserve(members.size());
  for (const Member& member : members) {
    parts.push_back(
        {member.id, mapped(member.source, *member.unit), &member.unit->scan->generated_names});
  }
  BundleFrame frame = frame_bundle(parts);
  Segment segment{hashed(std::move(frame.text)), std::move(frame.cuts), frame.build_id_at};
  if (!with_map) return segment;
  auto texts = std::ranges::to<std::vector>(std::views::transform(parts, &BundleMember::text));
  segment.map = hashed(write_map_file(texts));
  return segment;
}

}  // namespace

Outputs::Outputs(const Stage& stage, Sources& sources, Units& units, const Single<Plan>& plan)
    : stage_(stage),
      sources_(sources),
      units_(units),
      plan_(plan),
      segments_(stage.graph, "linking", std::bind_front(&Outputs::link, this)),
      addon_(stage.graph, "linking",
             [this](const std::string& path) { return hashed(addon_file(path)); }),
      maps_(stage.graph, "mapping",
            [this](const std::string& path) { return hashed(map_file(path)); }) {}

void Outputs::set_plan(const Plan& plan) {
  std::vector<std::string> files;
  std::vector<std::string> maps{std::string(kRecordFile), std::string(kBuildIdFile)};
  for (const auto& [path, placed] : plan.layout->files) files.push_back(path);
  for (const auto& [map, path] : plan.maps) maps.push_back(map);
  addon_.set_paths(std::move(files));
  maps_.set_paths(std::move(maps));
}

void Outputs::update(const std::string& build_id) {
  addon_.update(build_id);
  maps_.update(build_id);
}

std::vector<Hashed<Unit>> Outputs::units(const Placed& placed) {
  return units_.units(placed.sources, first_flavor(placed.flavors));
}

Hashed<Segment> Outputs::link(const std::string& path) {
  const Hashed<Project> project = stage_.project.get();
  const Hashed<Plan> plan = plan_.get();
  const Placed& placed = plan->layout->files.at(path);
  std::vector<Member> members;
  for (Hashed<Unit>& unit : units(placed)) {
    const std::string& source = placed.sources[members.size()];
    std::string id = output_path(*project, source);
    if (has_extension(id, ".lua")) id.resize(id.rfind('.'));
    members.push_back({std::move(id), source, std::move(unit)});
  }
  return stage_.passes.run<segment_pass>(Pass::Segment, path, members,
                                         project->profile.source_maps);
}

Content Outputs::bundle(const std::string& path, const Placed& placed) {
  const Hashed<Segment> segment = segments_.get(path);
  const std::vector<Hashed<Unit>> members = units(placed);
  Content content{.build_id_at = segment->build_id_at};
  size_t at = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    content.pieces.push_back({segment->frame, at, segment->cuts[i]});
    content.pieces.push_back(body(*members[i]));
    at = segment->cuts[i];
  }
  content.pieces.push_back({segment->frame, at, segment->frame->size()});
  return content;
}

Content Outputs::addon_file(const std::string& path) {
  const Hashed<Plan> plan = plan_.get();
  const Placed& placed = plan->layout->files.at(path);
  switch (placed.kind) {
    case Placed::Kind::Lua: return whole(units(placed)[0]->text);
    case Placed::Kind::Xml: {
      const Hashed<Project> project = stage_.project.get();
      return whole(sources_.xml_text(
          placed.sources[0], path, placed.flavors,
          std::bind_front(shipped_path, std::cref(*project), std::cref(*plan->layout))));
    }
    case Placed::Kind::Bundle: return bundle(path, placed);
    case Placed::Kind::Licenses: return whole(plan->licenses);
    case Placed::Kind::Bindings: return whole(plan->bindings);
    case Placed::Kind::Toc: {
      const TocText& toc = *plan->tocs[placed.toc];
      return whole(hashed(toc.text), toc.build_id_at);
    }
    case Placed::Kind::Copy: break;
  }
  return {.copy_of = placed.sources[0], .hash = stage_.inputs.asset(placed.sources[0])};
}

Content Outputs::map_file(const std::string& path) {
  if (path == kBuildIdFile) return whole(hashed(std::string(kBuildIdBlank) + "\n"), 0);
  const Hashed<Plan> plan = plan_.get();
  if (path == kRecordFile) return whole(hashed(write_record(plan->record)));
  const std::string& lua = plan->maps.at(path);
  const Placed& placed = plan->layout->files.at(lua);
  if (placed.kind == Placed::Kind::Bundle) return whole(segments_.get(lua)->map);
  return whole(hashed(write_map_file({mapped(placed.sources[0], *units(placed)[0])})));
}

}  // namespace wowlua::pipeline
