#include "syntax/lua_heap.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

namespace wowlua::syntax {
namespace {

// Steps of 16 bytes up to 256, then powers of two, as Lua's arrays grow.
size_t class_of(size_t size) {
  return size <= 256 ? (size + 15) / 16 : 8 + static_cast<size_t>(std::bit_width(size - 1));
}

size_t size_of_class(size_t index) { return index <= 16 ? index * 16 : size_t{1} << (index - 8); }

}  // namespace

// Makes a new block when `block` is null. On failure, the old one stays.
void* LuaHeap::resize_large(void* block, size_t size) {
  Large* old = block != nullptr ? static_cast<Large*>(block) - 1 : nullptr;
  auto* large = static_cast<Large*>(std::realloc(old, sizeof(Large) + size));
  if (large == nullptr) return nullptr;
  if (block == nullptr) *large = {large_, &large_};
  *large->link = large;
  if (large->next != nullptr) large->next->link = &large->next;
  return large + 1;
}

void* LuaHeap::allocate(size_t size) {
  if (size > kLargestSmall) return resize_large(nullptr, size);
  const size_t index = class_of(size);
  if (Free* block = free_[index]) {
    free_[index] = block->next;
    return block;
  }
  size = size_of_class(index);
  if (room_ < size) {
    // No exception may pass through Lua's C frames.
    try {
      if (pages_used_ == pages_.size()) pages_.push_back(std::make_unique_for_overwrite<Page>());
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    top_ = reinterpret_cast<char*>(pages_[pages_used_++].get());
    room_ = kPageSize;
  }
  room_ -= size;
  top_ += size;
  return top_ - size;
}

void LuaHeap::release(void* block, size_t size) {
  if (size > kLargestSmall) {
    Large* large = static_cast<Large*>(block) - 1;
    *large->link = large->next;
    if (large->next != nullptr) large->next->link = large->link;
    std::free(large);
  } else {
    Free*& head = free_[class_of(size)];
    head = new (block) Free{head};
  }
}

void* LuaHeap::reallocate(void* heap, void* block, size_t old_size, size_t new_size) {
  LuaHeap& self = *static_cast<LuaHeap*>(heap);
  if (block == nullptr) return new_size != 0 ? self.allocate(new_size) : nullptr;
  if (std::min(old_size, new_size) > kLargestSmall) return self.resize_large(block, new_size);
  if (class_of(old_size) == class_of(new_size)) return block;
  void* moved = nullptr;
  if (new_size != 0) {
    moved = self.allocate(new_size);
    if (moved == nullptr) return nullptr;
    std::memcpy(moved, block, std::min(old_size, new_size));
  }
  self.release(block, old_size);
  return moved;
}

void LuaHeap::reset() {
  while (large_ != nullptr) release(large_ + 1, kLargestSmall + 1);
  pages_.resize(std::min(pages_.size(), kPagesKept));
  pages_used_ = room_ = 0;
  free_ = {};
}

}  // namespace wowlua::syntax
