#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace wowlua::test {

using Words = std::vector<std::string>;

// Throws unless it succeeds.
Finished must(const Launch& launch);
// Lets the last step's background work end.
void rest(int ms);

// An addon under measurement, with a home, a game and the yardsticks' inputs of its own.
class Subject {
 public:
  // `make` is given the addon's folder, which is not there yet.
  Subject(const std::string& name, const std::function<void(const std::string&)>& make);
  Subject(const Subject&) = delete;
  ~Subject();

  Launch launch(const std::string& arguments) const;
  Finished wowlua(const std::string& arguments) const { return must(launch(arguments)); }
  void git(const std::string& arguments) const;

  // These leave no daemon, no `dist` and no copy; the first also no cache.
  void make_cold() const;
  void make_warm() const;

  void parse_and_copy() const;
  void ninja() const;

  // Puts new code in the source nearest to 20 KB. It is never the same twice, so no cache has it.
  void edit();
  // Edits, and returns when the file is in place in AddOns. `dev` must be running.
  void save();
  // Commits the addon as `main`, and every tenth source changed as the branch `other`.
  void put_under_git() const;
  double peak_bytes() const;

  std::string description() const;
  const std::string& root() const { return root_; }
  const std::string& folder() const { return folder_; }
  // Copies of the Lua that it loads.
  const Words& lua_files() const { return lua_files_; }
  size_t lua_bytes() const { return lua_bytes_; }

 private:
  void gather_lua();
  void write_ninja_graph();
  void find_client();

  const std::string root_ = make_temporary_folder();
  const std::string folder_;
  std::string name_;
  std::string plain_;  // what parse-and-copy copies: the sources, or else the output of lowering
  Words lua_files_;
  Words own_sources_;
  size_t lua_bytes_ = 0;
  size_t files_ = 0;
  std::string edited_;
  std::string original_;
  std::string shipped_as_;  // the edited file's path in the addon
  int edits_ = 0;
  int arrivals_ = -1;  // tells of files that are renamed into its folder in AddOns
};

}  // namespace wowlua::test
