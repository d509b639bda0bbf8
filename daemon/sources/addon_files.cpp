#include "sources/addon_files.h"

#include <algorithm>

#include "support/folders.h"
#include "support/path.h"

namespace wowlua::sources {

AddonFiles::AddonFiles(Trees& trees, Repositories& repositories, const Member& member,
                       std::string manifest)
    : trees_(trees),
      repositories_(repositories),
      base_(member.base),
      folder_(member.folder),
      manifest_(std::move(manifest)),
      inherits_(member.membership.inherits),
      answers_(trees.graph(), "reading", std::bind_front(&AddonFiles::answer, this)),
      origins_(trees.graph(), "reading", std::bind_front(&AddonFiles::find_origin, this, false)),
      link_targets_(trees.graph(), "reading",
                    std::bind_front(&AddonFiles::find_origin, this, true)) {
  for (const Layer& layer : member.layers) layers_.push_back({layer, trees.inputs(layer.base)});
}

Blob AddonFiles::read(const std::string& path) {
  const auto [tree, real] = holder(path);
  return tree ? tree->bytes(real) : Blob();
}

std::pair<pipeline::Inputs*, std::string> AddonFiles::holder(const std::string& path) {
  if (path.starts_with(".git/") || leaves_root(path)) return {};
  if (inherits_ && path == manifest::kLockFile) return {&trees_.inputs(""), path};
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (layer.locate(path, real) && tree.bytes(real)) return {&tree, real};
  }
  return {};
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
  // The folder that a library is placed in may be a link of the author's.
  for (size_t i = entries.size(); i-- > 1;) {
    if (entries[i].link && entries[i].folder && entries[i - 1].folder &&
        entries[i].name == entries[i - 1].name)
      entries[i - 1].link = true;
  }
  const auto same_name = [](const DirEntry& a, const DirEntry& b) { return a.name == b.name; };
  entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());
  return entries;
}

Hashed<Origin> AddonFiles::find_origin(bool of_target, const std::string& path) {
  std::vector<std::pair<std::string, std::string>> places;  // the base and path of each that has it
  bool merged = false;
  bool is_file = false;
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    merged = merged || (layer.at != path && is_within(layer.at, path));
    if (is_file || !layer.locate(path, real)) continue;
    const bool has_file = !real.empty() && tree.find(real) == real;
    is_file = has_file && places.empty();
    if ((is_file || layer.at == path || find_folder(tree, real) == real) &&
        !std::ranges::contains(places, std::pair(layer.base, real)))
      places.emplace_back(layer.base, real);
  }
  if (places.empty()) places.emplace_back(base_, join_path(folder_, path));
  const auto& [base, own] = places[0];
  const std::string entry = trees_.absolute(base, own);
  // A layer may start at a link, which the addon's tree shows as a plain folder.
  const bool starts_layer =
      std::ranges::any_of(layers_, [&](const Mounted& each) { return each.layer.at == path; });
  if (of_target) trees_.inputs(base).follow({own});
  const std::string folder = disk::real_path(std::string(parent_path(entry)));
  const std::string at =
      of_target || starts_layer ? disk::real_path(entry) : join_path(folder, file_name(entry));
  const std::string tree = disk::real_path(trees_.absolute(base));
  Origin origin{.top = repositories_.top_of(at, tree), .merged = merged || places.size() > 1};
  origin.path = at == origin.top ? "" : relative_path(at, origin.top);
  if (of_target) {
    origin.outside = !is_within(at, tree) && !is_within(at, trees_.root());
    origin.way = relative_path(at, folder);
  }
  return hashed(std::move(origin));
}

Blob AddonFiles::answer(const std::string& encoded_question) {
  const auto [what, path, of_file] = decode<HistoryQuestion>(encoded_question);
  std::string real;
  for (const auto& [layer, tree] : layers_) {
    if (!path.empty() && layer.locate(path, real) && tree.find(real))
      return hashed(repositories_.history(layer.base, {what, real, of_file}));
  }
  return hashed(repositories_.history(base_, {what, folder_, of_file}));
}

manifest::SharedManifest AddonFiles::root_manifest() {
  return inherits_ ? trees_.inputs("").manifest(manifest_) : nullptr;
}

IgnoreFiles AddonFiles::ignore_files(const std::string& folder) {
  const auto [base, start] = trees_.place_of(folder);
  pipeline::Inputs& tree = trees_.inputs(base);
  const auto text = [&](const std::string& path) {
    // The project's folders are listed already, and most have neither file.
    const Blob bytes = !base.empty() || tree.find(path) ? tree.bytes(path) : Blob();
    return bytes ? *bytes : "";
  };
  return {text(join_path(start, ".gitignore")), text(join_path(start, ".ignore"))};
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
  if (path.empty() || (inherits_ && path == manifest::kLockFile)) return path;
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

}  // namespace wowlua::sources
