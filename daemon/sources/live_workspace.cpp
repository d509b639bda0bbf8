#include "sources/live_workspace.h"

#include <format>
#include <mutex>

#include "codec.h"
#include "project/references.h"
#include "session/workers.h"
#include "support/path.h"
#include "vcs/fetch.h"

namespace wowlua::sources {
namespace {

// The time goes on waiting for servers, so this is apart from the number of cores.
constexpr size_t kMostFetches = 8;

struct Job {
  std::vector<const Fetch*> libraries;  // folders of one checkout
  std::string pin;
  std::optional<Diagnostic> problem;
};

std::vector<Job> make_jobs(const std::vector<Fetch>& libraries) {
  std::vector<Job> jobs;
  std::unordered_map<Hash, size_t> positions;
  for (const Fetch& library : libraries) {
    Remote whole = library.remote;
    whole.subdir.clear();
    const auto [position, added] = positions.try_emplace(digest(whole, library.pin), jobs.size());
    if (added) jobs.push_back({{}, library.pin});
    jobs[position->second].libraries.push_back(&library);
  }
  return jobs;
}

}  // namespace

LiveWorkspace::LiveWorkspace(Graph& graph, Trees& trees, std::string home)
    : graph_(graph),
      trees_(trees),
      home_(std::move(home)),
      pins_node_(graph, [this] { return hashed(new_pins_); }),
      intact_(graph, "reading",
              [this](const std::string& folder) {
                return hashed(vcs::is_intact(trees_.inputs(folder)));
              }),
      references_(graph, "reading XML", [this](const std::string& path) {
        return hashed(project::possible_references(trees_.inputs(""), path));
      }) {}

Single<Workspace>& LiveWorkspace::workspace(const std::string& manifest) {
  if (const auto found = workspaces_.find(manifest); found != workspaces_.end())
    return found->second;
  const auto read = [this, manifest] {
    return hashed(read_workspace(*this, std::string(file_name(trees_.root())), manifest));
  };
  return workspaces_.try_emplace(manifest, graph_, read).first->second;
}

std::pair<std::string, std::string> LiveWorkspace::follow(const std::string& base,
                                                          const std::string& path) {
  return trees_.place_of(normalize_path(disk::absolute(path, trees_.absolute(base))));
}

std::string LiveWorkspace::checkout(const Remote& remote, const std::string& pin) {
  const std::string folder =
      vcs::checkout_folder(home_, vcs::resolve_remote(remote, trees_.root()), pin);
  return *intact_.get(folder) ? folder : "";
}

std::string LiveWorkspace::new_pin(const std::string& source) {
  const Hashed<Pins> pins = pins_node_.get();
  const auto found = pins->find(source);
  return found == pins->end() ? "" : found->second;
}

std::string LiveWorkspace::home() {
  return std::format("{}/locks/{}", home_, to_hex(hash_bytes(trees_.root())));
}

std::vector<std::string> LiveWorkspace::xml_references(const std::string& path) {
  return *references_.get(path);
}

bool LiveWorkspace::fetch(const std::vector<Fetch>& libraries, Session& session) {
  std::vector<Job> jobs = make_jobs(libraries);
  const vcs::VcsPrograms programs(session.request().environment, [&] { return session.is_open(); });
  std::mutex speaking;
  size_t started = 0;
  // These wait for servers and not for the processor, so they get threads of their own.
  session::Workers fetchers(std::min(jobs.size(), kMostFetches));
  fetchers.for_each(kMostFetches, jobs.size(), [&](size_t index) {
    Job& job = jobs[index];
    const Fetch& first = *job.libraries[0];
    {
      const std::lock_guard lock(speaking);
      session.status("Fetching", std::format("{} from {} ({}/{})", first.name,
                                             shown_url(first.remote), ++started, jobs.size()));
      session.flush();
    }
    try {
      job.pin = vcs::fetch_remote(programs, home_, vcs::resolve_remote(first.remote, trees_.root()),
                                  job.pin);
    } catch (const Failure& failure) {
      job.problem = failure.diagnostic;
    }
  });

  std::vector<Fetch> resolved;
  bool sound = true;
  for (const Job& job : jobs) {
    for (const Fetch* library : job.libraries) {
      if (library->pin.empty()) resolved.push_back({library->name, library->remote, job.pin});
      if (!job.problem) continue;
      session.report(fetch_error(job.problem->code, *library, job.problem->message));
      sound = false;
    }
  }
  if (sound) adopt_pins(resolved);
  return sound;
}

void LiveWorkspace::adopt_pins(const std::vector<Fetch>& libraries) {
  for (const Fetch& library : libraries) new_pins_[source_text(library.remote)] = library.pin;
  pins_node_.invalidate(manifest::kLockFile);
}

void LiveWorkspace::drop_new_pins() {
  if (!std::exchange(new_pins_, {}).empty()) pins_node_.invalidate(manifest::kLockFile);
}

void LiveWorkspace::write_lock(const Workspace& workspace, uint32_t umask) {
  if (workspace.new_lock) {
    disk::write_file(
        join_path(workspace.has_manifest ? trees_.root() : home(), manifest::kLockFile),
        *workspace.new_lock, umask);
  }
  drop_new_pins();
}

}  // namespace wowlua::sources
