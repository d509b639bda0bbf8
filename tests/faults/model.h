#pragma once

#include <random>

#include "tests/support/sandbox.h"

namespace wowlua::test {

// An author who does, at random, all that can be done to a project and to its outputs. The addon is
// `Tally`, with or without a manifest, in a git checkout.
class Author {
 public:
  Author(const Sandbox& box, uint32_t seed);

  // Gives what it did.
  std::string act();
  // Writes lists and imports that fit the files there are, so that most builds get far.
  void mend();
  std::string pick(const Words& words) { return words[random_() % words.size()]; }

 private:
  std::string text_for(const std::string& path, bool sound);
  std::string module_text(const std::string& path);
  std::string manifest();
  std::string toc();
  std::string far_away();
  void git(const Words& arguments) const;
  void forget_times() const;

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
  void change_manifest(const std::string& path);
  void commit(const std::string& path);
  void check_out(const std::string& path);
  void tamper(const std::string& path);
  void replace_root(const std::string& path);

  const Sandbox& box_;
  std::mt19937 random_;
  Words other_names_;  // of files in the project, outside it
  int far_ = 0;
};

}  // namespace wowlua::test
