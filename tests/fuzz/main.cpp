// libFuzzer's entry points. Run as `fuzz CORPUS [options]`; the folder's name picks the target.

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/targets.h"

namespace {
void (*check)(std::string_view);
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[1];
  for (const wowlua::test::FuzzTarget& target : wowlua::test::fuzz_targets()) {
    if (corpus.filename() != target.name) continue;
    check = target.check;
    std::filesystem::create_directories(corpus);
    for (size_t i = 0; i < target.samples.size(); ++i) {
      std::ofstream(corpus / ("sample" + std::to_string(i)), std::ios::binary) << target.samples[i];
    }
  }
  if (check == nullptr) throw std::invalid_argument("there is no such fuzz target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  check({reinterpret_cast<const char*>(data), size});
  return 0;
}
