// The writer on a real folder, with a disk that lets a test step in before each call.
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <utility>

#include "codec.h"
#include "output/destination.h"
#include "output/game.h"
#include "support/path.h"
#include "tests/support/process.h"
#include "tests/support/test.h"
#include "utf8_path.h"

namespace wowlua::test {
namespace {

class StagedDisk : public output::WriterDisk {
 public:
  std::function<void(std::string_view call, const std::string& path)> before;
  bool can_exchange = true;
  bool backups_elsewhere = false;  // on another drive
  bool ignores_case = false;       // of `Ü`

  disk::Status status(const std::string& path) override {
    return output::WriterDisk::status(enter("status", path));
  }
  Hash hash(const std::string& path) override {
    return output::WriterDisk::hash(enter("hash", path));
  }
  std::optional<std::string> read(const std::string& path) override {
    return output::WriterDisk::read(enter("read", path));
  }
  Listing list(const std::string& path) override {
    return output::WriterDisk::list(enter("list", path));
  }
  disk::Handle lock(const std::string& path) override {
    return output::WriterDisk::lock(enter("lock", path));
  }
  bool make_folder(const std::string& path, uint32_t umask) override {
    return output::WriterDisk::make_folder(enter("make_folder", path), umask);
  }
  Hash create(const std::string& path, const pipeline::Content& content,
              const output::SourceOf& source_of, uint32_t umask) override {
    return output::WriterDisk::create(enter("create", path), content, source_of, umask);
  }
  void write(const std::string& path, std::string_view bytes, uint32_t umask) override {
    output::WriterDisk::write(enter("write", path), bytes, umask);
  }
  void append(const std::string& path, std::string_view bytes) override {
    output::WriterDisk::append(enter("append", path), bytes);
  }
  void copy_tree(const std::string& from, const std::string& to) override {
    output::WriterDisk::copy_tree(enter("copy_tree", from), to);
  }
  bool rename(const std::string& from, const std::string& to) override {
    const std::string target = enter("rename", to);
    return !(backups_elsewhere && to.contains("/backups/")) &&
           output::WriterDisk::rename(fold(from), target);
  }
  bool exchange(const std::string& one, const std::string& other) override {
    return can_exchange && output::WriterDisk::exchange(fold(one), enter("exchange", other));
  }
  void replace(const std::string& temporary, const std::string& target) override {
    output::WriterDisk::replace(fold(temporary), enter("replace", target));
  }
  void remove_file(const std::string& path) override {
    output::WriterDisk::remove_file(enter("remove_file", path));
  }
  bool remove_if_empty(const std::string& path) override {
    return output::WriterDisk::remove_if_empty(enter("remove_if_empty", path));
  }

 private:
  std::string enter(std::string_view call, const std::string& path) const {
    if (before) before(call, path);
    return fold(path);
  }
  std::string fold(std::string path) const {
    const size_t at = ignores_case ? path.find("Ü") : std::string::npos;
    return at == std::string::npos ? path : path.replace(at, std::string_view("Ü").size(), "ü");
  }
};

class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  ~Stage() { disk::discard(root); }

  output::Destination open(output::WriterDisk& with) const {
    return {folder, folder + "/.wowlua-install", nullptr, with};
  }
  void deliver(output::Destination& to, const Tree& files) {
    pipeline::Image image{.version = ++version_};
    for (const auto& [path, bytes] : files) {
      image.files[path] = pipeline::whole(hashed(bytes));
      image.files[path].hash = hash_bytes(bytes);
    }
    to.check(image, options, flavor_bit(0));
    to.write(image, options, written);
  }
  void deliver(const Tree& files) { deliver(destination_, files); }

  Tree content() const {
    Tree tree = get_tree(folder);
    tree.erase(".wowlua-install");
    return tree;
  }
  // Whether a file in the folder or in the backups has these bytes.
  bool keeps(const std::string& bytes) const {
    return std::ranges::contains(get_tree(root), bytes, &Tree::value_type::second);
  }

  const std::string root = make_temporary_folder();
  const std::string folder = root + "/AddOns/A";
  StagedDisk staged;
  output::Written written;
  output::WriteOptions options{
      .guard = {[](const std::string&) { return false; }, [] { return std::set<std::string>(); }},
      .backups = root + "/backups",
      .for_each = [](std::string_view, size_t count, const std::function<void(size_t)>& work) {
        for (size_t i = 0; i < count; ++i) work(i);
      }};

 private:
  uint64_t version_ = 0;
  output::Destination destination_ = open(staged);
};

const Tree kOldFiles = {{"A.toc", "old toc"},
                        {"a.lua", "old a"},
                        {"ui/b.lua", "old b"},
                        {"gone/c.lua", "old c"},
                        {"same.lua", "same"}};
const Tree kNewFiles = {{"A.toc", "new toc"},
                        {"a.lua", "new a"},
                        {"ui/b.lua", "new b"},
                        {"new/d.lua", "new d"},
                        {"same.lua", "same"}};

// False if it ends with a Failure.
bool succeeds(const std::function<void()>& work) try {
  work();
  return true;
} catch (const Failure&) {
  return false;
}

}  // namespace

