#include <fcntl.h>
#include <unistd.h>

#include <string>

#include "disk/disk.h"
#include "support/diagnostic.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

namespace wowlua::test {

TEST_CASE("a listing that breaks off is an error, and not a shorter listing", "[writer]") {
  const std::string root = make_temporary_folder();
  put_file(root + "/a.lua", "");
  // The listing gets the lowest free descriptor, which the visit then turns into a file's.
  const int file = open((root + "/a.lua").c_str(), O_PATH | O_CLOEXEC);
  const int next = dup(file);
  close(next);
  CHECK_THROWS_AS(disk::each_entry(root, [&](std::string_view, disk::Kind) { dup2(file, next); }),
                  Failure);
  close(file);
  disk::remove_tree(root);
}

}  // namespace wowlua::test
