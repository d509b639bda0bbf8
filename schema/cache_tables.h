#pragma once

#include <cstdint>
#include <string_view>

namespace wowlua {

// A cache of an older version is emptied; one of a newer version is left alone.
constexpr int64_t kCacheVersion = 1;

constexpr std::string_view kCacheTables = R"sql(
DROP TABLE IF EXISTS entries;
DROP TABLE IF EXISTS blobs;
CREATE TABLE blobs (
  hash BLOB PRIMARY KEY,     -- of the bytes before compression
  data BLOB NOT NULL         -- zstd
);
CREATE TABLE entries (
  key BLOB PRIMARY KEY,      -- of the pass, the tool and all that the pass read
  blob BLOB NOT NULL,
  checksum INTEGER NOT NULL, -- of key and blob
  used INTEGER NOT NULL      -- microseconds since 1970
) WITHOUT ROWID;
)sql";

}  // namespace wowlua
