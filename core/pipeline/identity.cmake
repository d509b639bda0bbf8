# Writes a source file that holds a hash of all the code that decides a cached result, a zip's
# included. The hash goes into every cache key: a changed compiler misses, while a reinstalled one
# still hits.
file(GLOB_RECURSE sources ${ROOT}/core/* ${ROOT}/cache/* ${ROOT}/schema/* ${ROOT}/daemon/output/zip.*)
foreach(source IN LISTS sources)
  file(SHA1 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 identity "${VERSION}${hashes}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace wowlua {
std::string_view tool_identity() { return \"${identity}\"; }
}
")
