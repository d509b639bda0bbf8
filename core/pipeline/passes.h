#pragma once

#include <array>
#include <atomic>
#include <typeinfo>

#include "cache.h"
#include "pipeline/graph.h"

namespace wowlua {

enum class Pass : uint8_t {
  Keywords,
  Scan,
  Facts,
  Globals,
  Order,
  Compile,
  Verify,
  Xml,
  Locale,
  Layout,
  Segment,
  Toc
};
constexpr std::array<std::string_view, 12> kPassNames = {
    "keywords", "scan", "facts",  "globals", "order",   "compile",
    "verify",   "xml",  "locale", "layout",  "segment", "toc"};

// Changes whenever the compiler's own sources do.
std::string_view tool_identity();

struct PassRun {
  Pass pass = Pass::Scan;
  std::string subject;  // a file, a flavor or an addon
  std::string cause;    // the input that changed; empty if the build was new to this process
};

// The only way that a pass is run. Counts the work of one build.
class Passes {
 public:
  explicit Passes(Cache& cache) : cache_(cache) {}

  // `function(input...)`, remembered under a key made of all of `input`. As a plain function can
  // capture nothing, it can read only what is in its key. For use inside a node.
  template <class Result, class... Input>
  Hashed<Result> run(Pass pass, std::string_view subject, Result (*function)(const Input&...),
                     const std::type_identity_t<Input>&... input) {
    Hashed<Result> result = cache_.get(
        digest(tool_identity(), pass, std::string_view(typeid(Result).name()), input...), [&] {
          record(pass, subject);
          return function(input...);
        });
    keep(pass, result.shared());
    return result;
  }

  // The executions since the last call, in a fixed order.
  std::vector<PassRun> take_runs();
  // How many results of that pass the build now stands on.
  size_t results(Pass pass) const { return results_[static_cast<size_t>(pass)]; }

 private:
  void record(Pass pass, std::string_view subject);
  void keep(Pass pass, std::shared_ptr<const void> result);

  Cache& cache_;
  std::array<std::atomic<size_t>, kPassNames.size()> results_{};
  std::mutex mutex_;
  std::vector<PassRun> runs_;
};

}  // namespace wowlua
