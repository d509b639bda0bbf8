#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "cache.h"

namespace wowlua {

// The kinds of work that are counted apart. The user of this header lists them.
enum class Pass : uint8_t;

struct PassRun {
  Pass pass{};
  std::string subject;  // what it was run for, such as a file
  std::string cause;    // the input that changed; empty if the build was new to this process
};

// The graph remembers a result by where it is needed, and only while the process lives. A pass is
// remembered by what it is made of, so its result also serves another profile, another checkout and
// the next process.
//
// That is sound only if the key covers all that the result depends on. So a pass is a plain
// function, which can capture nothing, and its key is made here of the tool's identity, of which
// function it is, and of every argument. A pass must read no node and no variable outside itself,
// and a Scratch argument must never change its result.
//
// One object counts the work of one build, and must outlive the nodes that use it.
class Passes {
 public:
  static constexpr size_t kMostKinds = 16;

  // A Pass converts to this. Two files may each have a private function of one name and signature,
  // so the calling file is part of a function's name.
  struct Call {
    Call(Pass kind, std::source_location place = std::source_location::current());

    Pass pass;
    std::string_view file;  // without its folder, which depends on where the tool was compiled
  };

  // `identity` changes whenever the code of any pass does.
  Passes(Cache& cache, std::string_view identity)
      : cache_(cache), identity_(hash_bytes(identity)) {}

  // `Function(input...)`, or what that gave before. For use inside a node.
  template <auto Function, class... Given>
  auto run(Call call, std::string_view subject, const Given&... input) {
    // Unlike its address, its name and signature are the same in every process.
    static const Hash kName = hash_bytes(typeid(Named<Function>).name());
    return remember(call, subject, kName, Function, input...);
  }

  // The executions since the last call, in a fixed order.
  std::vector<PassRun> take_runs();
  // How many results of that pass the build now stands on.
  size_t results(Pass pass) const { return results_.at(static_cast<size_t>(pass)); }

 private:
  template <auto>
  struct Named {};

  template <class Result, class... Input>
  Hashed<Result> remember(Call call, std::string_view subject, Hash name,
                          Result (*function)(const Input&...),
                          const std::type_identity_t<Input>&... input) {
    Hashed<Result> result = cache_.get(digest(identity_, call.file, name, input...), [&] {
      record(call.pass, subject);
      return function(input...);
    });
    keep(call.pass, result.shared());
    return result;
  }

  void record(Pass pass, std::string_view subject);
  void keep(Pass pass, std::shared_ptr<const void> result);

  Cache& cache_;
  const Hash identity_;
  std::array<std::atomic<size_t>, kMostKinds> results_{};
  std::mutex mutex_;
  std::vector<PassRun> runs_;
};

}  // namespace wowlua
