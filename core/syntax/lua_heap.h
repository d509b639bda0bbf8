#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace wowlua::syntax {

// Verifying a file takes a fresh Lua state, which makes many small allocations. This is the memory
// for one such state at a time. It is thrown away whole, so the state need not be closed, and its
// small blocks come from pages that the next state reuses.
class LuaHeap {
 public:
  // A lua_Alloc; `heap` is a LuaHeap.
  static void* reallocate(void* heap, void* block, size_t old_size, size_t new_size);
  // Frees every block.
  void reset();

 private:
  static constexpr size_t kPageSize = size_t{128} << 10;
  static constexpr size_t kLargestSmall = size_t{32} << 10;
  static constexpr size_t kPagesKept = 16;

  struct Free {
    Free* next;
  };
  // Precedes a block from malloc.
  struct Large {
    Large* next;
    Large** link;  // what points here
  };
  using Page = std::array<std::max_align_t, kPageSize / sizeof(std::max_align_t)>;

  void* allocate(size_t size);
  void release(void* block, size_t size);
  void* resize_large(void* block, size_t size);

  std::vector<std::unique_ptr<Page>> pages_;
  size_t pages_used_ = 0;
  char* top_ = nullptr;
  size_t room_ = 0;
  std::array<Free*, 32> free_{};  // by size class
  Large* large_ = nullptr;
};

}  // namespace wowlua::syntax
