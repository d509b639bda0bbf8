#include "output/backups.h"

#include <cerrno>
#include <chrono>
#include <format>

#include "support/diagnostic.h"
#include "support/path.h"

namespace wowlua::output {

constexpr uint32_t kPrivate = 077;

std::string Backups::place_for(std::string_view path) {
  const auto place = [&] { return join_path(join_path(folder_, addon_), path); };
  // One path may need saving twice, if someone goes on editing it.
  if (!folder_.empty() && disk_.status(place()).kind != disk::Kind::Missing) folder_.clear();
  const std::string stamp = std::format(
      "{:%F_%H-%M-%S}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  for (int number = 1; folder_.empty(); ++number) {
    const std::string folder = std::format("{}/{}_{}", root_, stamp, number);
    if (disk_.make_folder(folder, kPrivate)) folder_ = folder;
  }
  disk_.make_folder(std::string(parent_path(place())), kPrivate);
  return place();
}

std::string Backups::copy(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  disk_.copy_tree(original, place);
  return place;
}

std::string Backups::move(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  if (disk_.rename(original, place)) return place;
  disk_.copy_tree(original, place);
  try {
    remove_copied(original, place);
  } catch (Failure& failure) {
    failure.diagnostic.notes.push_back("all that was there has been copied to " + place);
    throw;
  }
  return place;
}

void Backups::remove_copied(const std::string& original, const std::string& copy) {
  const OnDisk now = disk_.look(original);
  if (now.kind == disk::Kind::Folder) {
    for (const auto& [name, kind] : disk_.list(copy)) {
      remove_copied(join_path(original, name), join_path(copy, name));
    }
    if (!disk_.remove_if_empty(original)) disk::fail("delete", original, ENOTEMPTY);
  } else if (now.kind == disk::Kind::File && now.hash != disk_.hash(copy)) {
    throw Failure{diagnose(E4340, original + " changed while it was being backed up")};
  } else {
    disk_.remove_file(original);
  }
}

}  // namespace wowlua::output
