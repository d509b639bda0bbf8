#include <typeindex>

#include "json/decode.h"
#include "json_schemas.h"
#include "manifest/lock.h"
#include "manifest/manifest.h"
#include "tests/support/project.h"

namespace wowlua::test {
namespace {

// Follows the types of a decoded file through its schema, and lists the keys that the schema lacks.
class SchemaWalk {
 public:
  explicit SchemaWalk(std::string_view schema) : root_(json::parse_json(schema, "")) {}

  template <class T>
  Lines unknown_keys() {
    visit<T>(root_, typeid(T));
    Lines unknown;
    for (const auto& [key, found] : found_) {
      if (!found) unknown.emplace_back(key.second);
    }
    return unknown;
  }

 private:
  // Of the choices of an `anyOf`, the last is the one with members.
  const json::Json& resolved(const json::Json& schema) const {
    if (schema["$ref"]) return resolved(root_["definitions"][file_name(schema["$ref"].text)]);
    return schema["anyOf"] ? resolved(schema["anyOf"].items.back()) : schema;
  }

  template <class T>
  void visit(const json::Json& given, std::type_index owner) {
    const json::Json* schema = &resolved(given);
    if constexpr (requires { T::kKey; }) {
      for (const std::string_view name : split(T::kKey, "."))
        schema = &resolved(*schema)["properties"][name];
      found_[{owner, T::kKey}] |= static_cast<bool>(*schema);
      visit<decltype(T::value)>(*schema, owner);
    } else if constexpr (requires { T::given; }) {
      visit<decltype(T::value)>(*schema, owner);
    } else if constexpr (requires(T list) { list.emplace_back(); }) {
      visit<typename T::value_type>(
          (*schema)[(*schema)["items"] ? "items" : "additionalProperties"], owner);
    } else if constexpr (std::is_aggregate_v<T> && !std::is_same_v<T, manifest::TocSettings>) {
      T section;
      std::apply([&]<class... Member>(Member&...) { (visit<Member>(*schema, typeid(T)), ...); },
                 members(section));
    }
  }

  json::Json root_;
  // A struct may serve in several places, of which only one need have all its keys.
  std::map<std::pair<std::type_index, std::string_view>, bool> found_;
};

struct MisspeltKeys {
  json::Key<"build.src", std::string> right;
  json::Key<"build.source", std::string> wrong;
};

Manifest decoded(std::string text) {
  std::ranges::replace(text, '\'', '"');
  const Manifest manifest =
      *MemorySnapshot({{manifest::kManifestFile, text}}).manifest(manifest::kManifestFile);
  INFO(describe(manifest.problems));
  REQUIRE(manifest.problems.empty());
  return manifest;
}

}  // namespace

TEST_CASE("every declared key is in its schema", "[project]") {
  CHECK(SchemaWalk(manifest_schema()).unknown_keys<manifest::ManifestKeys>() == Lines{});
  // Only other tools write a checksum, so the schema does not say what one is.
  CHECK(SchemaWalk(lock_schema()).unknown_keys<manifest::LockKeys>() == Lines{"checksum"});
  CHECK(SchemaWalk(manifest_schema()).unknown_keys<MisspeltKeys>() == Lines{"build.source"});
}

TEST_CASE("a key has its default, or its value and place", "[project]") {
  const Manifest manifest = decoded("{'build': {\n  'src': './Code/'}}");
  CHECK(*manifest.build->src == "Code");
  CHECK(manifest.build->src.written == "./Code/");
  CHECK(manifest.build->src.span.line == 2);
  CHECK(manifest.build->src.span.column == 10);
  CHECK(manifest.build->src.key_span.column == 3);
  CHECK(*manifest.build->out == "dist");
  CHECK_FALSE(manifest.build->out.given);
  CHECK(manifest.flavors->names() == Lines{"standard"});
  CHECK_FALSE(MemorySnapshot().manifest(manifest::kManifestFile)->exists);
}

TEST_CASE("a member's settings lie on top of its workspace's", "[project]") {
  const Manifest root = decoded(R"({'workspace': {}, 'config': {'a': 1, 'b': 2},
    'profiles': {'dev': {'bundle': true, 'exclude': ['a'], 'optimize': {'inline': true}}},
    'publish': {'bundle-addons': [], 'targets': {'cf': {'type': 'curseforge', 'project-id': 1}}}})");
  Manifest member = decoded(R"({'config': {'b': 3},
    'profiles': {'x': {}, 'dev': {'exclude': ['b'], 'optimize': {'dead-code': true}}}})");
  member.inherit(root);
  CHECK(json::write_json(*member.config) == "{\n  \"a\": 1,\n  \"b\": 3\n}\n");
  REQUIRE(member.profiles->names() == Lines{"dev", "x"});
  const manifest::ProfileKeys& dev = *member.profiles->front();
  CHECK((*dev.bundle && *dev.inline_calls && *dev.dead_code));
  CHECK(*dev.exclude == Lines{"b"});
  CHECK(member.profiles->back().key_span.line == 2);
  REQUIRE(member.publish->targets->names() == Lines{"cf"});
  CHECK_FALSE(member.publish->targets->front()->project_id.given);
}

}  // namespace wowlua::test
