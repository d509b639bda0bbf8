#pragma once

#include "project/history.h"
#include "sources/git_settings.h"
#include "sources/trees.h"
#include "vcs/clients.h"

namespace wowlua {

// What git and svn say of the trees. An answer is a node that has read the repository's own files,
// so a client is started again only when those have changed.
class Repositories {
 public:
  // Absolute folders; all are empty where there is no version control.
  struct Checkout {
    std::string top;
    std::string own;     // `.git`, or a work tree's part of it; empty for svn
    std::string shared;  // with the refs
  };

  Repositories(Graph& graph, Trees& trees);

  // For the clients that are started from now on. It must outlive them.
  void use(const std::vector<std::string>& environment);
  // As for Clients.
  void set_wanted(std::function<bool()> is_wanted) { is_wanted_ = std::move(is_wanted); }
  // Notices a repository that has appeared or gone around a tree.
  bool catch_up();
  // Why git or svn could not be asked, if one could not since the last call.
  std::string take_trouble() { return std::exchange(trouble_, {}); }

  // These are for use inside a node. `path` is in the tree of `base`.
  Hashed<Checkout> checkout(const std::string& base) { return checkouts_.get(base); }
  std::string answer(const std::string& base, Question question, const std::string& path);
  std::string answer_for_folder(Question question, const std::string& folder);
  // The top that an Origin has for the real, absolute `path`, which was reached from `tree`.
  std::string top_of(const std::string& path, const std::string& tree);

 private:
  struct Query {
    std::string base;
    CommandLine arguments;  // none asks whether it is dirty
    std::string folder;     // absolute, if it is about a file in there
  };

  // Of the repository whose top is one folder, if there is one.
  struct State {
    Hash files;
    bool unborn = false;  // its branch has no commit yet
    bool is_git = false;
  };

  // A file in or below an absolute folder.
  Blob read(const std::string& folder, const std::string& path);
  Blob read_settings(const std::string& top);
  Hashed<Checkout> find_checkout(const std::string& base);
  std::vector<std::string> tracked_files(const Checkout& checkout);
  Checkout follow_pointers(const std::string& top);
  Hashed<State> read_state(const std::string& top);
  Blob run(const std::string& query);
  std::string output(const Query& query);
  std::string ask_git(const std::string& base, Question question, const std::string& file);
  std::string ask_svn(const std::string& base, Question question, const std::string& file);

  Trees& trees_;
  const std::vector<std::string>* environment_ = nullptr;
  std::function<bool()> is_wanted_;
  Table<Checkout> checkouts_;
  Table<State> states_;
  Table<std::string> outputs_;
  GitSettings git_settings_;
  Single<uint64_t> settings_changes_;  // read by each of `settings_`, so that all can be rerun
  uint64_t settings_count_ = 0;
  Table<std::string> settings_;              // by top
  Table<std::vector<std::string>> indexes_;  // by `.git` folder
  std::mutex mutex_;
  std::string trouble_;
  std::map<std::string, std::string> marks_;    // the `.git` or `.svn` above each base
  std::set<Table<std::string>::Pointer> kept_;  // beyond the builds that asked
};

}  // namespace wowlua
