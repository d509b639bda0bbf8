#include "graph.h"

#include <iterator>
#include <stdexcept>

namespace wowlua {
namespace {

// Unlike assert(), this holds in a release too: a stale result is worse than an internal error.
void require(bool rule, const char* breach) {
  if (!rule) throw std::logic_error(breach);
}

// Exceptions cannot be compared, so each failure counts as a change.
Hash new_failure_hash() {
  static std::atomic<uint64_t> failures = 0;
  return {~uint64_t{0}, ++failures};
}

}  // namespace

// What a node gathers while its function runs.
struct GraphNode::Run {
  explicit Run(GraphNode& owner) : node(owner), outer(std::exchange(running_, this)) {}
  ~Run() { running_ = outer; }

  GraphNode& node;
  Run* outer;
  std::vector<Edge> reads;
  std::vector<std::shared_ptr<const void>> held;
  bool doubtful = false;
};

// This thread is bringing the node up to date, and any other that wants it has to wait.
struct GraphNode::Turn {
  explicit Turn(GraphNode& owner) : node(owner), outer(std::exchange(turn_, this)) {}
  ~Turn() {
    turn_ = outer;
    node.state_ = outcome;
    node.state_.notify_all();
  }

  GraphNode& node;
  Turn* outer;
  uint32_t outcome = kStale;
};

// Many nodes that a thread is refreshing, and that those who wait for that thread may help with.
// Suppose that all files read a node which reads all files. The first file to ask runs it, while
// the other threads ask too and wait: without the offer, one core would do all of its work.
struct GraphNode::Offer {
  // Puts `offer` on each node that this thread has its turn at, for as long as it lives.
  class Standing {
   public:
    Standing(Graph::Shared& shared, const std::shared_ptr<Offer>& offer) : shared_(shared) {
      for (const Turn* turn = turn_; turn != nullptr; turn = turn->outer)
        others_.emplace_back(&turn->node, offer);
      swap_offers();
    }
    Standing(const Standing&) = delete;
    ~Standing() { swap_offers(); }

   private:
    void swap_offers() {
      const std::lock_guard lock(shared_.mutex);
      for (auto& [node, other] : others_) {
        node->offer_.swap(other);
        ++node->state_;
        node->state_.notify_all();
      }
    }

    Graph::Shared& shared_;
    std::vector<std::pair<GraphNode*, std::shared_ptr<Offer>>> others_;
  };

  Nodes nodes;
  std::string cause;
  std::atomic<size_t> taken = 0;  // by helpers, who start at the far end
};

thread_local GraphNode::Run* GraphNode::running_ = nullptr;
thread_local GraphNode::Turn* GraphNode::turn_ = nullptr;

bool Graph::retry() {
  const auto nodes = std::exchange(shared_->doubtful, {});
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): any order marks the same
  for (GraphNode* node : nodes) node->invalidate("an earlier failure");
  return !nodes.empty();
}

Gates::Gates(Graph& whole, Gates* earlier)
    : Graph([&whole](std::string_view what, size_t count, const auto& work) {
        whole.for_each(what, count, work);
      }),
      earlier_(earlier),
      depth_(earlier_ != nullptr ? earlier_->depth_ + 1 : 0) {
  shared_ = whole.shared_;
  gates_ = this;
}

bool Gates::is_settled() const {
  return waiting_.empty() && (earlier_ == nullptr || earlier_->is_settled());
}

void Gates::settle() {
  require(GraphNode::running_ == nullptr, "a node of the graph settles gates");
  if (earlier_ != nullptr) earlier_->settle();
  // A gate that reads another is higher, and its reads can be trusted only once that one is known
  // to be unchanged. So the lowest goes first.
  std::ranges::sort(waiting_, std::greater(), [](const auto& each) { return each.first->height_; });
  for (; !waiting_.empty(); waiting_.pop_back()) {
    const auto& [gate, known] = waiting_.back();
    gate->refresh({});
    if (gate->hash_ != known) break;
  }
  // Once a gate has changed, its readers may take another way and never ask for the higher gates.
  // Running those now could be a waste, so their marks go through, as at any other node.
  while (!waiting_.empty()) {
    GraphNode* gate = waiting_.back().first;
    waiting_.pop_back();
    gate->mark_readers();
  }
}

GraphNode::~GraphNode() {
  const std::lock_guard lock(graph_.shared_->mutex);
  detach();
  graph_.shared_->doubtful.erase(this);
}

void GraphNode::invalidate(const std::string& cause) {
  require(running_ == nullptr, "a node of the graph invalidates another");
  become_suspect();
  must_run_ = true;
  cause_ = cause;
}

void GraphNode::become_suspect() {
  state_ = kStale;
  if (must_run_ || !suspects_.empty()) return;  // its readers were told when it first became so
  if (!gate_) return mark_readers();
  if (!readers_.empty()) graph_.gates_->waiting_.emplace_back(this, hash_);
}

void GraphNode::mark_readers() {
  for (const Reader& reader : readers_) {
    reader.node->become_suspect();
    reader.node->suspects_.push_back(reader.position);
  }
}

void GraphNode::doubt() {
  require(running_ != nullptr, "a result is doubted outside the graph");
  running_->doubtful = true;
}

const std::string& GraphNode::current_cause() {
  static const std::string kNone;
  return running_ != nullptr ? running_->node.cause_ : kNone;
}

