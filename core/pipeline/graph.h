#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hash.h"

// The dependency graph of a live project. A node is a function whose reads of other nodes are
// recorded as it runs. A change marks its way up the reverse edges; the next read comes back down
// only the marked edges, and reruns a node only if something that it read now has another hash.
// A node lives as long as something reads it.
namespace wowlua {

// Calls `work` for each index below `count`, on any threads, and then rethrows the failure of the
// lowest index. `what` names the work for a progress line, and is empty for work that is so quick
// that a little of it is not worth waking a thread for.
using ForEach = std::function<void(std::string_view what, size_t count,
                                   const std::function<void(size_t)>& work)>;

class GraphNode;

struct Graph {
  // What the parts of one graph have in common.
  struct Whole {
    std::mutex mutex;  // for the edges too
    std::unordered_set<GraphNode*> doubtful;
  };

  ForEach for_each;
  std::shared_ptr<Whole> whole = std::make_shared<Whole>();
  bool gated = false;
  std::vector<std::pair<GraphNode*, Hash>> waiting;  // gates, and the hash that their readers know
};

// A part of `graph` in which each Single is a gate. Such a node sums up all files and all files
// read it, so marks that went through it would make every save cost as much as the project is
// large. They wait there instead. Call GraphNode::settle() before reading anything in this part,
// and only when each of its Singles could be run.
Graph gated_part(Graph& graph);

class GraphNode {
 public:
  GraphNode(Graph& graph, std::string_view what, bool gate = false)
      : graph_(graph), what_(what), gate_(gate) {}
  GraphNode(const GraphNode&) = delete;
  virtual ~GraphNode();

  // For a node that reads something outside the graph, when that has changed. Not during a build.
  void invalidate(const std::string& cause);

  // Brings the waiting gates up to date, and lets the marks through if one has changed.
  static void settle(Graph& graph);

  // The running node's result rests on a failure, which may pass with no file changing. A node that
  // catches what one of its reads has thrown need not say so.
  static void doubt();
  // Invalidates those nodes, and says whether there were any. Not during a build.
  static bool retry(Graph& graph);

  // The input whose change the running node is answering; empty in a first build.
  static std::string current_cause();
  // Keeps `held` for as long as the running node's result stands.
  static void hold(std::shared_ptr<const void> held);

 protected:
  using Nodes = std::vector<std::shared_ptr<GraphNode>>;

  virtual Hash compute() = 0;
  // Brings `nodes` up to date, in parallel, and makes the running node depend on them.
  static void read(const Nodes& nodes);
  static void read(const std::shared_ptr<GraphNode>& node);
  void refresh(const std::string& cause);
  // Brings up to date what this node read, without rerunning it. Gives the positions that changed.
  std::vector<size_t> take_changed_reads();
  bool must_run() const { return must_run_; }
  void run();

 private:
  struct Reader {
    GraphNode* node;
    size_t position;  // in its reads
  };
  struct Edge {
    std::shared_ptr<GraphNode> node;
    Hash seen;
    size_t group = 0;  // the reads of a group do not depend on each other's results
    std::list<Reader>::iterator reverse;
  };
  struct Run;

  template <class Refresh>
  static void refresh_reads(const Refresh& refresh);
  static void refresh_all(const std::vector<GraphNode*>& nodes, const std::string& cause);
  void become_suspect();
  void mark_readers();
  bool a_read_changed();
  void unlink();

  static thread_local Run* running_;

  Graph& graph_;
  std::string_view what_;
  const bool gate_;
  bool must_run_ = true;
  // All threads read some nodes all the time, and must not take turns at their locks.
  std::atomic<bool> is_current_ = false;
  uint32_t height_ = 0;  // the longest way down its reads
  std::mutex mutex_;     // held while it is brought up to date
  Hash hash_;
  std::vector<size_t> suspects_;  // positions of the reads that may have changed
  std::vector<Edge> reads_;
  std::list<Reader> readers_;
  std::vector<std::shared_ptr<const void>> held_;
  std::string cause_;
};

template <class T>
class Cell final : public GraphNode {
 public:
  using Pointer = std::shared_ptr<Cell>;

