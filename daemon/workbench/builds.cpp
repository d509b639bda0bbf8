#include "workbench/builds.h"

#include "support/path.h"

namespace wowlua::workbench {

std::string Builds::folder_name(const Member& member) const {
  return std::string(file_name(trees_.absolute(member.base, member.folder)));
}

LiveBuild& Builds::get(const Member& member, ProjectRequest wanted,
                       const protocol::Request& request) {
  const std::string manifest = manifest_name(request);
  const Hash view_key =
      digest(member.base, member.folder, member.layers, member.membership.inherits, manifest);
  wanted.manifest = member.manifest;
  wanted.default_features = request.choice.default_features;
  const Hash key = digest(view_key, wanted, member.membership);
  auto found = builds_.find(key);
  if (found == builds_.end()) {
    wanted.folder_name = folder_name(member);
    wanted.membership = member.membership;
    std::shared_ptr<AddonView> view = views_[view_key].lock();
    if (!view)
      views_[view_key] = view =
          std::make_shared<AddonView>(graph_, trees_, repositories_, member, manifest);
    found = builds_.try_emplace(key, graph_, std::move(view), cache_, std::move(wanted)).first;
    has_new_builds_ = true;
  }
  found->second.used = generation_;
  return found->second;
}

void Builds::forget_old() {
  constexpr uint64_t kGenerationsKept = 8;
  if (!std::exchange(has_new_builds_, false)) return;
  ++generation_;
  std::erase_if(
      builds_, [&](const auto& each) { return each.second.used + kGenerationsKept < generation_; });
  std::erase_if(views_, [](const auto& each) { return each.second.expired(); });
}

std::string manifest_name(const protocol::Request& request) {
  return request.manifest.empty()
             ? manifest::kManifestFile
             : std::string(file_name(disk::absolute(request.manifest, request.directory)));
}

}  // namespace wowlua::workbench