TEST_CASE("whichever call fails, nothing is lost and the next write finishes", "[writer]") {
  for (const int variant : {0, 1, 2, 3}) {
    const bool crashes = (variant & 1) != 0;  // no later call works, and a new process takes over
    for (int failing = 1, calls = 0; failing <= calls + 1; ++failing) {
      Stage stage;
      stage.staged.can_exchange = variant < 2;
      stage.deliver(kOldFiles);
      put_file(stage.folder + "/a.lua", "an edit");
      put_file(stage.folder + "/notes.txt", "notes");
      calls = 0;
      stage.staged.before = [&](std::string_view call, const std::string& path) {
        if (++calls == failing || (crashes && calls > failing)) disk::fail(call, path, EIO);
      };
      succeeds([&] { stage.deliver(kNewFiles); });
      stage.staged.before = {};
      INFO("variant " << variant << ", call " << failing);
      Tree now = stage.content();
      REQUIRE((now["ui/b.lua"] == "old b" || now["ui/b.lua"] == "new b"));
      REQUIRE((now["A.toc"] == "old toc" || now["new/d.lua"] == "new d"));

      output::Destination next = stage.open(output::WriterDisk::system());
      crashes ? stage.deliver(next, kNewFiles) : stage.deliver(kNewFiles);
      Tree expected = kNewFiles;
      expected["notes.txt"] = "notes";
      REQUIRE(stage.content() == expected);
      REQUIRE(stage.keeps("an edit"));
    }
  }
}

TEST_CASE("whenever another program writes to an output, its work is kept", "[writer]") {
  for (const std::string path : {"a.lua", "gone/c.lua", "new/d.lua"}) {
    for (const int variant : {0, 1, 2, 3}) {
      const bool as_folder = (variant & 1) != 0;
      for (int moment = 1, calls = 0; moment <= calls + 1; ++moment) {
        Stage stage;
        stage.staged.can_exchange = variant < 2;
        stage.deliver(kOldFiles);
        calls = 0;
        bool acted = false;
        stage.staged.before = [&](std::string_view call, const std::string&) {
          // Where two names cannot be swapped, this one moment stays open.
          if (++calls != moment || call == "replace") return;
          acted = true;
          if (as_folder) disk::remove_file(join_path(stage.folder, path));
          put_file(join_path(stage.folder, path) + (as_folder ? "/inner.txt" : ""), "theirs");
        };
        const bool done = succeeds([&] { stage.deliver(kNewFiles); });
        stage.staged.before = {};
        INFO(path << ", variant " << variant << ", before call " << moment);
        REQUIRE((done || as_folder));
        stage.options.guard.force = true;
        stage.deliver(kNewFiles);
        REQUIRE(stage.keeps("theirs") == acted);
        for (const auto& [name, bytes] : kNewFiles) REQUIRE(stage.content()[name] == bytes);
      }
    }
  }
}

TEST_CASE("a late edit is kept even if the backups cannot take it", "[writer]") {
  for (const bool can_exchange : {true, false}) {
    Stage stage;
    stage.staged.can_exchange = can_exchange;
    stage.deliver(kOldFiles);
    stage.staged.before = [&](std::string_view call, const std::string& path) {
      if (call == "append") put_file(stage.folder + "/a.lua", "theirs");
      if (path.contains("/backups")) disk::fail(call, path, ENOSPC);
    };
    CHECK_THROWS_AS(stage.deliver(kNewFiles), Failure);
    stage.staged.before = {};
    stage.deliver(kNewFiles);
    CHECK(stage.keeps("theirs"));
    CHECK(stage.content()["a.lua"] == "new a");
  }
}

TEST_CASE("a folder that turns into a link during the wait is not written through",
          "[writer][links]") {
  Stage stage;
  stage.deliver(kOldFiles);
  put_file(stage.root + "/sources/b.lua", "a source");
  stage.staged.before = [&](std::string_view call, const std::string&) {
    if (call != "lock") return;
    disk::remove_tree(stage.folder + "/ui");
    REQUIRE_FALSE(disk::make_link(stage.root + "/sources", stage.folder + "/ui"));
  };
  CHECK_THROWS_AS(stage.deliver(kNewFiles), Failure);
  CHECK(get_tree(stage.root + "/sources") == Tree{{"b.lua", "a source"}});
}

TEST_CASE("another first build may come at any moment before the lock", "[writer]") {
  for (int moment = 1, calls = 0; moment <= calls + 1; ++moment) {
    Stage stage;
    calls = 0;
    bool locked = false;
    stage.staged.before = [&](std::string_view call, const std::string&) {
      if (locked) return;
      locked = call == "lock";
      if (++calls != moment) return;
      output::Destination other = stage.open(output::WriterDisk::system());
      stage.deliver(other, kOldFiles);
    };
    std::filesystem::create_directories(stage.folder);
    INFO("before call " << moment);
    REQUIRE(succeeds([&] { stage.deliver(kNewFiles); }));
    REQUIRE(stage.content() == kNewFiles);
    REQUIRE(stage.written.notes.empty());
  }
}

