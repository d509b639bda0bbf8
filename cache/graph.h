#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <expected>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hash.h"

namespace wowlua {

// Calls `work` for each index below `count`, on any threads, and then rethrows the failure of the
// lowest index. `what` names the work for a progress line, and is empty for work that is so quick
// that a little of it is not worth waking a thread for.
using ForEach = std::function<void(std::string_view what, size_t count,
                                   const std::function<void(size_t)>& work)>;

class Gates;
class GraphNode;

// The cache alone would make every build read and hash every file, just to learn that it has the
// results already. The graph spares that. A node is a function whose reads of other nodes are
// recorded as it runs. When something outside changes, the node that read it is invalidated, and a
// mark goes up to all that depend on it. The next read comes back down the marked edges only, and
// runs a node again only if something that it read now has another hash.
//
// For that to give what running everything afresh would give, these must stay true:
// - A node's function reads only other nodes and constants. One that looks outside has an owner who
//   calls invalidate() when the answer may have changed, or else it calls doubt().
// - What a function throws is its result. It is kept, with the reads that led to it, and thrown
//   again in each reader. So a reader that catches it does so whether the graph is new or old.
// - The graph is changed only between reads: no node invalidates, retries or settles.
// - No node reads itself, directly or through others.
// A breach of the last two throws std::logic_error. A node lives as long as something reads it.
class Graph {
 public:
  explicit Graph(ForEach loop = {}) : for_each(std::move(loop)) {}
  Graph(const Graph&) = delete;

  // Invalidates the nodes that failed or are in doubt, since a failure may pass with no file
  // changing. Says whether there were any.
  bool retry();

  ForEach for_each;

 private:
  friend class Gates;
  friend class GraphNode;

  struct Shared {
    std::mutex mutex;  // also for the edges and offers of all nodes
    std::unordered_set<GraphNode*> doubtful;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  Gates* gates_ = nullptr;  // this, if it is such a part
};

// A part of a graph in which each Single is a gate. Such a node sums up all files, and all files
// read it. If marks went through it, every save would visit every file, only to find that the sum
// is as it was. So a mark waits at a gate, until settle() has seen whether the gate did change.
//
// Until then, what lies behind a waiting gate looks current and may not be. Reading it from outside
// the graph is therefore a std::logic_error. settle() may run a gate that no reader wants any more,
// so a gate's function must be safe to run whenever settle() is called.
class Gates final : public Graph {
 public:
  // Nodes of this part may read those of the `earlier` one, and never the other way round.
  explicit Gates(Graph& whole, Gates* earlier = nullptr);

  // Settles the earlier parts first.
  void settle();

 private:
  friend class GraphNode;

  bool is_settled() const;

  Gates* const earlier_;
  const int depth_;                                   // how many earlier parts there are
  std::vector<std::pair<GraphNode*, Hash>> waiting_;  // each with the hash that its readers know
};

class GraphNode {
 public:
  GraphNode(const GraphNode&) = delete;
  virtual ~GraphNode();

  // For a node that reads something outside the graph, when that has changed.
  void invalidate(const std::string& cause);

  // These are about the node that is running on this thread.
  // Its result rests on a failure that it did not throw, so Graph::retry() is to run it again.
  static void doubt();
  // The input whose change it is answering; empty in a first build.
  static const std::string& current_cause();
  // Keeps `held` for as long as its result stands.
  static void hold(std::shared_ptr<const void> held);

 protected:
  using Nodes = std::vector<std::shared_ptr<GraphNode>>;

  // A `single` node is a gate if `graph` is a part with gates.
  GraphNode(Graph& graph, std::string_view what, bool single)
      : graph_(graph), what_(what), gate_(single && graph.gates_ != nullptr) {}

  // The hash of the result, or null if that is a failure.
  virtual std::optional<Hash> compute() = 0;
  // Brings `nodes` up to date, in parallel, and makes the running node depend on them.
  static void read(const Nodes& nodes);
  static void read(const std::shared_ptr<GraphNode>& node);
  // Brings up to date what this node read, without running it. Gives the positions that changed.
  std::vector<size_t> take_changed_reads();
  bool must_run() const { return must_run_; }
  void run();
  void expect_settled() const;

 private:
  friend class Gates;
  friend class Graph;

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
  struct Turn;
  struct Offer;

  static constexpr uint32_t kCurrent = 0;
  static constexpr uint32_t kStale = 1;
  static constexpr uint32_t kBusy = 2;  // and one more for each offer, to wake those who wait

  void refresh(const std::string& cause);
  static void refresh_all(const Nodes& nodes, const std::string& cause);
  void take_turn(const std::string& cause);
  void help();
  void become_suspect();
  void mark_readers();
  bool a_read_changed();
  void attach();
  void detach();

  static thread_local Run* running_;
  static thread_local Turn* turn_;

  Graph& graph_;
  std::string_view what_;
  const bool gate_;
  bool must_run_ = true;
  // Not a lock, as all threads read some nodes all the time.
  std::atomic<uint32_t> state_ = kStale;
  uint32_t height_ = 0;            // the longest way down its reads
  const Gates* behind_ = nullptr;  // the latest part that it lies in or reads
  Hash hash_;
  std::vector<size_t> suspects_;  // positions of the reads that may have changed
  std::vector<Edge> reads_;
  std::list<Reader> readers_;
  std::vector<std::shared_ptr<const void>> held_;
  std::shared_ptr<const void> spared_;  // while it fails: what its last good result stood on
  std::shared_ptr<Offer> offer_;
  std::string cause_;
};

// A node whose function gives a T. Single and Table make and find them.
template <class T>
class ValueNode final : public GraphNode {
 public:
  using Pointer = std::shared_ptr<ValueNode>;
  using Result = std::expected<Hashed<T>, std::exception_ptr>;

