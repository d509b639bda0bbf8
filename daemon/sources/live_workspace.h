#pragma once

#include "session/session.h"
#include "sources/trees.h"
#include "workspace/workspace.h"

namespace wowlua::sources {

using namespace workspace;

// A project's Workspace, kept current, and the fetching of its libraries. Reading never fetches,
// since a node must not wait for a network: it lists what is missing, the command calls fetch(),
// and reads again.
class LiveWorkspace final : private Origins {
 public:
  LiveWorkspace(Graph& graph, Trees& trees, std::string home);

  // `manifest` is the name of the root's. Libraries that have not been fetched are missing from it.
  Hashed<Workspace> read(const std::string& manifest) { return workspace(manifest).get(); }
  // Fetches them all at once; those with no pin, at their newest. If one fails, it is reported, and
  // no pin changes.
  bool fetch(const std::vector<Fetch>& libraries, Session& session);
  void write_lock(const Workspace& workspace, uint32_t umask);
  // New pins overrule the lock's, until it is written or they are dropped.
  void adopt_pins(const std::vector<Fetch>& libraries);
  void drop_new_pins();

 private:
  using Pins = std::map<std::string, std::string>;  // by source

  std::string root() override { return trees_.root(); }
  manifest::SourceTree& tree(const std::string& base) override { return trees_.inputs(base); }
  std::pair<std::string, std::string> follow(const std::string& base,
                                             const std::string& path) override;
  std::string checkout(const Remote& remote, const std::string& pin) override;
  std::string new_pin(const std::string& source) override;
  std::string home() override;
  std::vector<std::string> xml_references(const std::string& path) override;

  Single<Workspace>& workspace(const std::string& manifest);

  Graph& graph_;
  Trees& trees_;
  const std::string home_;
  Pins new_pins_;  // until they are in the lock
  Single<Pins> pins_node_;
  Table<bool> intact_;  // by checkout
  Table<std::vector<std::string>> references_;
  std::map<std::string, Single<Workspace>> workspaces_;
};

}  // namespace wowlua::sources
