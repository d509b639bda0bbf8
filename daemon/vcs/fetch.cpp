#include "vcs/fetch.h"

#include <charconv>
#include <format>

#include <pugixml.hpp>

#include "codec.h"
#include "disk/project_files.h"
#include "flavors.h"
#include "output/backups.h"
#include "support/credentials.h"
#include "support/diagnostic.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::vcs {
namespace {

constexpr uint32_t kPrivate = 077;
const std::string kSeal = ".wowlua-seal";  // the hash of a checkout's files

std::string seal_of(pipeline::Inputs& checkout) { return to_hex(checkout.hash_folder("")); }

bool is_intact(const std::string& folder) {
  return vcs::is_intact(disk::PlainFolder(folder).inputs());
}

[[noreturn]] void fail(const std::string& reason) {
  throw Failure{diagnose(E4102, without_credentials(reason))};
}

std::string output_of(const system::ChildResult& result) {
  if (result.ok) return std::string(trim(result.out));
  const std::vector<std::string_view> lines = split(result.err, "\r\n");
  fail(lines.empty() ? "it was interrupted" : std::string(trim(lines[0])));
}

// A folder beside the checkouts, which is deleted unless it has become one of them.
class Workplace {
 public:
  explicit Workplace(const std::string& home)
      : home_(home),
        parent_(join_path(home, "cache")),
        folder_(join_path(parent_, disk::new_temporary_prefix())) {
    disk::make_folders(parent_, kPrivate);
  }
  Workplace(const Workplace&) = delete;
  ~Workplace() { disk::discard(folder_); }

  const std::string& parent() const { return parent_; }
  const std::string& folder() const { return folder_; }

  void publish(const std::string& target) const {
    const std::string real = disk::real_path(folder_);
    disk::walk(real, [&](std::string_view path, disk::Kind kind) {
      if (kind != disk::Kind::Link) return;
      const std::string leads_to = disk::real_path(
          disk::absolute(disk::read_link(std::string(path)), std::string(parent_path(path))));
      // Its own settings may hold the credentials that it was fetched with.
      const bool inside = is_within(leads_to, real) && !is_within(leads_to, real + "/.git") &&
                          !is_within(leads_to, real + "/.svn");
      if (inside) return;
      throw Failure{diagnose(E4323, std::format("its link `{}` leads out of the repository",
                                                relative_path(path, real)))};
    });
    disk::write_file(join_path(folder_, kSeal), seal_of(disk::PlainFolder(folder_).inputs()),
                     kPrivate);
    // Another process may be fetching the same.
    const disk::Handle lock = disk::lock_folder(parent_);
    if (is_intact(target)) return;
    disk::remove_if_empty(target);
    // Someone may have been mending the library there.
    if (disk::link_status(target).kind != disk::Kind::Missing) {
      output::Backups(join_path(home_, "backups"), file_name(target)).move(target, "");
    }
    disk::move_tree(folder_, target);
  }

