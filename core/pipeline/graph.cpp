#include "pipeline/graph.h"

#include <algorithm>
#include <utility>

namespace wowlua {

// What a node gathers while it runs. It replaces the node's own only on success, so a node that
// throws is just as it was, and runs again at the next read.
struct GraphNode::Run {
  explicit Run(GraphNode& owner) : node(owner), outer(std::exchange(running_, this)) {}
  ~Run() { running_ = outer; }

  GraphNode& node;
  Run* outer;
  std::vector<Edge> reads;
  std::vector<std::shared_ptr<const void>> held;
  bool doubtful = false;
};

Graph gated_part(Graph& graph) {
  const auto for_each = [&graph](std::string_view what, size_t count, const auto& work) {
    graph.for_each(what, count, work);
  };
  return {for_each, graph.whole, true};
}

thread_local GraphNode::Run* GraphNode::running_ = nullptr;

GraphNode::~GraphNode() {
  const std::lock_guard lock(graph_.whole->mutex);
  unlink();
  graph_.whole->doubtful.erase(this);
}

void GraphNode::unlink() {
  for (const Edge& edge : reads_) edge.node->readers_.erase(edge.reverse);
}

void GraphNode::invalidate(const std::string& cause) {
  become_suspect();
  must_run_ = true;
  cause_ = cause;
}

void GraphNode::become_suspect() {
  is_current_ = false;
  if (must_run_ || !suspects_.empty()) return;  // its readers were told when it first became so
  if (!gate_) return mark_readers();
  if (!readers_.empty()) graph_.waiting.emplace_back(this, hash_);
}

void GraphNode::mark_readers() {
  for (const Reader& reader : readers_) {
    reader.node->become_suspect();
    reader.node->suspects_.push_back(reader.position);
  }
}

// The lowest first, as what lies behind a waiting gate only looks current.
void GraphNode::settle(Graph& graph) {
  auto& waiting = graph.waiting;
  std::ranges::sort(
      waiting, [](const auto& a, const auto& b) { return a.first->height_ > b.first->height_; });
  try {
    for (; !waiting.empty(); waiting.pop_back()) {
      const auto& [gate, known] = waiting.back();
      gate->refresh({});
      if (gate->hash_ != known) break;
    }
  } catch (...) {
    // It throws again when it is read, if it is still wanted.
  }
  // The higher gates may no longer be wanted, which only a read from the top can tell.
  while (!waiting.empty()) {
    GraphNode* gate = waiting.back().first;
    waiting.pop_back();
    gate->mark_readers();
  }
}

void GraphNode::doubt() { running_->doubtful = true; }

bool GraphNode::retry(Graph& graph) {
  const auto nodes = std::exchange(graph.whole->doubtful, {});
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): any order marks the same
  for (GraphNode* node : nodes) node->invalidate("an earlier failure");
  return !nodes.empty();
}

std::string GraphNode::current_cause() { return running_ != nullptr ? running_->node.cause_ : ""; }

void GraphNode::hold(std::shared_ptr<const void> held) {
  running_->held.push_back(std::move(held));
}

template <class Refresh>
void GraphNode::refresh_reads(const Refresh& refresh) {
  if (running_ == nullptr) return refresh(std::string());
  const bool doubtful = std::exchange(running_->doubtful, true);  // which stays if it throws
  refresh(running_->node.cause_);
  running_->doubtful = doubtful;
}

void GraphNode::read(const Nodes& nodes) {
  std::vector<GraphNode*> plain;
  plain.reserve(nodes.size());
  for (const auto& node : nodes) plain.push_back(node.get());
  refresh_reads([&](const std::string& cause) { refresh_all(plain, cause); });
  if (running_ == nullptr) return;
  const size_t group = running_->reads.size();
  for (const auto& node : nodes) running_->reads.push_back({node, node->hash_, group});
}

void GraphNode::read(const std::shared_ptr<GraphNode>& node) {
  refresh_reads([&](const std::string& cause) { node->refresh(cause); });
  if (running_ == nullptr) return;
  // Most nodes ask for the project again and again.
  constexpr ptrdiff_t kRecent = 16;
  std::vector<Edge>& reads = running_->reads;
  if (std::any_of(reads.end() - std::min(std::ssize(reads), kRecent), reads.end(),
                  [&](const Edge& edge) { return edge.node == node; })) {
    return;
  }
  reads.push_back({node, node->hash_, reads.size()});
}

void GraphNode::refresh_all(const std::vector<GraphNode*>& nodes, const std::string& cause) {
  if (nodes.size() == 1) return nodes[0]->refresh(cause);
  std::vector<GraphNode*> stale;
  for (GraphNode* node : nodes) {
    if (!node->is_current_) stale.push_back(node);
  }
  if (stale.empty()) return;
  stale[0]->graph_.for_each(stale[0]->what_, stale.size(),
                            [&](size_t i) { stale[i]->refresh(cause); });
}

void GraphNode::refresh(const std::string& cause) {
  if (is_current_) return;
  const std::lock_guard lock(mutex_);
  if (!must_run_ && !suspects_.empty()) must_run_ = a_read_changed();
  if (must_run_) {
    if (cause_.empty()) cause_ = cause;  // a new node exists because of its reader
    run();
  }
  suspects_.clear();
  is_current_ = true;
}

// In the order of reading: once one read has changed, the later ones may no longer be wanted.
bool GraphNode::a_read_changed() {
  std::ranges::sort(suspects_);
  for (auto first = suspects_.begin(), last = first; first != suspects_.end(); first = last) {
    std::vector<GraphNode*> group;
    for (; last != suspects_.end() && reads_[*last].group == reads_[*first].group; ++last) {
      group.push_back(reads_[*last].node.get());
    }
    refresh_all(group, {});
    for (; first != last; ++first) {
      const Edge& edge = reads_[*first];
      if (edge.node->hash_ == edge.seen) continue;
      cause_ = edge.node->cause_;
      return true;
    }
  }
  return false;
}

std::vector<size_t> GraphNode::take_changed_reads() {
  std::vector<GraphNode*> nodes;
  nodes.reserve(suspects_.size());
  for (const size_t position : suspects_) nodes.push_back(reads_[position].node.get());
  refresh_all(nodes, {});
  std::vector<size_t> changed = std::exchange(suspects_, {});
  std::erase_if(changed, [this](size_t position) {
    Edge& edge = reads_[position];
    return std::exchange(edge.seen, edge.node->hash_) == edge.node->hash_;
  });
  return changed;
}

void GraphNode::run() {
  Run run(*this);
  hash_ = compute();
  must_run_ = false;
  suspects_.clear();
  held_.swap(run.held);
  run.reads.shrink_to_fit();
  // The old reads go with `run`, after the lock: a node that dies takes it too.
  const std::lock_guard lock(graph_.whole->mutex);
  unlink();
  reads_.swap(run.reads);
  if (run.doubtful) graph_.whole->doubtful.insert(this);
  height_ = 0;
  for (size_t i = 0; i < reads_.size(); ++i) {
    height_ = std::max(height_, reads_[i].node->height_ + 1);
    std::list<Reader>& readers = reads_[i].node->readers_;
    reads_[i].reverse = readers.insert(readers.end(), {this, i});
  }
}

}  // namespace wowlua
