#pragma once

#include <optional>
#include <random>

#include "tests/support/sandbox.h"

namespace wowlua::test {

// An author who does, at random, all that can be done to a project and to its outputs. The project
// is a git checkout of the addon `Tally`. It may have a manifest, libraries, targets and a second
// addon, or none of these.
class Author {
 public:
  Author(const Sandbox& box, uint32_t seed);
  Author(const Author&) = delete;
  ~Author() { shrink(); }

  // Gives what it did. With `building`, a build may be running.
  std::string act(bool building = false);
  // Writes lists and imports that fit the files there are, so that most builds get far.
  void mend();
  // A command line that builds.
  std::string command();
  // Requires that its last edit of a source is still there, and that its last edit of an output is
  // there or in the backups. It then empties those, so no build may be running.
  void expect_nothing_lost();
  size_t below(size_t count) { return random_() % count; }

 private:
  struct Edit {
    std::string path;  // absolute
    std::string bytes;
  };

  static const Words kModules;
  static const Words kPaths;

  std::string pick(const Words& words) { return words[below(words.size())]; }
  std::string text_for(const std::string& path, bool sound);
  std::string module_text(const std::string& path);
  std::string manifest();
  std::string toc();
  bool manifest_has(std::string_view text) const;

  std::string far_away();
  void git(const Words& arguments) const;
  void forget_times() const;
  void shrink();
  void remove_at_once(const std::string& folder);

  void edit(const std::string& path);
  void edit_unseen(const std::string& path);
  void save_by_rename(const std::string& path);
  void remove(const std::string& path);
  void rename(const std::string& path);
  void move_folder(const std::string& path);
  void link_softly(const std::string& path);
  void link_folder(const std::string& path);
  void link_hard(const std::string& path);
  void edit_other_name(const std::string& path);
  void make_unreadable(const std::string& path);
  void change_manifest(const std::string& path);
  void commit(const std::string& path);
  void check_out(const std::string& path);
  void tamper(const std::string& path);
  void overwrite_output(const std::string& file);
  void replace_root(const std::string& path);

  const Sandbox& box_;
  std::mt19937 random_;
  bool building_ = false;
  Words other_names_;  // of files in the project, outside it
  int far_ = 0;
  int commits_ = 0;
  int marks_ = 0;
  int swollen_ = -1;  // the descriptor of a file that it has grown past the limit
  size_t size_before_ = 0;
  std::optional<Edit> source_edit_;
  std::optional<Edit> output_edit_;
};

}  // namespace wowlua::test
