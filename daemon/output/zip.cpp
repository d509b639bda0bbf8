#include "output/zip.h"

#include <libdeflate.h>
#include <zip.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "disk/disk.h"
#include "support/diagnostic.h"

namespace wowlua::output {
namespace {

constexpr int kLevel = 6;
constexpr zip_uint32_t kFileMode = 0100644;
constexpr zip_uint32_t kFolderMode = 040755;

void check(bool done) {
  if (!done) throw Failure{diagnose(E4340, "cannot make the zip")};
}

std::string bytes_of(const pipeline::Content& content) {
  std::string bytes;
  for (const pipeline::Piece& piece : content.pieces) bytes += piece.bytes();
  if (content.copy_of.empty()) return bytes;
  bytes = disk::read_file(content.copy_of).value_or("");
  if (hash_bytes(bytes) == content.hash) return bytes;
  throw Failure{diagnose(E4340, content.copy_of + " changed while it was being packaged")};
}

uint64_t size_of(const pipeline::Content& content) {
  uint64_t size = content.copy_of.empty() ? 0 : disk::status(content.copy_of).size;
  for (const pipeline::Piece& piece : content.pieces) size += piece.bytes().size();
  return size;
}

Zipper::Deflated deflate(const std::string& bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  check(compressor != nullptr);
  std::string packed(libdeflate_deflate_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(),
                                            packed.data(), packed.size()));
  check(!packed.empty());
  packed.shrink_to_fit();
  return {std::move(packed), bytes.size(), libdeflate_crc32(0, bytes.data(), bytes.size())};
}

struct Reading {
  const Zipper::Deflated& file;
  size_t position = 0;
};

// libzip copies the bytes of a source that says they are deflated already.
zip_int64_t serve(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
  auto& [file, position] = *static_cast<Reading*>(state);
  switch (command) {
    case ZIP_SOURCE_OPEN: position = 0; return 0;
    case ZIP_SOURCE_READ:
      size = file.bytes.copy(static_cast<char*>(data), size, position);
      position += size;
      return static_cast<zip_int64_t>(size);
    case ZIP_SOURCE_STAT: {
      auto* stat = static_cast<zip_stat_t*>(data);
      zip_stat_init(stat);
      stat->valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
      stat->size = file.size;
      stat->comp_size = file.bytes.size();
      stat->comp_method = ZIP_CM_DEFLATE;
      stat->crc = file.crc;
      return sizeof *stat;
    }
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_CLOSE:
    case ZIP_SOURCE_FREE: return 0;
    default: return -1;
  }
}

// A zip's time and date have no zone, and run from 1980 to 2107. These are in UTC.
std::pair<zip_uint16_t, zip_uint16_t> dos_time(int64_t since_1970) {
  using namespace std::chrono;
  constexpr int kFirstYear = 1980;
  const auto moment =
      std::clamp<sys_seconds>(sys_seconds(seconds(since_1970)), sys_days(year(kFirstYear) / 1 / 1),
                              sys_days(year(2107) / 1 / 1));
  const year_month_day date(floor<days>(moment));
  const hh_mm_ss clock(moment - floor<days>(moment));
  const auto years = static_cast<unsigned>(static_cast<int>(date.year()) - kFirstYear);
  return {
      clock.hours().count() << 11 | clock.minutes().count() << 5 | clock.seconds().count() / 2,
      years << 9 | static_cast<unsigned>(date.month()) << 5 | static_cast<unsigned>(date.day())};
}

std::string read_source(zip_source_t* source) {
  zip_stat_t stat;
  check(zip_source_stat(source, &stat) == 0 && zip_source_open(source) == 0);
  std::string bytes(stat.size, '\0');
  check(zip_source_read(source, bytes.data(), bytes.size()) == std::ssize(bytes));
  zip_source_close(source);
  return bytes;
}

}  // namespace

std::string Zipper::libraries() {
  return std::string(LIBDEFLATE_VERSION_STRING " ") + zip_libzip_version();
}

// The largest go first, so that no core is left with one at the end.
void Zipper::deflate_new(const ZipFiles& files) {
  std::vector<std::pair<uint64_t, const pipeline::Content*>> due;
  for (const auto& [path, content] : files) {
    if (deflated_.try_emplace(content.hash).second) due.emplace_back(size_of(content), &content);
  }
  std::ranges::sort(due, std::greater());
  for_each_("compressing", due.size(), [&](size_t i) {
    deflated_.at(due[i].second->hash) = deflate(bytes_of(*due[i].second));
  });
}

std::string Zipper::zip(const ZipFiles& files, int64_t seconds) {
  deflate_new(files);
  std::deque<Reading> readings;
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> buffer(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  check(archive != nullptr);
  zip_source_keep(buffer.get());
  const auto stamp = [&, time = dos_time(seconds)](zip_int64_t index, zip_uint32_t mode) {
    check(index >= 0);
    const auto entry = static_cast<zip_uint64_t>(index);
    check(zip_file_set_external_attributes(archive.get(), entry, 0, ZIP_OPSYS_UNIX, mode << 16) ==
          0);
    check(zip_file_set_dostime(archive.get(), entry, time.first, time.second, 0) == 0);
  };
  std::set<std::string> folders;
  for (const auto& [path, content] : files) {
    for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const auto [folder, added] = folders.insert(path.substr(0, end));
      if (added) stamp(zip_dir_add(archive.get(), folder->c_str(), 0), kFolderMode);
    }
    readings.push_back({deflated_.at(content.hash)});
    zip_source_t* source = zip_source_function(archive.get(), serve, &readings.back());
    stamp(zip_file_add(archive.get(), path.c_str(), source, 0), kFileMode);
  }
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  return read_source(buffer.get());
}

}  // namespace wowlua::output
