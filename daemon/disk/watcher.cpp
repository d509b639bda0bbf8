#include "disk/watcher.h"

#include <algorithm>
#include <vector>

#include "support/path.h"

namespace wowlua::disk {

Watcher::Allowance& Watcher::shared_allowance() {
  static Allowance allowance{users_limit() / 4};
  return allowance;
}

std::optional<int> Watcher::add(const std::string& folder, Listener& listener,
                                const std::string& label) {
  if (disk::drive_of(folder) != disk::Drive::Local) {
    fall_short(folder + " is on a drive that reports no changes");
  } else if (!reserve(allowance_.most)) {
    fall_short("wowlua has used its quarter of the system's file watches");
  } else {
    return subscribe(watch_folder(folder), {&listener, label});
  }
  return std::nullopt;
}

std::optional<int> Watcher::add_file(const std::string& file, Listener& listener,
                                     const std::string& label) {
  // Half is kept for folders, without which a save is not heard at all.
  if (!reserve(allowance_.most / 2)) return std::nullopt;
  return subscribe(watch_file(file), {&listener, label});
}

bool Watcher::reserve(size_t most) {
  if (allowance_.used++ < most) return true;
  --allowance_.used;
  return false;
}

std::optional<int> Watcher::subscribe(std::optional<int> watch, Subscription subscription) {
  const std::lock_guard lock(mutex_);
  if (!watch || subscriptions_.contains(*watch)) --allowance_.used;
  if (watch) subscriptions_.emplace(*watch, std::move(subscription));
  return watch;
}

void Watcher::remove(int watch, Listener& listener, const std::string& label) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = subscriptions_.equal_range(watch);
  subscriptions_.erase(std::find_if(first, last, [&](const auto& each) {
    return each.second == Subscription{&listener, label};
  }));
  if (subscriptions_.contains(watch)) return;
  unwatch(watch);
  --allowance_.used;
}

void Watcher::put_off(Listener& listener) {
  const std::lock_guard lock(mutex_);
  waiting_.insert(&listener);
}

void Watcher::leave(Listener& listener) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(&listener);
}

void Watcher::watch_waiting_files() {
  if (!waiting_.empty() && !(*waiting_.begin())->watch_some_files())
    waiting_.erase(waiting_.begin());
}

void Watcher::fall_short(std::string reason) {
  const std::lock_guard lock(mutex_);
  if (shortfall_.empty()) shortfall_ = std::move(reason);
}

void Watcher::tell(int watch, std::string_view name, Event event) {
  // A copy, as a listener removes the watches of a folder that is gone.
  std::vector<Subscription> listeners;
  for (auto [each, last] = subscriptions_.equal_range(watch); each != last; ++each) {
    listeners.push_back(each->second);
  }
  for (const auto& [listener, label] : listeners) listener->on_event(join_path(label, name), event);
}

}  // namespace wowlua::disk
