#pragma once

#include <map>

#include "pipeline/image.h"

namespace wowlua::output {

// By their paths in the zip. Each has its hash, and `copy_of` is absolute.
using ZipFiles = std::map<std::string, pipeline::Content>;

// Makes zips whose bytes depend on nothing but the files and the time. A file that several of them
// hold is compressed once. Throws Failure.
class Zipper {
 public:
  explicit Zipper(const ForEach& for_each) : for_each_(for_each) {}

  // The versions of the libraries, on which a zip's bytes depend as well.
  static std::string libraries();

  // Reads and compresses the files ahead of zip(), which then needs nothing from the disk.
  void deflate_new(const ZipFiles& files);
  std::string zip(const ZipFiles& files, int64_t seconds);

  struct Deflated {
    std::string bytes;
    uint64_t size = 0;  // before
    uint32_t crc = 0;
  };

 private:
  const ForEach& for_each_;
  std::unordered_map<Hash, Deflated> deflated_;
};

}  // namespace wowlua::output