TEST_CASE("a rename that changes only the case of a letter beyond ASCII keeps the file",
          "[writer][posix]") {
  for (const std::string rest : {"ber.tga", "ber/a.tga"}) {
    for (const std::string bytes : {"pixels", "other pixels"}) {
      Stage stage;
      stage.staged.ignores_case = true;
      stage.deliver({{"A.toc", ""}, {"Ü" + rest, "pixels"}});
      stage.deliver({{"A.toc", ""}, {"ü" + rest, bytes}});
      CHECK(stage.content() == Tree{{"A.toc", ""}, {"ü" + rest, bytes}});
      CHECK(stage.written.notes.empty());
    }
  }
}

TEST_CASE("a move to another drive deletes only what is safely copied", "[writer]") {
  const Tree theirs = {{"a.txt", "their a"}, {"deep/b.txt", "their b"}, {"z.txt", "their z"}};
  for (const std::string trouble : {"none", "copy_tree", "remove_file", "edit", "addition"}) {
    INFO(trouble);
    Stage stage;
    for (const auto& [path, bytes] : theirs) put_file(join_path(stage.folder, path), bytes);
    stage.options.guard.force = stage.staged.backups_elsewhere = true;
    bool copied = false;
    stage.staged.before = [&](std::string_view call, const std::string& path) {
      if (call == trouble && (!copied || path.ends_with("b.txt"))) disk::fail(call, path, EACCES);
      if (std::exchange(copied, copied || call == "copy_tree") && path == stage.folder) {
        if (trouble == "edit") put_file(stage.folder + "/z.txt", "late");
        if (trouble == "addition") put_file(stage.folder + "/late.txt", "late");
      }
    };
    Diagnostic problem;
    try {
      stage.deliver(kNewFiles);
    } catch (const Failure& failure) {
      problem = failure.diagnostic;
    }
    CHECK(problem.code == (trouble == "none" ? NoCode : E4340));
    for (const auto& [path, bytes] : theirs) CHECK(stage.keeps(bytes));
    CHECK(stage.keeps("late") == (trouble == "edit" || trouble == "addition"));
    if (trouble == "none" || trouble == "copy_tree") {
      CHECK(stage.content() == (trouble == "none" ? kNewFiles : theirs));
    } else {
      REQUIRE(problem.notes.size() == 1);
      CHECK(get_tree(problem.notes[0].substr(problem.notes[0].find(stage.root))) == theirs);
    }
  }
}

TEST_CASE("the sources are known under any name", "[writer][links]") {
  Stage stage;
  put_file(stage.folder + "/deep/ui/a.lua", "a source");
  // No real path is compared here, so the link stands for a second mount.
  REQUIRE_FALSE(disk::make_link(stage.folder + "/deep", stage.root + "/project"));
  stage.options.guard.source_folders = [&] { return std::set{stage.root + "/project/ui"}; };
  stage.options.guard.force = true;
  CHECK(stage.options.guard.is_protected(stage.folder + "/deep"));
  CHECK(stage.options.guard.is_protected(stage.folder + "/deep/ui"));
  CHECK_THROWS_AS(stage.deliver(kNewFiles), Failure);
  CHECK(stage.content() == Tree{{"deep/ui/a.lua", "a source"}});
}

TEST_CASE("a TOC outranks ours only for a client that would read both", "[writer]") {
  const auto outranking = [](const char* flavor, const std::vector<std::string>& ours) {
    return output::outranking_tocs(
        "A", flavor_bit(find_flavor(flavor).value()), ours,
        {"a-mainline.TOC", "A_Standard.toc", "A_Classic.toc", "A_Old.toc"});
  };
  CHECK(outranking("retail", {"A.toc"}) ==
        std::set<std::string>{"A_Standard.toc", "a-mainline.TOC"});
  CHECK(outranking("retail", {"A_Mainline.toc"}) == std::set<std::string>{"A_Standard.toc"});
  CHECK(outranking("mists", {"A.toc"}) == std::set<std::string>{"A_Classic.toc"});
  CHECK(outranking("mists", {"A_Mists.toc", "A.toc"}).empty());
  CHECK(outranking("mists", {"A_Vanilla.toc"}).empty());
}

TEST_CASE("a file that cannot be closed has not been written", "[writer][posix]") {
  constexpr system::Native kNotOpen = 1'000'000;
  CHECK_THROWS_AS(disk::Handle(kNotOpen, "a.lua").close(), Failure);
  CHECK_THROWS_AS(disk::Handle(kNotOpen, "a.lua").status(), Failure);
}

TEST_CASE("a folder has one spelling, however it was typed", "[writer]") {
  const Stage stage;
  CHECK(system::whole_path(system::utf8_path(stage.root)) == stage.root);
  CHECK(system::whole_path(system::utf8_path(stage.folder), "../B/./") == stage.root + "/AddOns/B");
  CHECK(system::whole_path(system::utf8_path(stage.folder), system::utf8_path(stage.root)) ==
        stage.root);
}

}  // namespace wowlua::test