void GraphNode::hold(std::shared_ptr<const void> held) {
  require(running_ != nullptr, "a result is held outside the graph");
  running_->held.push_back(std::move(held));
}

void GraphNode::expect_settled() const {
  require(behind_ == nullptr || behind_->is_settled(),
          "a node of the graph is read before its gates are settled");
}

void GraphNode::read(const Nodes& nodes) {
  refresh_all(nodes, current_cause());
  if (running_ == nullptr) {
    for (const auto& node : nodes) node->expect_settled();
    return;
  }
  const size_t group = running_->reads.size();
  for (const auto& node : nodes) running_->reads.push_back({node, node->hash_, group});
}

void GraphNode::read(const std::shared_ptr<GraphNode>& node) {
  node->refresh(current_cause());
  if (running_ == nullptr) return node->expect_settled();
  // Most nodes ask for the project again and again.
  constexpr ptrdiff_t kRecent = 16;
  std::vector<Edge>& reads = running_->reads;
  if (std::any_of(reads.end() - std::min(std::ssize(reads), kRecent), reads.end(),
                  [&](const Edge& edge) { return edge.node == node; })) {
    return;
  }
  reads.push_back({node, node->hash_, reads.size()});
}

void GraphNode::refresh_all(const Nodes& nodes, const std::string& cause) {
  constexpr size_t kWorthOffering = 4;
  if (nodes.size() == 1) return nodes[0]->refresh(cause);
  Nodes stale;
  std::ranges::copy_if(nodes, std::back_inserter(stale),
                       [](const auto& node) { return node->state_ != kCurrent; });
  if (stale.empty()) return;
  const auto offer = std::make_shared<Offer>(std::move(stale), cause);
  const GraphNode& first = *offer->nodes[0];
  std::optional<Offer::Standing> standing;
  if (offer->nodes.size() >= kWorthOffering) standing.emplace(*first.graph_.shared_, offer);
  // This visits the helpers' nodes too, and so returns only when they are done.
  first.graph_.for_each(first.what_, offer->nodes.size(),
                        [&](size_t i) { offer->nodes[i]->refresh(cause); });
}

void GraphNode::refresh(const std::string& cause) {
  for (uint32_t state = state_; state != kCurrent; state = state_) {
    if (state == kStale) {
      if (state_.compare_exchange_strong(state, kBusy)) return take_turn(cause);
      continue;
    }
    for (const Turn* turn = turn_; turn != nullptr; turn = turn->outer)
      require(&turn->node != this, "a node of the graph reads itself");
    if (state != kBusy) help();
    state_.wait(state);
  }
}

// This node needs all that it offers, so none of that can wait for the helper's own nodes.
void GraphNode::help() {
  std::unique_lock lock(graph_.shared_->mutex);
  const std::shared_ptr<Offer> offer = offer_;
  lock.unlock();
  if (!offer) return;
  const size_t count = offer->nodes.size();
  for (size_t i = offer->taken++; i < count; i = offer->taken++)
    offer->nodes[count - 1 - i]->refresh(offer->cause);
}

void GraphNode::take_turn(const std::string& cause) {
  Turn turn(*this);
  if (!must_run_ && !suspects_.empty()) must_run_ = a_read_changed();
  if (must_run_) {
    if (cause_.empty()) cause_ = cause;  // a new node exists because of its reader
    run();
  }
  suspects_.clear();
  turn.outcome = kCurrent;
}

// In the order of reading: once one read has changed, the later ones may no longer be wanted.
bool GraphNode::a_read_changed() {
  std::ranges::sort(suspects_);
  for (auto first = suspects_.begin(), last = first; first != suspects_.end(); first = last) {
    Nodes group;
    for (; last != suspects_.end() && reads_[*last].group == reads_[*first].group; ++last) {
      group.push_back(reads_[*last].node);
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
  Nodes nodes;
  nodes.reserve(suspects_.size());
  for (const size_t position : suspects_) nodes.push_back(reads_[position].node);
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
  const std::optional<Hash> hash = compute();
  hash_ = hash ? *hash : new_failure_hash();
  must_run_ = false;
  suspects_.clear();
  held_.swap(run.held);
  run.reads.shrink_to_fit();
  {
    // The old reads go with `run`, after the lock: a node that dies takes it too.
    const std::lock_guard lock(graph_.shared_->mutex);
    detach();
    reads_.swap(run.reads);
    attach();
    if (run.doubtful || !hash) {
      graph_.shared_->doubtful.insert(this);
    } else {
      graph_.shared_->doubtful.erase(this);
    }
  }
  // A failure cuts a function short. If the nodes that it did not reach were let go, mending one
  // file would cost as much as a first build.
  if (hash) {
    spared_.reset();
  } else if (!spared_) {
    spared_ = std::make_shared<std::vector<Edge>>(std::move(run.reads));
  }
}

void GraphNode::attach() {
  height_ = 0;
  behind_ = graph_.gates_;
  for (size_t i = 0; i < reads_.size(); ++i) {
    GraphNode& other = *reads_[i].node;
    height_ = std::max(height_, other.height_ + 1);
    if (other.behind_ != nullptr && (behind_ == nullptr || other.behind_->depth_ > behind_->depth_))
      behind_ = other.behind_;
    reads_[i].reverse = other.readers_.insert(other.readers_.end(), {this, i});
  }
}

void GraphNode::detach() {
  for (const Edge& edge : reads_) edge.node->readers_.erase(edge.reverse);
}

}  // namespace wowlua
