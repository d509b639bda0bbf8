#include "output/backups.h"

#include <chrono>
#include <filesystem>
#include <format>

#include "disk/disk.h"
#include "support/path.h"
#include "utf8_path.h"

namespace wowlua {

constexpr uint32_t kPrivate = 077;

std::string Backups::place_for(std::string_view path) {
  disk::make_folders(root_, kPrivate);
  const std::string stamp = std::format(
      "{:%F_%H-%M-%S}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  for (int number = 1; folder_.empty(); ++number) {
    const std::string folder = std::format("{}/{}_{}", root_, stamp, number);
    if (std::filesystem::create_directory(utf8_path(folder))) folder_ = folder;
  }
  std::string place = join_path(join_path(folder_, addon_), path);
  disk::make_folders(std::string(parent_path(place)), kPrivate);
  return place;
}

std::string Backups::copy(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  disk::copy_tree(original, place);
  return place;
}

std::string Backups::move(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  disk::move_tree(original, place);
  return place;
}

}  // namespace wowlua
