#pragma once

#include <optional>
#include <span>
#include <string_view>

// Files that are compiled into the programs by `embed_folder` of scripts/cmake/embed.cmake.
namespace wowlua {

struct EmbeddedFile {
  std::string_view name;  // its path in the folder, without the extension
  std::string_view text;
};

using EmbeddedFolder = std::span<const EmbeddedFile>;

inline std::optional<std::string_view> embedded_text(EmbeddedFolder folder, std::string_view name) {
  for (const EmbeddedFile& file : folder) {
    if (file.name == name) return file.text;
  }
  return std::nullopt;
}

}  // namespace wowlua