 private:
  std::string home_;
  std::string parent_;
  std::string folder_;
};

// Git notes where it has fetched from, for each submodule too. No checkout is fetched into again.
void forget_credentials(const std::string& checkout) {
  std::vector<std::string> records;
  disk::walk(join_path(checkout, ".git"), [&](std::string_view path, disk::Kind kind) {
    if (kind == disk::Kind::File && (is_one_of(file_name(path), {"config", "FETCH_HEAD"}) ||
                                     path.substr(checkout.size()).contains("/logs/")))
      records.emplace_back(path);
  });
  for (const std::string& path : records) {
    const std::string text = disk::read_file(path).value_or("");
    if (const std::string clean = without_credentials(text); clean != text)
      disk::write_file(path, clean, kPrivate);
  }
}

std::string fetch_git(const VcsPrograms& programs, const std::string& home, const Remote& remote,
                      std::string pin) {
  const Workplace place(home);
  const auto reach = is_local_address(remote.url) ? VcsPrograms::Reach::NetworkAndDisk
                                                  : VcsPrograms::Reach::Network;
  // The same bytes on every system, whatever the user's settings for line ends.
  const auto git = [&](CommandLine arguments) {
    arguments.insert(arguments.begin(), {"-c", "core.autocrlf=false", "-c", "core.eol=lf"});
    return programs.git(place.folder(), arguments, reach);
  };
  output_of(programs.git(place.parent(),
                         {"clone", "--quiet", "--no-checkout", "--no-local",
                          "--template=", "--origin=origin", "--", remote.url, place.folder()},
                         reach));
  std::string wanted = !pin.empty()                  ? pin
                       : remote.selector == "tag"    ? "refs/tags/" + remote.ref
                       : remote.selector == "branch" ? "refs/remotes/origin/" + remote.ref
                       : remote.selector == "rev"    ? remote.ref
                                                     : "HEAD";
  if (wanted == "refs/tags/latest") {
    const std::string newest =
        output_of(git({"for-each-ref", "--count=1", "--merged=HEAD", "--sort=-version:refname",
                       "--sort=-creatordate", "--format=%(refname)", "refs/tags"}));
    wanted = newest.empty() ? "HEAD" : newest;
  }
  const auto find = [&](const std::string& name) {
    return git({"rev-parse", "--quiet", "--verify", name + "^{commit}"});
  };
  system::ChildResult found = find(wanted);
  // The packager takes a branch's name for a commit.
  if (!found.ok) found = find("refs/remotes/origin/" + wanted);
  // A commit that no branch or tag leads to is sent only when asked for.
  if (!found.ok && is_pin(remote, wanted) && git({"fetch", "--quiet", "origin", wanted}).ok)
    found = find(wanted);
  if (!found.ok) {
    fail(!pin.empty()              ? std::format("it no longer has the pinned commit {}", pin)
         : remote.selector.empty() ? "it has no default branch"
                                   : std::format("it has no {} `{}`", remote.selector, remote.ref));
  }
  pin = output_of(found);
  if (is_intact(checkout_folder(home, remote, pin))) return pin;
  output_of(git({"checkout", "--quiet", "--detach", pin}));
  if (remote.submodules && disk::read_file(join_path(place.folder(), ".gitmodules"))) {
    output_of(git({"submodule", "--quiet", "update", "--init", "--recursive", "--checkout"}));
  }
  forget_credentials(place.folder());
  place.publish(checkout_folder(home, remote, pin));
  return pin;
}

// The address of what holds `trunk`, and the path below `trunk`.
std::pair<std::string, std::string> split_trunk(const std::string& url) {
  constexpr std::string_view kTrunk = "/trunk/";
  const size_t at = (url + '/').rfind(kTrunk);
  if (at == std::string::npos) return {url, ""};
  return {url.substr(0, at), url.substr(at + kTrunk.size() - 1)};
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    const std::string_view digits = text.substr(at + 1, byte == '%' ? 2 : 0);
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    at += static_cast<size_t>(end - digits.data());
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

// A working copy keeps its address, so svn gets the credentials as options.
system::ChildResult svn_for(const Remote& remote, const VcsPrograms& programs,
                            const std::string& directory, CommandLine arguments) {
  const size_t start = remote.url.find("://") + 3;
  const size_t end = remote.url.rfind('@', remote.url.find('/', start));
  if (shown_url(remote) != remote.url && end != std::string::npos) {
    const std::string user = remote.url.substr(start, end - start);
    const size_t colon = std::min(user.find(':'), user.size());
    arguments.insert(arguments.begin(), "--username=" + percent_decoded(user.substr(0, colon)));
    if (colon < user.size()) {
      arguments.insert(
          arguments.begin(),
          {"--no-auth-cache", "--password=" + percent_decoded(user.substr(colon + 1))});
    }
  }
  return programs.svn(directory, arguments);
}

// Empty if there is none.
std::string newest_svn_tag(const VcsPrograms& programs, const std::string& directory,
                           const Remote& remote) {
  const system::ChildResult listed =
      svn_for(remote, programs, directory,
              {"list", "--xml", "--", split_trunk(shown_url(remote)).first + "/tags@"});
  // A project need not have that folder, but a server that cannot be reached has not said so.
  if (!listed.ok && !listed.err.contains("W160013")) output_of(listed);
  pugi::xml_document document;
  document.load_string(listed.out.c_str());
  std::pair<uint64_t, std::string> newest;
  for (const pugi::xml_node entry : document.child("lists").child("list").children("entry")) {
    newest = std::max(newest, {entry.child("commit").attribute("revision").as_ullong(),
                               entry.child_value("name")});
  }
  return newest.second;
}

// `tag` is that of the pin, where the remote says `latest`.
std::string svn_address(const Remote& remote, std::string tag) {
  if (remote.selector == "tag" && remote.ref != "latest") tag = remote.ref;
  if (tag.empty()) return shown_url(remote);
  const auto [project, below] = split_trunk(shown_url(remote));
  return project + "/tags/" + tag + below;
}

std::string fetch_svn(const VcsPrograms& programs, const std::string& home, const Remote& remote,
                      std::string pin) {
  const Workplace place(home);
  if (pin.empty() && remote.selector == "rev") pin = remote.ref;
  if (pin.empty()) {
    const std::string tag =
        remote.ref == "latest" ? newest_svn_tag(programs, place.parent(), remote) : "";
    // The last `@` of an address always starts a revision.
    pin = (tag.empty() ? "" : tag + '@') +
          output_of(svn_for(
              remote, programs, place.parent(),
              {"info", "--show-item=last-changed-revision", "--", svn_address(remote, tag) + '@'}));
    if (!is_pin(remote, pin)) fail("svn gave no revision");
  }
  if (is_intact(checkout_folder(home, remote, pin))) return pin;
  const size_t at = pin.rfind('@');
  const std::string address = svn_address(remote, at == std::string::npos ? "" : pin.substr(0, at));
  CommandLine checkout{"checkout", "--quiet", "--revision=" + pin.substr(at + 1)};
  if (!remote.submodules) checkout.emplace_back("--ignore-externals");
  // From where it is now, as a folder in a tag last changed before the tag was made.
  checkout.insert(checkout.end(), {"--", address + '@', std::string(file_name(place.folder()))});
  output_of(svn_for(remote, programs, place.parent(), checkout));
  if (remote.submodules && !is_local_address(remote.url)) {
    const std::string roots =
        output_of(programs.svn(place.folder(), {"info", "--recursive", "--include-externals",
                                                "--show-item=repos-root-url"}));
    if (roots.starts_with("file:") || roots.contains("\nfile:")) {
      throw Failure{diagnose(E4323, "one of its externals is a repository on this computer")};
    }
  }
  place.publish(checkout_folder(home, remote, pin));
  return pin;
}

}  // namespace

bool is_intact(pipeline::Inputs& checkout) {
  const Blob seal = checkout.bytes(kSeal);
  // Keywords get their values from the repository.
  return seal && *seal == seal_of(checkout) &&
         (checkout.bytes(".git/HEAD") || checkout.hash(".svn/wc.db") != Hash{});
}

Remote resolve_remote(Remote remote, const std::string& root) {
  if (!is_folder_address(remote.url)) return remote;
  remote.url = disk::absolute(remote.url, root);
  if (remote.svn) remote.url.insert(0, remote.url.starts_with('/') ? "file://" : "file:///");
  return remote;
}

std::string checkout_folder(const std::string& home, const Remote& remote, const std::string& pin) {
  constexpr size_t kDigits = 20;
  const std::string tag = remote.svn && remote.selector == "tag" ? remote.ref : "";
  const Hash key = digest(remote.svn, shown_url(remote), tag, remote.submodules, pin);
  return std::format("{}/cache/{}", home, to_hex(key).substr(0, kDigits));
}

std::string fetch_remote(const VcsPrograms& programs, const std::string& home, const Remote& remote,
                         std::string pin) {
  return (remote.svn ? fetch_svn : fetch_git)(programs, home, remote, std::move(pin));
}

}  // namespace wowlua::vcs
