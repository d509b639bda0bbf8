#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "support/snapshot.h"

// How the manifest and the lock are reached, and the few of their terms that later stages share.
namespace wowlua::manifest {

constexpr const char* kManifestFile = "wowlua.json";
constexpr const char* kLockFile = "wowlua.lock";
constexpr const char* kDefaultOut = "dist";

enum class TocLayout : uint8_t { Auto, Single, PerFlavor };
enum class LintLevel : uint8_t { Allow, Warn, Deny };

struct Lock;
struct Manifest;
using SharedManifest = std::shared_ptr<const Manifest>;

// A Snapshot that also gives its manifests and locks, decoded. The workspace and the build of every
// profile read the same manifest, so Inputs overrides these to keep each in one node of the graph.
class SourceTree : public Snapshot {
 public:
  // Neither gives null: a file that is absent or broken says so itself.
  virtual SharedManifest manifest(const std::string& path);
  virtual std::shared_ptr<const Lock> lock(const std::string& path);
  // The workspace's manifest, which lies outside a member's tree. Null if the addon inherits none.
  virtual SharedManifest root_manifest() { return nullptr; }
};

}  // namespace wowlua::manifest

namespace wowlua {
using manifest::Manifest;
}
