#include "tests/faults/model.h"

#include <fcntl.h>

#include <cstdio>

#include "support/path.h"
#include "tests/support/addons.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

const Words kModules = {"src/m.wowlua", "src/d/n.wowlua", "src/d/e/o.wowlua"};
const Words kPaths = {"src/a.lua",         "src/A.lua",        "src/b.lua",   "src/d/c.lua",
                      "src/d/e/f.lua",     "src/d/g.xml",      "media/h.tga", "media/i.ogg",
                      "Libs/L/l.lua",      kModules[0],        kModules[1],   kModules[2],
                      "locales/enUS.json", "locales/deDE.json"};
const Words kFolders = {"src/d", "src/d/e", "media", "Libs", "Libs/L", "locales"};
const Words kBranches = {"one", "two", "three"};

// Much of what it tries cannot be done just then, and that is a step too.
std::error_code ignored;

void put(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path(), ignored);
  if (fs::is_directory(path.parent_path(), ignored) && !fs::is_directory(path, ignored)) {
    put_file(path, bytes);
  }
}

}  // namespace

Author::Author(const Sandbox& box, uint32_t seed) : box_(box), random_(seed) {
  fs::create_directories(box.at("../game/_retail_"));
  fs::create_directories(box.at("../far"));
  for (const std::string& path : kPaths) box.write(path, "");
  mend();
  git({"init", "--template="});
  for (const std::string& branch : kBranches) git({"commit", "--allow-empty", "-m", branch});
  commit("");
}

std::string Author::act() {
  struct Action {
    const char* name;
    void (Author::*run)(const std::string&);
    int weight;
  };
  static const std::vector<Action> kActions = {
      {"edit", &Author::edit, 12},
      {"edit, keeping size and time", &Author::edit_unseen, 6},
      {"save by rename", &Author::save_by_rename, 6},
      {"remove", &Author::remove, 3},
      {"rename", &Author::rename, 3},
      {"move a folder", &Author::move_folder, 2},
      {"link a file", &Author::link_softly, 2},
      {"link a folder", &Author::link_folder, 1},
      {"make a hard link", &Author::link_hard, 3},
      {"edit by another name", &Author::edit_other_name, 6},
      {"change the manifest", &Author::change_manifest, 3},
      {"commit", &Author::commit, 1},
      {"check out", &Author::check_out, 2},
      {"tamper", &Author::tamper, 6},
      {"replace the root", &Author::replace_root, 1}};
  std::vector<int> weights;
  weights.reserve(kActions.size());
  for (const Action& action : kActions) weights.push_back(action.weight);
  const Action& action =
      kActions[std::discrete_distribution<size_t>(weights.begin(), weights.end())(random_)];
  const std::string path = pick(kPaths);
  (this->*action.run)(path);
  return action.name + (" (" + path + ")");
}

void Author::mend() {
  fs::remove(box_.at("src/A.lua"), ignored);
  for (const std::string& path : kPaths) {
    const bool needed = path == "src/b.lua" || path == "src/d/c.lua" || path == "locales/enUS.json";
    if (needed || fs::exists(box_.at(path), ignored)) put(box_.at(path), text_for(path, true));
  }
  box_.write("Tally.toc", toc());
}

// The digit lets a text change while its size stays.
std::string Author::text_for(const std::string& path, bool sound) {
  const std::string digit = pick({"1", "2", "3"});
  if (!sound && random_() % 12 == 0) return pick({"", "x = = " + digit});
  if (path.ends_with(".wowlua")) return module_text(path) + "\nprint(" + digit + ")\n";
  if (path.ends_with(".json")) return R"({"HELLO": "hello )" + digit + "\"}";
  if (path.ends_with(".xml")) {
    return pick({"<Ui/>", "<Ui><Script file='c.lua'/></Ui>",
                 "<Ui><Frame name='F" + digit + "'/><Include file='..\\b.lua'/></Ui>"});
  }
  return "x = " + digit + "\n" +
         pick({"", "function f() return type(x), type(y), type(z) end", "type = nil",
               "debugstack()", "local function unused() end", "--@debug@\ny = 1\n--@end-debug@",
               "--@retail@\nz = '@project-version@'\n--@end-retail@"});
}

std::string Author::module_text(const std::string& path) {
  std::string text;
  for (size_t i = 0; i < kModules.size() && kModules[i] != path; ++i) {
    if (!fs::exists(box_.at(kModules[i]), ignored) || random_() % 3 == 0) continue;
    const std::string module = kModules[i].substr(3, kModules[i].size() - 10);
    const std::string name = "M" + std::to_string(i);
    text += "import * as " + name + " from \"" + module + "\"\n" + name + ".f(" + name + ".N)\n";
  }
  return text +
         pick({"", "import flavor from \"wowlua:meta\"\nprint(flavor)\n",
               "import build from \"wowlua:meta\"\nprint(build.id)\n",
               "import L from \"wowlua:locale\"\nprint(L.HELLO)\n"}) +
         "export const N = " + pick({"7", "8"}) + "\nexport function f(n) return n?.x ?? N end";
}

std::string Author::manifest() {
  return R"({"package": {"name": "tally", "version": "1.0.)" + pick({"0", "1"}) +
         R"("}, "build": {"assets": ["media/**"]}, "flavors": )" +
         pick({R"({"retail": {}})", R"({"retail": {}, "vanilla": {}})"}) + R"(, "profiles": )" +
         pick({"{}", R"({"release": {"minify": "max"}})", R"({"release": {"bundle": false}})"}) +
         "}";
}