  ValueNode(Graph& graph, std::string_view what, std::function<Hashed<T>()> function,
            bool single = false)
      : GraphNode(graph, what, single), function_(std::move(function)) {}

  // These throw what the function threw; of several nodes, what the first threw.
  static Hashed<T> get(const Pointer& node) {
    read(node);
    return node->value();
  }
  static std::vector<Hashed<T>> get(const std::vector<Pointer>& nodes) {
    read(Nodes(nodes.begin(), nodes.end()));
    std::vector<Hashed<T>> values;
    values.reserve(nodes.size());
    for (const Pointer& node : nodes) values.push_back(node->value());
    return values;
  }

  // What it last gave. Neither of these brings it up to date, or counts as a read.
  const Result& result() const { return result_; }
  const Hashed<T>& value() const {
    if (!result_) std::rethrow_exception(result_.error());
    return *result_;
  }

 private:
  std::optional<Hash> compute() override try {
    result_ = function_();
    return result_->hash();
  } catch (...) {
    result_ = std::unexpected(std::current_exception());
    return std::nullopt;
  }

  std::function<Hashed<T>()> function_;
  Result result_;
};

// One node, kept for as long as its owner.
template <class T>
class Single {
 public:
  Single(Graph& graph, std::function<Hashed<T>()> function)
      : node_(std::make_shared<ValueNode<T>>(graph, "", std::move(function), true)) {}

  Hashed<T> get() const { return ValueNode<T>::get(node_); }
  void invalidate(const std::string& cause) { node_->invalidate(cause); }

 private:
  typename ValueNode<T>::Pointer node_;
};

// A node for each key that is asked for.
template <class T>
class Table {
 public:
  using Pointer = typename ValueNode<T>::Pointer;

  Table(Graph& graph, std::string_view what, std::function<Hashed<T>(const std::string&)> function)
      : graph_(graph), what_(what), function_(std::move(function)) {}

  Hashed<T> get(const std::string& key) { return ValueNode<T>::get(node(key)); }
  std::vector<Hashed<T>> get(const std::vector<std::string>& keys) {
    return ValueNode<T>::get(nodes(keys));
  }

  Pointer node(const std::string& key) {
    const std::lock_guard lock(mutex_);
    if (nodes_.size() > sweep_at_) {
      std::erase_if(nodes_, [](const auto& each) { return each.second.expired(); });
      sweep_at_ = 2 * nodes_.size() + kFirstSweep;
    }
    std::weak_ptr<ValueNode<T>>& slot = nodes_[key];
    Pointer result = slot.lock();
    if (!result) {
      result =
          std::make_shared<ValueNode<T>>(graph_, what_, [this, key] { return function_(key); });
      slot = result;
    }
    return result;
  }
  std::vector<Pointer> nodes(const std::vector<std::string>& keys) {
    std::vector<Pointer> result;
    result.reserve(keys.size());
    for (const std::string& key : keys) result.push_back(node(key));
    return result;
  }

  // Null if nothing reads that key. Only between reads.
  Pointer find(const std::string& key) const {
    const auto found = nodes_.find(key);
    return found == nodes_.end() ? nullptr : found->second.lock();
  }

 private:
  static constexpr size_t kFirstSweep = 1024;

  Graph& graph_;
  std::string_view what_;
  std::function<Hashed<T>(const std::string&)> function_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<ValueNode<T>>> nodes_;
  size_t sweep_at_ = kFirstSweep;
};

// Follows many nodes of a table and tells which of them changed, in time that depends only on how
// many did. An ordinary node would have to read them all again. For use outside the graph.
template <class T>
class Roster final : private GraphNode {
 public:
  Roster(Graph& graph, Table<T>& table) : GraphNode(graph, "", false), table_(table) {}

  // Every key then counts as changed.
  void follow(std::vector<std::string> keys) {
    keys_ = std::move(keys);
    invalidate("");
  }

  // The positions in keys(), in order, of the values that changed since it last returned. If any
  // node has failed, it throws what the first of them threw.
  std::vector<size_t> update() {
    if (must_run()) {
      run();
      untold_.resize(keys_.size());
      std::iota(untold_.begin(), untold_.end(), size_t{0});
    } else {
      for (const size_t position : take_changed_reads()) untold_.push_back(position);
      std::ranges::sort(untold_);
      untold_.erase(std::ranges::unique(untold_).begin(), untold_.end());
    }
    expect_settled();
    for (const size_t position : untold_) {
      const auto& result = nodes_[position]->result();
      if (!result) std::rethrow_exception(result.error());
    }
    return std::exchange(untold_, {});
  }

  const std::vector<std::string>& keys() const { return keys_; }
  const Hashed<T>& operator[](size_t position) const { return nodes_[position]->value(); }

 private:
  std::optional<Hash> compute() override {
    auto nodes = table_.nodes(keys_);
    read(Nodes(nodes.begin(), nodes.end()));
    nodes_ = std::move(nodes);
    return Hash{};
  }

  Table<T>& table_;
  std::vector<std::string> keys_;
  std::vector<typename ValueNode<T>::Pointer> nodes_;
  std::vector<size_t> untold_;  // changes that a failure has kept update() from returning
};

}  // namespace wowlua
