#include "packager/pkgmeta.h"

#include <algorithm>
#include <ranges>

#include "flavors.h"
#include "support/folders.h"
#include "support/glob.h"
#include "support/path.h"
#include "support/text.h"

namespace wowlua::packager {
namespace {

std::string scalar(std::string_view text) {
  text = trim(text);
  if (text.starts_with('"') || text.starts_with('\'')) {
    return std::string(text.substr(1, text.find(text[0], 1) - 1));
  }
  return std::string(trim(text.substr(0, std::min(text.find(" #"), text.find("\t#")))));
}

void add_pattern(std::vector<std::string>& globs, std::string_view item) {
  const std::string pattern = normalize_path(scalar(item));
  std::string glob;
  // Shell patterns have no braces.
  for (const char c : pattern) {
    if (c != '/' || !glob.empty())
      glob += c == '{' || c == '}' ? escape_glob({&c, 1}) : std::string{c};
  }
  if (!glob.empty()) globs.push_back(Glob(glob).problem().empty() ? glob : escape_glob(pattern));
}

// Text that is pasted from a web page has no-break spaces.
std::string with_plain_spaces(std::string_view text) {
  auto pieces = std::views::split(text, std::string_view("\xC2\xA0"));
  return std::ranges::to<std::string>(std::views::join_with(pieces, ' '));
}

void erase_first(std::string& text, std::string_view part) {
  if (const size_t at = text.find(part); at != std::string::npos) text.erase(at, part.size());
}

// The addresses that CurseForge and WowAce had before `repos.…` name their system in the host.
void modernize(std::string& url, std::string& type) {
  for (const std::string system : {"git", "svn", "hg"}) {
    for (const char* site : {".curseforge.com/", ".wowace.com/"}) {
      const size_t host = url.find("://" + system + site);
      if (host == std::string::npos) continue;
      type = system;
      url.replace(0, host + 3 + system.size(), "https://repos");
      erase_first(url, system == "git" ? "/mainline.git" : "/mainline");
    }
  }
}

// A git address may go on past the repository, to a folder in it.
void split_subdir(Remote& remote) {
  std::string& url = remote.url;
  size_t end = url.find(".git/");
  if (end != std::string::npos) end += 4;
  // Elsewhere `.git` may as well end the name of a folder of repositories.
  if (!url.starts_with("file:") && !url.starts_with('/')) end = std::string::npos;
  for (const std::string_view site :
       {"https://github.com/", "https://repos.curseforge.com/", "https://repos.wowace.com/"}) {
    const size_t owner = url.starts_with(site) ? url.find('/', site.size()) : std::string::npos;
    if (owner != std::string::npos) end = url.find('/', owner + 1);
  }
  if (end == std::string::npos) return;
  if (remote.subdir.empty()) remote.subdir = normalize_path(url.substr(end + 1));
  url.resize(end);
}

// Works out from its address and `type` which version control system an external is in.
void identify(Pkgmeta::External& external, std::string type) {
  Remote& remote = external.remote;
  while (remote.url.ends_with('/')) remote.url.pop_back();
  modernize(remote.url, type);
  const std::string url = remote.url + '/';
  const bool svn_layout = url.find("/trunk/") != url.npos || url.find("/tags/") != url.npos;
  external.mercurial = type == "hg";
  remote.svn = type == "svn" || url.starts_with("svn:") || url.starts_with("svn+") ||
               (type.empty() && svn_layout && !url.starts_with("https://github.com/"));
  remote.submodules = true;
  if (!remote.svn) split_subdir(remote);
  if (remote.svn && remote.selector == "branch") remote.selector = "tag";
}

class YamlReader {
 public:
  explicit YamlReader(Pkgmeta& result) : result_(result) {}

  // By lines, as the packager does: `- *.psd` is not YAML.
  void read(std::string_view rest) {
    for (line_ = 1; !rest.empty(); ++line_) {
      const std::string_view line = take_line(rest);
      const std::string_view text = trim(line);
      const size_t colon = text.find(':');
      if (text.empty() || text[0] == '#' || text == "---") continue;
      if (text[0] == '-') {
        if (patterns_) add_pattern(*patterns_, text.substr(1));
      } else if (colon != std::string_view::npos) {
        const std::string key = scalar(text.substr(0, colon));
        const std::string value = scalar(text.substr(colon + 1));
        text.data() == line.data() ? start_section(key, value) : add_entry(key, value);
      }
    }
    for (size_t i = 0; i < types_.size(); ++i) identify(result_.externals[i], types_[i]);
  }

 private:
  void start_section(const std::string& key, const std::string& value) {
    section_ = key;
    if (key == "package-as") result_.package_as = value;
    if (key == "enable-nolib-creation") result_.nolib = value == "yes";
    patterns_ = key == "ignore"       ? &result_.ignore
                : key == "plain-copy" ? &result_.plain_copy
                                      : nullptr;
    if (patterns_ && value.starts_with('[') && value.ends_with(']')) {
      const std::string_view items = std::string_view(value).substr(1, value.size() - 2);
      for (const std::string_view item : split(items, ",")) add_pattern(*patterns_, item);
    }
    static constexpr WordList kUsed = {"package-as", "externals", "move-folders",
                                       "enable-nolib-creation", "enable-toc-creation"};
    if (!patterns_ && !is_one_of(key, kUsed)) result_.unused_keys.push_back(key);
  }

  void add_entry(const std::string& key, const std::string& value) {
    if (section_ == "move-folders") {
      result_.move_folders.push_back({normalize_path(key), normalize_path(value), line_});
    }
    if (section_ != "externals") return;
    if (types_.empty() ||
        !is_one_of(key, {"url", "tag", "branch", "commit", "type", "curse-slug", "path"})) {
      result_.externals.push_back({normalize_path(key), {.url = value}, false, line_});
      types_.emplace_back();
      return;
    }
    Remote& remote = result_.externals.back().remote;
    if (key == "url") remote.url = value;
    if (key == "type") types_.back() = value;
    if (key == "path") remote.subdir = normalize_path(value);
    if (is_one_of(key, {"tag", "branch", "commit"}) && !value.empty()) {
      remote.selector = key == "commit" ? "rev" : key;
      remote.ref = value;
    }
  }

  Pkgmeta& result_;
  std::string section_;
  std::vector<std::string>* patterns_ = nullptr;
  std::vector<std::string> types_;  // of the externals
  uint32_t line_ = 0;
};

}  // namespace

Pkgmeta read_pkgmeta(Snapshot& snapshot, const std::string& folder) {
  Pkgmeta result;
  for (const char* name : {".pkgmeta", "pkgmeta.yaml"}) {
    const auto bytes = read_text(snapshot, join_path(folder, name), E4002);
    if (!bytes) continue;
    result.file = join_path(folder, name);
    YamlReader(result).read(with_plain_spaces(without_bom(*bytes)));
    break;
  }
  return result;
}

}  // namespace wowlua::packager
