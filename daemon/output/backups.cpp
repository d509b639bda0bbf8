#include "output/backups.h"

#include <fmt/chrono.h>

#include <filesystem>

#include "support/path.h"

namespace wowlua {

namespace fs = std::filesystem;

std::string Backups::place_for(std::string_view path) {
  fs::create_directories(root_);
  const std::string stamp = fmt::format("{:%Y-%m-%d_%H-%M-%S}", fmt::gmtime(std::time(nullptr)));
  for (int number = 1; folder_.empty(); ++number) {
    const std::string folder = fmt::format("{}/{}_{}", root_, stamp, number);
    if (fs::create_directory(folder)) folder_ = folder;
  }
  std::string place = join_path(join_path(folder_, addon_), path);
  fs::create_directories(parent_path(place));
  return place;
}

std::string Backups::copy(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  fs::copy(original, place, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  return place;
}

std::string Backups::move(const std::string& original, std::string_view path) {
  std::string place = place_for(path);
  std::error_code other_drive;
  fs::rename(original, place, other_drive);
  if (other_drive) {
    copy(original, path);
    fs::remove_all(original);
  }
  return place;
}

}  // namespace wowlua