std::string Author::toc() {
  std::string text = pick({kRetail, "## Interface: 120100, 11509\n"});
  for (const std::string& path : kPaths) {
    const bool code = path.ends_with(".lua") || path.ends_with(".xml");
    if (code && fs::exists(box_.at(path), ignored) && random_() % 4 != 0) text += path + "\n";
  }
  return text;
}

// Old places are used again, so links to them break, and come to lead somewhere else.
std::string Author::far_away() {
  std::string path = box_.at("../far/" + std::to_string(++far_ % 16));
  fs::remove_all(path, ignored);
  return path;
}

void Author::git(const Words& arguments) const {
  Launch launch{{"git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "gc.auto=0"},
                box_.at()};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  run(launch);
}

void Author::edit(const std::string& path) { put(box_.at(path), text_for(path, false)); }

void Author::edit_unseen(const std::string& path) {
  std::string text = box_.read(path);
  const size_t digit = text.find_last_of("123");
  if (digit == std::string::npos) return;
  text[digit] = text[digit] == '1' ? '2' : '1';
  const auto time = fs::last_write_time(box_.at(path));
  box_.write(path, text);
  fs::last_write_time(box_.at(path), time);
}

void Author::save_by_rename(const std::string& path) {
  box_.write("saving.tmp", text_for(path, false));
  fs::rename(box_.at("saving.tmp"), box_.at(path), ignored);
}

void Author::remove(const std::string& path) { fs::remove(box_.at(path), ignored); }

void Author::rename(const std::string& path) {
  std::string other = pick(kPaths);
  while (fs::path(other).extension() != fs::path(path).extension()) other = pick(kPaths);
  fs::rename(box_.at(path), box_.at(other), ignored);
}

void Author::move_folder(const std::string& /*path*/) {
  const std::string folder = box_.at(pick(kFolders));
  const std::string away = far_away();
  fs::rename(folder, away, ignored);
  if (random_() % 2 == 0) fs::copy(away, folder, fs::copy_options::recursive, ignored);
}

void Author::link_softly(const std::string& path) {
  const std::string target = far_away();
  put(target, text_for(path, true));
  remove(path);
  fs::create_symlink(target, box_.at(path), ignored);
  other_names_.push_back(target);
}

void Author::link_folder(const std::string& /*path*/) {
  const std::string folder = box_.at(pick(kFolders));
  const std::string target = far_away();
  fs::rename(folder, target, ignored);
  fs::create_directory_symlink(target, folder, ignored);
}

void Author::link_hard(const std::string& path) {
  other_names_.push_back(far_away());
  fs::create_hard_link(box_.at(path), other_names_.back(), ignored);
}

void Author::edit_other_name(const std::string& /*path*/) {
  if (other_names_.empty()) return;
  const size_t back = random_() % std::min<size_t>(other_names_.size(), 4);
  const std::string name = other_names_[other_names_.size() - 1 - back];
  if (!fs::is_regular_file(name, ignored)) return;
  const std::string text = get_file(name) + " ";
  if (random_() % 4 == 0) fs::remove(name);
  put(name, text);
}

void Author::change_manifest(const std::string& /*path*/) {
  switch (random_() % 4) {
    case 0: return remove("wowlua.json");
    case 1: return box_.write("Tally.toc", toc());
    default: return box_.write("wowlua.json", manifest());
  }
}

void Author::commit(const std::string& /*path*/) {
  git({"add", "--all", "--", ".", ":!dist"});
  git({"commit", "--amend", "--allow-empty", "-m", "work"});
  git({"tag", "--force", pick(kBranches)});
  git({"gc", "--prune=now", "--quiet"});
  forget_times();
}

void Author::check_out(const std::string& /*path*/) {
  git({"checkout", "--force", pick(kBranches)});
  forget_times();
}

// git itself misses an edit that keeps size and time, if it comes in the second of its last look.
void Author::forget_times() const { git({"read-tree", "HEAD"}); }

void Author::tamper(const std::string& /*path*/) {
  const std::string folder = pick({"dist/dev", "dist/release", kInstalled});
  Words files = box_.has(folder) ? box_.names(folder) : Words{};
  std::erase(files, ".wowlua-install");
  if (files.empty()) return;
  const fs::path file = box_.at(folder + "/" + pick(files));
  switch (random_() % 8) {
    case 0: fs::remove_all(box_.at(pick({"dist", folder})), ignored); break;
    case 1: fs::remove_all(file.parent_path(), ignored); break;
    case 2: fs::remove(file, ignored); break;
    case 3:
      box_.write("../far/saving", "tampered");
      fs::rename(box_.at("../far/saving"), file, ignored);
      break;
    case 4:
      other_names_.push_back(far_away());
      fs::create_hard_link(file, other_names_.back(), ignored);
      if (random_() % 2 == 0) edit_other_name("");
      break;
    default: put(file, std::string(get_file(file).size(), 'x'));
  }
}

void Author::replace_root(const std::string& path) {
  const std::string copy = box_.at("../next");
  fs::remove_all(copy, ignored);
  run({{"cp", "-a", box_.at(), copy}});
  put(copy + "/" + path, text_for(path, true));
  renameat2(AT_FDCWD, copy.c_str(), AT_FDCWD, box_.at().c_str(), RENAME_EXCHANGE);
  if (random_() % 2 == 0) fs::remove_all(copy, ignored);
}

}  // namespace wowlua::test
