#pragma once

#include <algorithm>

#include "tests/support/addons.h"

// Real git and svn repositories inside a sandbox.
namespace wowlua::test {

inline std::string run_in(const Sandbox& sandbox, const std::string& folder,
                          const Words& arguments) {
  const Finished finished =
      run({arguments,
           sandbox.at(folder),
           {"HOME=" + sandbox.at(".."), "GIT_AUTHOR_NAME=Ola \"O\" Berg",
            "GIT_AUTHOR_EMAIL=o@example.org", "GIT_COMMITTER_NAME=Ola",
            "GIT_COMMITTER_EMAIL=o@example.org", "GIT_AUTHOR_DATE=1700000000 +0000",
            "GIT_COMMITTER_DATE=1700000000 +0000"}});
  INFO(finished.err);
  REQUIRE(finished.exit == 0);
  return finished.out;
}

// Makes the repository if need be. Gives the commit.
inline std::string commit(const Sandbox& sandbox, const std::string& folder, const Tree& files = {},
                          const std::string& tag = "") {
  const std::string start = folder + '/';
  for (const auto& [path, bytes] : files) sandbox.write(start + path, bytes);
  if (!sandbox.has(start + ".git")) run_in(sandbox, folder, {"git", "init", "-q", "-b", "main"});
  run_in(sandbox, folder, {"git", "add", "-A"});
  run_in(sandbox, folder, {"git", "commit", "-q", "--allow-empty", "-m", "work"});
  if (!tag.empty()) run_in(sandbox, folder, {"git", "tag", tag});
  return run_in(sandbox, folder, {"git", "rev-parse", "HEAD"}).substr(0, 40);
}

// Adds a new folder to the repository `../svn`, and gives its address.
inline std::string svn_import(const Sandbox& sandbox, const std::string& folder,
                              const Tree& files) {
  if (!sandbox.has("../svn"))
    run_in(sandbox, "..", {"svnadmin", "create", "--fs-type", "fsfs", "svn"});
  std::filesystem::remove_all(sandbox.at("../import"));
  for (const auto& [path, bytes] : files) sandbox.write("../import/" + path, bytes);
  std::string url = "file://" + sandbox.at("../svn");
  run_in(sandbox, "..",
         {"svn", "import", "-q", "--username", "ola", "-m", "work", "import", url + '/' + folder});
  return url;
}

// Takes single quotes for double ones.
inline std::string json_text(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text;
}

inline std::string manifest_with(const std::string& more, const std::string& name = "tally") {
  return json_text("{'package': {'name': '" + name + "', 'version': '1.2.0'}" +
                   (more.empty() ? "" : ", ") + more + "}");
}

}  // namespace wowlua::test
