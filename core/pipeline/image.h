#pragma once

#include <map>
#include <optional>
#include <set>

#include "graph.h"

namespace wowlua::pipeline {

// A stretch of a shared text.
struct Piece {
  Blob blob;
  size_t begin = 0;
  size_t end = 0;

  std::string_view bytes() const { return std::string_view(*blob).substr(begin, end - begin); }
};

// The content of one output file: `pieces` in a row, or the bytes of the file `copy_of`.
struct Content {
  std::vector<Piece> pieces;
  std::optional<size_t> build_id_at;  // in the first piece
  std::string copy_of;
  Hash hash;  // of the bytes; may be left for the Image to fill in
};

Content whole(const Blob& blob, std::optional<size_t> build_id_at = std::nullopt);

// A folder as a build wants it, and how that differs from the time before. A writer that has
// written `previous_version` needs only `changed`; any other has to compare all of `files`.
struct Image {
  std::map<std::string, Content> files;  // with their hashes, and the build id in place
  uint64_t version = 0;                  // unique in the process
  uint64_t previous_version = 0;
  std::vector<std::string> changed;  // or removed, since previous_version
};

// Keeps an Image current, at a cost that depends on what changed and not on its size.
class ImageBuilder {
 public:
  ImageBuilder(Graph& graph, std::string_view what,
               std::function<Hashed<Content>(const std::string&)> content);

  void set_paths(std::vector<std::string> paths);
  void update(const std::string& build_id);
  const Image& image() const { return image_; }

 private:
  Graph& graph_;
  Table<Content> contents_;
  Roster<Content> roster_;
  Image image_;
  std::vector<std::string> removed_;
  std::set<size_t> stamped_;  // the positions in the roster of the files that hold the build id
  std::string build_id_;
};

}  // namespace wowlua::pipeline
