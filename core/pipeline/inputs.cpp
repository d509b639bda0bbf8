#include "pipeline/inputs.h"

#include <algorithm>

#include "codec.h"
#include "manifest/lock.h"
#include "manifest/manifest.h"
#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::pipeline {
namespace {

Failure vanished(const std::string& path) {
  return {diagnose(E5002, "the file is missing", {path})};
}

bool by_name(const DirEntry& a, const DirEntry& b) { return a.name < b.name; }

}  // namespace

Inputs::Inputs(Graph& graph, Files& files)
    : graph_(graph),
      files_(files),
      contents_(graph, "reading", std::bind_front(&Inputs::read_file, this)),
      hashes_(graph, "reading",
              [this](const std::string& path) { return hashed(files_.hash(path)); }),
      touches_(graph, "reading",
               [this](const std::string& path) {
                 return hashed(digest(hashes_.get(path), ++touch_count_));
               }),
      listings_(graph, "reading", std::bind_front(&Inputs::read_folder, this)),
      matches_(graph, "reading", std::bind_front(&Inputs::match, this)),
      manifests_(graph, "reading",
                 [this](const std::string& path) {
                   return hash_decoded(manifest::SourceTree::manifest(path), path);
                 }),
      locks_(graph, "reading", [this](const std::string& path) {
        return hash_decoded(manifest::SourceTree::lock(path), path);
      }) {}

// A decoded file follows from its bytes alone. One that has problems holds nothing else, and may
// have no bytes that can be read.
template <class File>
Hashed<File> Inputs::hash_decoded(std::shared_ptr<const File> file, const std::string& path) {
  const Hash hash = file->problems.empty() ? bytes(path).hash() : digest(file->problems);
  return {std::move(file), hash};
}

// Only the tree that holds the file decodes it, however many addons and profiles read it.
manifest::SharedManifest Inputs::manifest(const std::string& path) {
  const auto [holder, real] = files_.holder(path);
  return holder ? holder->manifest(real) : manifests_.get(path).shared();
}

std::shared_ptr<const manifest::Lock> Inputs::lock(const std::string& path) {
  const auto [holder, real] = files_.holder(path);
  return holder ? holder->lock(real) : locks_.get(path).shared();
}

Blob Inputs::read_file(const std::string& path) {
  Blob bytes = files_.read(path);
  const std::lock_guard lock(mutex_);
  const auto before = before_.extract(path);
  // The lock is no edit of the author's: a build writes it.
  if (before && before.mapped() != bytes.hash() && path != manifest::kLockFile) ++edits_;
  return bytes;
}

Hashed<Inputs::Listing> Inputs::read_folder(const std::string& folder) {
  Listing listing{files_.list(folder)};
  std::ranges::sort(listing.entries, by_name);
  for (const DirEntry& entry : listing.entries) {
    listing.index.emplace_back(lowercase(entry.name), listing.index.size());
  }
  std::ranges::sort(listing.index);
  return hashed(std::move(listing));
}

// The entries that have the last name of `path` in any letter case, the exact spelling first.
Hashed<std::vector<DirEntry>> Inputs::match(const std::string& path) {
  const Hashed<Listing> listing = listings_.get(std::string(parent_path(path)));
  const std::string_view name = file_name(path);
  const std::pair<std::string, size_t> first{lowercase(name), 0};
  std::vector<DirEntry> found;
  for (auto each = std::ranges::lower_bound(listing->index, first);
       each != listing->index.end() && each->first == first.first; ++each) {
    const DirEntry& entry = listing->entries[each->second];
    found.insert(entry.name == name ? found.begin() : found.end(), entry);
  }
  return hashed(std::move(found));
}

std::shared_ptr<const std::string> Inputs::read(const std::string& path) {
  return contents_.get(path).shared();
}

std::vector<DirEntry> Inputs::list(const std::string& folder, Filter keep) {
  using Selection = ValueNode<std::vector<DirEntry>>;
  auto select = [this, folder, keep = std::move(keep)] {
    const Hashed<Listing> listing = listings_.get(folder);
    std::vector<DirEntry> kept;
    std::ranges::copy_if(listing->entries, std::back_inserter(kept), std::cref(keep));
    return hashed(std::move(kept));
  };
  return *Selection::get(std::make_shared<Selection>(graph_, "reading", std::move(select)));
}

std::optional<std::string> Inputs::find(const std::string& path) {
  return leaves_root(path) ? std::nullopt : find_below("", path);
}

std::optional<std::string> Inputs::find_below(const std::string& folder, std::string_view rest) {
  const size_t slash = rest.find('/');
  const bool last = slash == std::string_view::npos;
  const auto entries = matches_.get(join_path(folder, rest.substr(0, slash)));
  // A checkout made on Linux may have both `Libs` and `libs`, which are one folder to the game.
  for (const DirEntry& entry : *entries) {
    if (entry.folder == last) continue;
    std::string path = join_path(folder, entry.name);
    if (last) return path;
    if (auto found = find_below(path, rest.substr(slash + 1))) return found;
  }
  return std::nullopt;
}

Blob Inputs::source(const std::string& path) {
  Blob bytes = contents_.get(path);
  if (!bytes) throw vanished(path);
  return bytes;
}

Hash Inputs::asset(const std::string& path) {
  const Hash hash = *hashes_.get(path);
  if (hash == Hash{}) throw vanished(path);
  return hash;
}

Hash Inputs::hash_folder(const std::string& folder) {
  std::vector<std::string> files;
  for (std::vector<std::string> folders{folder}; !folders.empty();) {
    const std::string current = std::move(folders.back());
    folders.pop_back();
    for (const DirEntry& entry : entries(current)) {
      if (entry.name.starts_with('.') || is_one_of(entry.name, {"Thumbs.db", "desktop.ini"}))
        continue;
      if (!entry.folder || !entry.link)
        (entry.folder ? folders : files).push_back(join_path(current, entry.name));
    }
  }
  return digest(files, hashes_.get(files));
}

void Inputs::changed(const std::string& path,
                     const std::function<std::optional<DirEntry>()>& entry) {
  if (const auto node = contents_.find(path)) {
    before_.emplace(path, node->result().value_or(Blob()).hash());
    node->invalidate(path);
  }
  if (const auto node = hashes_.find(path)) node->invalidate(path);
  if (const auto node = touches_.find(path)) node->invalidate(path);
  if (const auto node = listings_.find(path)) node->invalidate(path + "/");

  // Most editors save by renaming, which leaves the folder's listing as it was. Seeing that from
  // the one entry keeps a save's cost apart from the size of its folder.
  const auto parent = listings_.find(std::string(parent_path(path)));
  if (path.empty() || !parent) return;
  const Hashed<Listing> listing = parent->result().value_or(Hashed<Listing>());
  if (!listing) return parent->invalidate(path);
  const std::vector<DirEntry>& entries = listing->entries;
  const auto [first, last] = std::equal_range(entries.begin(), entries.end(),
                                              DirEntry{std::string(file_name(path))}, by_name);
  const auto before = first == last ? std::nullopt : std::optional(*first);
  if (digest(before) != digest(entry())) parent->invalidate(path);
}

}  // namespace wowlua::pipeline
