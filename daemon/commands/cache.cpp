#include <format>

#include "commands/handlers.h"

namespace wowlua::commands {
namespace {

bool with_store(const Shared& shared, const std::function<void(Store&)>& work) try {
  if (!shared.store) throw Failure{diagnose(NoCode, "there is no cache with --no-cache")};
  work(*shared.store);
  return true;
} catch (const DatabaseError& failure) {
  throw Failure{diagnose(
      E4340, std::format("cannot use {}: {}", shared.store->options().path, failure.what()), {},
      "it is safe to delete")};
}

}  // namespace

bool run_cache_stats(Shared& shared, Session& session) {
  return with_store(shared, [&](Store& store) {
    const Store::Options& options = store.options();
    const Store::Stats stats = store.stats();
    const auto mebibytes = [](int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    session.reply(protocol::Output{
        std::format("{}\n{} entries, {:.1f} of {:.0f} MiB\n", options.path, stats.entries,
                    mebibytes(stats.bytes), mebibytes(options.limit_bytes)),
        protocol::record({{"type", std::string("cache")},
                          {"path", options.path},
                          {"entries", stats.entries},
                          {"bytes", stats.bytes},
                          {"limit", options.limit_bytes}}) +
            "\n"});
  });
}

bool run_cache_clear(Shared& shared, Session& session) {
  return with_store(shared, [&](Store& store) {
    shared.forget_idle_projects();
    store.clear();
    shared.cache.trim(0);
    session.status("Cleared", store.options().path);
  });
}

}  // namespace wowlua::commands
