#include "passes.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "graph.h"

namespace wowlua {

Passes::Call::Call(Pass kind, std::source_location place) : pass(kind), file(place.file_name()) {
  file.remove_prefix(file.find_last_of("/\\") + 1);
}

void Passes::record(Pass pass, std::string_view subject) {
  const std::lock_guard lock(mutex_);
  runs_.push_back({pass, std::string(subject), GraphNode::current_cause()});
}

void Passes::keep(Pass pass, std::shared_ptr<const void> result) {
  std::atomic<size_t>* count = &results_.at(static_cast<size_t>(pass));
  ++*count;
  // Holding the result also keeps it in the cache's memory, for other builds to share.
  GraphNode::hold({count, [result = std::move(result)](std::atomic<size_t>* left) { --*left; }});
}

std::vector<PassRun> Passes::take_runs() {
  std::ranges::sort(runs_, [](const PassRun& a, const PassRun& b) {
    return std::tie(a.pass, a.subject) < std::tie(b.pass, b.subject);
  });
  return std::exchange(runs_, {});
}

}  // namespace wowlua