  Cell(Graph& graph, std::string_view what, std::function<Hashed<T>()> function, bool gate = false)
      : GraphNode(graph, what, gate), function_(std::move(function)) {}

  static Hashed<T> get(const Pointer& cell) {
    read(cell);
    return cell->value_;
  }
  static std::vector<Hashed<T>> get(const std::vector<Pointer>& cells) {
    read(Nodes(cells.begin(), cells.end()));
    std::vector<Hashed<T>> values;
    values.reserve(cells.size());
    for (const Pointer& cell : cells) values.push_back(cell->value_);
    return values;
  }
  // The value that it last had.
  const Hashed<T>& peek() const { return value_; }

 private:
  Hash compute() override { return (value_ = function_()).hash(); }

  std::function<Hashed<T>()> function_;
  Hashed<T> value_;
};

// One node, kept for as long as its owner.
template <class T>
class Single {
 public:
  Single(Graph& graph, std::function<Hashed<T>()> function)
      : cell_(std::make_shared<Cell<T>>(graph, "", std::move(function), graph.gated)) {}

  Hashed<T> get() const { return Cell<T>::get(cell_); }
  void invalidate(const std::string& cause) { cell_->invalidate(cause); }

 private:
  typename Cell<T>::Pointer cell_;
};

// A node for each key that is asked for.
template <class T>
class Table {
 public:
  using Pointer = typename Cell<T>::Pointer;

  Table(Graph& graph, std::string_view what, std::function<Hashed<T>(const std::string&)> function)
      : graph_(graph), what_(what), function_(std::move(function)) {}

  Hashed<T> get(const std::string& key) { return Cell<T>::get(cell(key)); }
  std::vector<Hashed<T>> get(const std::vector<std::string>& keys) {
    return Cell<T>::get(cells(keys));
  }

  std::vector<Pointer> cells(const std::vector<std::string>& keys) {
    std::vector<Pointer> result;
    result.reserve(keys.size());
    for (const std::string& key : keys) result.push_back(cell(key));
    return result;
  }

  // Null if nothing reads that key. Not during a build.
  Pointer find(const std::string& key) const {
    const auto found = cells_.find(key);
    return found == cells_.end() ? nullptr : found->second.lock();
  }

 private:
  Pointer cell(const std::string& key) {
    const std::lock_guard lock(mutex_);
    if (cells_.size() > sweep_at_) {
      std::erase_if(cells_, [](const auto& each) { return each.second.expired(); });
      sweep_at_ = 2 * cells_.size() + kFirstSweep;
    }
    std::weak_ptr<Cell<T>>& slot = cells_[key];
    Pointer result = slot.lock();
    if (!result) {
      result = std::make_shared<Cell<T>>(graph_, what_, [this, key] { return function_(key); });
      slot = result;
    }
    return result;
  }

  static constexpr size_t kFirstSweep = 1024;

  Graph& graph_;
  std::string_view what_;
  std::function<Hashed<T>(const std::string&)> function_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<Cell<T>>> cells_;
  size_t sweep_at_ = kFirstSweep;
};

// Follows many nodes of a table and tells which of them changed, in time that depends only on how
// many did. An ordinary node would have to read them all again.
template <class T>
class Roster final : private GraphNode {
 public:
  Roster(Graph& graph, Table<T>& table) : GraphNode(graph, ""), table_(table) {}

  // Every key then counts as changed.
  void follow(std::vector<std::string> keys) {
    keys_ = std::move(keys);
    invalidate("");
  }

  // Positions in keys() of the values that changed since the last call.
  std::vector<size_t> update() {
    if (!must_run()) return take_changed_reads();
    run();
    std::vector<size_t> all(keys_.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = i;
    return all;
  }

  const std::vector<std::string>& keys() const { return keys_; }
  const Hashed<T>& operator[](size_t position) const { return cells_[position]->peek(); }

 private:
  Hash compute() override {
    auto cells = table_.cells(keys_);
    read(Nodes(cells.begin(), cells.end()));
    cells_ = std::move(cells);
    return {};
  }

  Table<T>& table_;
  std::vector<std::string> keys_;
  std::vector<typename Cell<T>::Pointer> cells_;
};

}  // namespace wowlua
