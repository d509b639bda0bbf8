#pragma once

#include <chrono>

#include "sources/git_settings.h"
#include "sources/trees.h"
#include "vcs/programs.h"

namespace wowlua::sources {

// What git and svn say of the trees. Starting either program takes longer than a whole save may, so
// each run is a node of the graph, and is repeated only when its answer could differ.
//
// For that, a node must read every file of the repository that its answer depends on before it
// starts the program: HEAD, the refs, the configuration. read_state() is that list.
class Repositories {
 public:
  Repositories(Graph& graph, Trees& trees);

  // For the programs that are started from now on. It must outlive them.
  void use(const std::vector<std::string>& environment);
  // As for VcsPrograms.
  void set_wanted(std::function<bool()> is_wanted) { is_wanted_ = std::move(is_wanted); }
  // Notices a repository that has appeared or gone around a tree.
  bool catch_up();
  // Why git or svn could not be asked, if one could not since the last call.
  std::string take_trouble() { return std::exchange(trouble_, {}); }

  // Whether the user's git is changing the project's work tree, or has done so after `since`. What
  // was read from the tree meanwhile may be half of one commit and half of another.
  bool git_was_at_work(std::chrono::system_clock::time_point since);

  // As in Repository, for the tree of `base`. These are for use inside a node.
  std::string history(const std::string& base, const HistoryQuestion& question);
  bool is_dirty(const std::string& base);
  std::vector<std::string> tracked(const std::string& top);
  IgnoreSettings ignore_settings(const std::string& top) { return *settings_.get(top); }
  // The top that an Origin has for the real, absolute `path`, which was reached from `tree`.
  std::string top_of(const std::string& path, const std::string& tree);

 private:
  // Absolute folders; all are empty where there is no version control.
  struct Checkout {
    std::string top;
    std::string own;     // `.git`, or a work tree's part of it; empty for svn
    std::string shared;  // with the refs
  };

  // One run of git or svn.
  struct Query {
    std::string base;
    vcs::CommandLine arguments;  // none asks whether it is dirty
    std::string folder;          // absolute, if it is about a file in there
  };

  // Of the repository whose top is one folder, if there is one.
  struct State {
    Hash files;
    bool unborn = false;  // its branch has no commit yet
    bool is_git = false;
  };

  // A file in or below an absolute folder.
  Blob read(const std::string& folder, const std::string& path);
  Hashed<IgnoreSettings> read_settings(const std::string& top);
  Hashed<Checkout> find_checkout(const std::string& base);
  Checkout follow_pointers(const std::string& top);
  Hashed<State> read_state(const std::string& top);
  Blob run(const std::string& query);
  std::string output(const Query& query);
  std::string ask_git(const std::string& base, History what, const std::string& file);
  std::string ask_svn(const std::string& base, History what, const std::string& file);

  Trees& trees_;
  const std::vector<std::string>* environment_ = nullptr;
  std::function<bool()> is_wanted_;
  Table<Checkout> checkouts_;
  Table<State> states_;
  Table<std::string> outputs_;
  GitSettings git_settings_;
  Single<uint64_t> settings_changes_;  // read by each of `settings_`, so that all can be rerun
  uint64_t settings_count_ = 0;
  Table<IgnoreSettings> settings_;           // by top
  Table<std::vector<std::string>> indexes_;  // by `.git` folder
  std::mutex mutex_;
  std::string trouble_;
  std::map<std::string, std::string> marks_;    // the `.git` or `.svn` above each base
  std::set<Table<std::string>::Pointer> kept_;  // beyond the builds that asked
};

}  // namespace wowlua::sources
