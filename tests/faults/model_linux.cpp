#include "tests/faults/model.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <utility>

#include "support/path.h"
#include "tests/faults/clean_twin.h"
#include "tests/support/repository.h"

namespace wowlua::test {
namespace {

namespace fs = std::filesystem;

const Words kFolders = {"src/d",  "src/d/e", "media",      "Libs",
                        "Libs/L", "locales", "addons/two", "common"};
const Words kBranches = {"one", "two", "three"};

// Much of what it tries cannot be done just then, and that is a step too.
std::error_code ignored;

bool put(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path(), ignored);
  return static_cast<bool>(std::ofstream(path, std::ios::binary) << bytes << std::flush);
}

}  // namespace

Author::Author(const Sandbox& box, uint32_t seed) : box_(box), random_(seed) {
  fs::create_directories(box.at("../game/_retail_"));
  fs::create_directories(box.at("../far"));
  for (const std::string& path : kPaths) box.write(path, "");
  for (const std::string tag : {"v1", "v2"})
    test::commit(box, "../remote", {{"Q.lua", "-- Copyright Ola.\nprint('" + tag + "')"}}, tag);
  box.write("wowlua.json", manifest());
  mend();
  git({"init", "--template="});
  for (const std::string& branch : kBranches) git({"commit", "--allow-empty", "-m", branch});
  commit("");
}

