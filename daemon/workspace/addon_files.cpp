#include "workspace/addon_files.h"

#include <algorithm>

#include "codec.h"
#include "support/path.h"

namespace wowlua {

AddonFiles::AddonFiles(Trees& trees, Repositories& repositories, const Member& member,
                       std::string manifest)
    : trees_(trees),
      repositories_(repositories),
      base_(member.base),
      folder_(member.folder),
      manifest_(std::move(manifest)),
      inherits_(member.membership.inherits) {
  for (const Layer& layer : member.layers) layers_.push_back({layer, trees.inputs(layer.base)});
}

Blob AddonFiles::read(const std::string& path) {
  if (const auto question = as_question(path))
    return hashed(answer(question->first, question->second));
  if (path.starts_with(".git/") || leaves_root(path)) return read_beside(path);
  if (inherits_ && path == kLockFile) return trees_.inputs("").bytes(path);
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (!layer.locate(path, real)) continue;
    if (Blob bytes = tree.bytes(real)) return bytes;
  }
  return {};
}

// Git's rules for what to ignore are all that an addon may read outside its tree.
Blob AddonFiles::read_beside(const std::string& path) {
  const auto checkout = repositories_.checkout(base_);
  if (checkout->own.empty()) return {};
  if (path == ".git/index" || path.starts_with(".git/sharedindex."))
    return repositories_.read(checkout->own, std::string(file_name(path)));
  if (path == ".git/info/exclude") return repositories_.read(checkout->shared, "info/exclude");
  const std::string file = normalize_path(
      join_path(relative_path(trees_.absolute(base_, folder_), checkout->top), path));
  return file_name(file) == ".gitignore" && !leaves_root(file)
             ? repositories_.read(checkout->top, file)
             : Blob();
}

Hash AddonFiles::hash(const std::string& path) {
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (!layer.locate(path, real)) continue;
    if (const Hash hash = tree.hash(real); hash != Hash{}) return hash;
  }
  return {};
}

std::vector<DirEntry> AddonFiles::list(const std::string& folder) {
  std::vector<DirEntry> entries;
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (layer.at != folder && is_within(layer.at, folder)) {
      const std::string below = relative_path(layer.at, folder);
      entries.push_back({below.substr(0, below.find('/')), true});
    } else if (layer.locate(folder, real)) {
      for (DirEntry& entry : tree.entries(real)) {
        if (!entry.folder || !layer.hides(join_path(real, entry.name)))
          entries.push_back(std::move(entry));
      }
    }
  }
  // No reference may ship these: they can hold credentials.
  std::erase_if(entries,
                [](const DirEntry& entry) { return entry.name == ".git" || entry.name == ".svn"; });
  if (layers_.size() == 1) return entries;
  std::ranges::stable_sort(entries, {}, &DirEntry::name);
  const auto same_name = [](const DirEntry& a, const DirEntry& b) { return a.name == b.name; };
  entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());
  return entries;
}

std::string AddonFiles::answer(Question question, const std::string& path) {
  if (question == Question::RootManifest) {
    const Blob text = trees_.inputs("").bytes(manifest_);
    return text ? *text : "{}";
  }
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (!path.empty() && layer.locate(path, real) && tree.find(real)) {
      return repositories_.answer(layer.base, question, real);
    }
  }
  return repositories_.answer(base_, question, folder_);
}

std::string AddonFiles::absolute(const std::string& path) const {
  std::string found;
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (!layer.locate(path, real)) continue;
    if (!found.empty() && disk::status(found).kind != disk::Kind::Missing) break;
    found = trees_.absolute(layer.base, real);
  }
  return found.empty() ? trees_.absolute(base_, join_path(folder_, path)) : found;
}

std::string AddonFiles::shown(const std::string& path) const {
  if (path.empty() || (inherits_ && path == kLockFile)) return path;
  const std::string file = absolute(path);
  return is_within(file, trees_.root()) ? relative_path(file, trees_.root()) : file;
}

bool AddonFiles::lies_in(const std::string& real_path,
                         const std::vector<std::string>& inputs) const {
  return std::ranges::any_of(layers_, [&](const Mounted& mounted) {
    const Layer& layer = mounted.layer;
    return trees_.files(layer.base).lies_in(real_path, [&](const std::string& real) {
      if (is_within(layer.folder, real)) return true;
      if (!is_within(real, layer.folder)) return false;
      const std::string path = join_path(layer.at, relative_path(real, layer.folder));
      const auto below = std::ranges::lower_bound(inputs, path + '/');
      return std::ranges::binary_search(inputs, path) ||
             (below != inputs.end() && is_within(*below, path));
    });
  });
}

}  // namespace wowlua
