#include "pipeline/image.h"

#include <algorithm>
#include <atomic>

#include "codec.h"
#include "support/lists.h"

namespace wowlua::pipeline {
namespace {

Content finish(Content content, const std::string& build_id) {
  if (content.build_id_at) {
    std::string head(content.pieces[0].bytes());
    head.replace(*content.build_id_at, build_id.size(), build_id);
    content.pieces[0] = whole(hashed(std::move(head))).pieces[0];
  } else if (content.hash != Hash{}) {
    return content;
  }
  Hasher hasher;
  for (const Piece& piece : content.pieces) hasher.add(piece.bytes());
  content.hash = hasher.finish();
  return content;
}

}  // namespace

Content whole(const Blob& blob, std::optional<size_t> build_id_at) {
  return {{{blob, 0, blob->size()}}, build_id_at, {}, blob.hash()};
}

ImageBuilder::ImageBuilder(Graph& graph, std::string_view what,
                           std::function<Hashed<Content>(const std::string&)> content)
    : graph_(graph), contents_(graph, what, std::move(content)), roster_(graph, contents_) {}

void ImageBuilder::set_paths(std::vector<std::string> paths) {
  std::ranges::sort(paths);
  if (paths == roster_.keys()) return;
  removed_.clear();
  for (const auto& [path, content] : image_.files) {
    if (!std::ranges::binary_search(paths, path)) removed_.push_back(path);
  }
  stamped_.clear();
  roster_.follow(std::move(paths));
}

void ImageBuilder::update(const std::string& build_id) {
  std::vector<size_t> due = roster_.update();
  for (const size_t position : due) {
    if (roster_[position]->build_id_at) stamped_.insert(position);
  }
  if (std::exchange(build_id_, build_id) != build_id) {
    due.append_range(stamped_);
    sort_unique(due);
  }
  std::vector<Content> finished(due.size());
  graph_.for_each("", due.size(),
                  [&](size_t i) { finished[i] = finish(*roster_[due[i]], build_id); });

  std::vector<std::string> changed = std::exchange(removed_, {});
  for (const std::string& path : changed) image_.files.erase(path);
  for (size_t i = 0; i < due.size(); ++i) {
    const std::string& path = roster_.keys()[due[i]];
    Content& content = image_.files[path];
    if (content.hash != finished[i].hash) changed.push_back(path);
    content = std::move(finished[i]);
  }
  if (changed.empty()) return;
  static std::atomic<uint64_t> versions = 0;
  image_.previous_version = std::exchange(image_.version, ++versions);
  image_.changed = std::move(changed);
}

}  // namespace wowlua::pipeline