std::string Author::act(bool building) {
  struct Action {
    const char* name;
    void (Author::*run)(const std::string&);
    int weight;
    bool reads_files = true;  // so none may be huge
  };
  static const std::vector<Action> kActions = {
      {"edit", &Author::edit, 14, false},
      {"edit, keeping size and time", &Author::edit_unseen, 6},
      {"save by rename", &Author::save_by_rename, 6, false},
      {"remove", &Author::remove, 3, false},
      {"rename", &Author::rename, 3},
      {"move a folder", &Author::move_folder, 2},
      {"link a file", &Author::link_softly, 2},
      {"link a folder", &Author::link_folder, 1},
      {"make a hard link", &Author::link_hard, 3},
      {"edit by another name", &Author::edit_other_name, 6},
      {"make unreadable", &Author::make_unreadable, 3},
      {"change the manifest", &Author::change_manifest, 4, false},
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
  building_ = building;
  source_edit_.reset();
  if (action.reads_files) shrink();
  try {
    (this->*action.run)(path);
  } catch (const fs::filesystem_error&) {
    // A build may move an output while the author looks at it.
    if (!building) throw;
  }
  return action.name + (" (" + path + ")");
}

void Author::mend() {
  shrink();
  source_edit_.reset();
  fs::remove(box_.at("src/A.lua"), ignored);
  for (const std::string& folder : kFolders) {
    if (!fs::exists(box_.at(folder), ignored)) fs::remove(box_.at(folder), ignored);
  }
  for (const std::string& path : kPaths) {
    const bool needed = path == "src/b.lua" || path == "src/d/c.lua" ||
                        path == "locales/enUS.json" || path.starts_with("common/") ||
                        path.starts_with("addons/") || path.starts_with("../");
    const bool exists = fs::exists(box_.at(path), ignored);
    if (!exists) fs::remove(box_.at(path), ignored);  // a link that leads nowhere
    if (needed || exists) put(box_.at(path), text_for(path, true));
  }
  box_.write("Tally.toc", toc());
}

void Author::expect_nothing_lost() {
  if (source_edit_) REQUIRE(get_file(source_edit_->path) == source_edit_->bytes);
  if (output_edit_ && get_file(output_edit_->path) != output_edit_->bytes) {
    INFO("an edit of " << output_edit_->path << " must be in the backups");
    const bool saved = std::ranges::contains(box_.tree("../home/backups"), output_edit_->bytes,
                                             &Tree::value_type::second);
    REQUIRE(saved);
    output_edit_.reset();
  }
  fs::remove_all(box_.at("../home/backups"));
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

void Author::edit(const std::string& path) {
  Edit made{box_.at(path), text_for(path, false)};
  if (put(made.path, made.bytes)) source_edit_ = std::move(made);
}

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
  output_edit_.reset();
  const std::string text = get_file(name) + " ";
  if (random_() % 4 == 0) fs::remove(name);
  put(name, text);
}

// The superuser may read any file, so it is a link to itself or is made too large.
void Author::make_unreadable(const std::string& path) {
  if (below(4) == 0) {
    remove(path);
    return fs::create_symlink(fs::path(path).filename(), box_.at(path), ignored);
  }
  const std::string file = box_.at(
      pick({path, path, "wowlua.json", "Tally.toc", "addons/two/wowlua.json", ".gitignore"}));
  // An asset of that size is no fault, and is only slow to copy.
  if (file.contains("/media/") || !fs::is_regular_file(file, ignored)) return;
  // Once git knows the present size, it need not read all those bytes to see the change.
  git({"update-index", "--", file});
  size_before_ = fs::file_size(file);
  swollen_ = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  fs::resize_file(file, kPastTheLimit);
}

// By its descriptor, as the file may have other names by now.
void Author::shrink() {
  if (swollen_ < 0) return;
  struct stat status{};
  if (fstat(swollen_, &status) == 0 && std::cmp_equal(status.st_size, kPastTheLimit))
    REQUIRE(ftruncate(swollen_, static_cast<off_t>(size_before_)) == 0);
  close(std::exchange(swollen_, -1));
  forget_times();
}

void Author::change_manifest(const std::string& /*path*/) {
  switch (random_() % 5) {
    case 0: return remove("wowlua.json");
    case 1: return box_.write("Tally.toc", toc());
    default: return box_.write("wowlua.json", manifest());
  }
}

void Author::commit(const std::string& /*path*/) {
  git({"add", "--all", "--", ".", ":!dist"});
  git({"commit", "--amend", "--allow-empty", "-m", "work"});
  git({"tag", "--force", pick(kBranches)});
  if (below(2) == 0) git({"pack-refs", "--all"});
  if (++commits_ % 64 == 2) git({"gc", "--prune=now", "--quiet"});
  forget_times();
}

void Author::check_out(const std::string& /*path*/) {
  git({"checkout", "--force", pick(kBranches)});
  forget_times();
}

// git itself misses an edit that keeps size and time, if it comes in the second of its last look.
void Author::forget_times() const { git({"read-tree", "HEAD"}); }

void Author::tamper(const std::string& /*path*/) {
  const std::string folder = pick({"dist/dev", "dist/release", "dist/targets", kInstalled});
  Words files = box_.has(folder) ? box_.names(folder) : Words{};
  std::erase_if(files, [](const std::string& file) { return file.contains(".wowlua"); });
  if (files.empty()) return;
  output_edit_.reset();
  const fs::path file = box_.at(folder + "/" + pick(files));
  switch (random_() % 8) {
    case 0: remove_at_once(box_.at(pick({"dist", folder}))); break;
    case 1: remove_at_once(file.parent_path()); break;
    case 2: fs::remove(file, ignored); break;
    case 3:
      box_.write("../far/saving", "saved " + std::to_string(++marks_));
      fs::rename(box_.at("../far/saving"), file);
      output_edit_ = {file, "saved " + std::to_string(marks_)};
      break;
    case 4:
      other_names_.push_back(far_away());
      fs::create_hard_link(file, other_names_.back(), ignored);
      if (random_() % 2 == 0) edit_other_name("");
      break;
    default: overwrite_output(file);
  }
}

// File by file, it could take a ledger and leave a folder that a build is just filling. That folder
// would rightly be refused as someone else's.
void Author::remove_at_once(const std::string& folder) { fs::rename(folder, far_away(), ignored); }

// In place and at the same size, as far as the text allows.
void Author::overwrite_output(const std::string& file) {
  std::string text = "edit " + std::to_string(++marks_);
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  struct stat opened{};
  struct stat named{};
  if (descriptor < 0) return;
  fstat(descriptor, &opened);
  text.resize(std::max(text.size(), static_cast<size_t>(opened.st_size)), 'x');
  // Nobody can save what is written to a file after it has been replaced.
  if (write(descriptor, text.data(), text.size()) == std::ssize(text) &&
      stat(file.c_str(), &named) == 0 && named.st_ino == opened.st_ino) {
    output_edit_ = {file, text};
  }
  close(descriptor);
}

void Author::replace_root(const std::string& path) {
  const std::string copy = box_.at("../next");
  fs::remove_all(copy, ignored);
  run({{"cp", "-a", box_.at(), copy}});
  if (building_) fs::remove_all(copy + "/dist", ignored);  // it was copied while half written
  output_edit_.reset();
  put(copy + "/" + path, text_for(path, true));
  renameat2(AT_FDCWD, copy.c_str(), AT_FDCWD, box_.at().c_str(), RENAME_EXCHANGE);
  if (random_() % 2 == 0) fs::remove_all(copy, ignored);
}

}  // namespace wowlua::test
