#pragma once

#include <atomic>

#include "graph.h"
#include "manifest/source_tree.h"

namespace wowlua::pipeline {

class Inputs;

// A project's files as they are now. Called from many threads; throws Failure.
class Files {
 public:
  virtual ~Files() = default;

  // Null if there is no such file.
  virtual Blob read(const std::string& path) = 0;
  // For a file too large to keep. Zero if there is none.
  virtual Hash hash(const std::string& path) = 0;
  // In any order.
  virtual std::vector<DirEntry> list(const std::string& folder) = 0;
  // For files that are put together from other trees: the tree that has this file, and its path
  // there. Null if none has.
  virtual std::pair<Inputs*, std::string> holder(const std::string& /*path*/) { return {}; }
  // As in SourceTree.
  virtual manifest::SharedManifest root_manifest() { return nullptr; }
  virtual Repository& repository() { return no_repository(); }
};

// The leaves of the graph: each file and folder is read once, and again only after changed(). All
// that a build knows of the disk has come through here, which is how the graph knows what to redo.
// So the owner must call changed() for every path that may have changed; too many do no harm.
class Inputs final : public manifest::SourceTree {
 public:
  Inputs(Graph& graph, Files& files);

  std::shared_ptr<const std::string> read(const std::string& path) override;
  std::vector<DirEntry> list(const std::string& folder, Filter keep) override;
  std::optional<std::string> find(const std::string& path) override;
  manifest::SharedManifest manifest(const std::string& path) override;
  std::shared_ptr<const manifest::Lock> lock(const std::string& path) override;
  manifest::SharedManifest root_manifest() override { return files_.root_manifest(); }
  Repository& repository() override { return files_.repository(); }

  // For a file that was found a moment ago; throws Failure if it has gone.
  Blob source(const std::string& path);
  Hash asset(const std::string& path);

  // These give what Files would. They are for a Files that is put together from several Inputs.
  Blob bytes(const std::string& path) { return contents_.get(path); }
  Hash hash(const std::string& path) { return *hashes_.get(path); }
  std::vector<DirEntry> entries(const std::string& folder) {
    return listings_.get(folder)->entries;
  }
  // Covers the names and bytes of all files below it, except hidden ones and a file manager's.
  Hash hash_folder(const std::string& folder);
  // Makes the running node depend on all that happens to these files, even if their bytes stay: a
  // new mode, or a link in their place or their folder's.
  void follow(const std::vector<std::string>& paths) { touches_.get(paths); }

  // The file or folder may have changed, appeared or gone. `entry` says what a listing would now.
  void changed(const std::string& path, const std::function<std::optional<DirEntry>()>& entry);
  // Goes up whenever a file is read again and turns out to have other bytes.
  uint64_t edits() const { return edits_; }

 private:
  struct Listing {
    std::vector<DirEntry> entries;                      // by name
    std::vector<std::pair<std::string, size_t>> index;  // by name in lowercase
  };

  template <class File>
  Hashed<File> hash_decoded(std::shared_ptr<const File> file, const std::string& path);
  Blob read_file(const std::string& path);
  Hashed<Listing> read_folder(const std::string& folder);
  Hashed<std::vector<DirEntry>> match(const std::string& path);
  std::optional<std::string> find_below(const std::string& folder, std::string_view rest);

  Graph& graph_;
  Files& files_;
  Table<std::string> contents_;
  Table<Hash> hashes_;
  Table<Hash> touches_;  // for follow(): each run gives a new hash
  Table<Listing> listings_;
  // Between a listing and those who look for one name in it, so that a new neighbour stops here.
  Table<std::vector<DirEntry>> matches_;
  Table<Manifest> manifests_;
  Table<manifest::Lock> locks_;
  std::mutex mutex_;
  std::unordered_map<std::string, Hash> before_;  // of the files that changed() has named
  std::atomic<uint64_t> edits_ = 0;
  std::atomic<uint64_t> touch_count_ = 0;
};

}  // namespace wowlua::pipeline
