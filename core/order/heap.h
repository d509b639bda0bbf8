#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "order/pair_table.h"
#include "syntax/names.h"

namespace wowlua::order {

using namespace syntax;

// The tables, functions and strings that exist while an addon loads, and the places that hold them.
//
// The order of the files is not known yet, so a place has no single value. It has the set of all
// that any file may put there, and that set only grows. A place remembers who has read it, and when
// it grows they are listed in `stale`, to look again.
class Heap {
 public:
  using ThingId = uint32_t;  // 0 is none
  using SlotId = uint32_t;   // 0 is none
  using Reader = uint32_t;
  using Things = std::vector<ThingId>;  // sorted

  struct Thing {
    enum class Kind : uint8_t { Table, Function, Text };

    Kind kind = Kind::Table;
    bool foreign = false;  // a table of the game or of another addon
    bool opaque = false;   // it may have fields that no summary shows
    bool unknown = false;  // the result of a call that we cannot see; it need not be a table
    bool is_class = false;
    bool layered = false;   // many files are meant to set the same fields, as translations do
    bool optional = false;  // a callback or a hook: code that calls it would also run without it
    uint8_t depth = 0;      // of a foreign table, below the last one that is known
    uint32_t id = 0;        // a function's number, or a string's word
    uint32_t scope = 0;     // the call that made a function, and has its upvalues
    NameId as_key = 0;      // the word that stands for it as a key, if it has been one
    ThingId twin = 0;       // the same function with `optional` reversed, if that has been needed
  };

  // A field of a table, or a variable of a call.
  struct Slot {
    Things things;
    std::vector<Reader> readers;
    ThingId table = 0;
    NameId key = kNoName;
    ThingId implied = 0;  // the one table that stands for all of `X = X or {}`, or for the game's
    bool defined = false;
    bool hooked = false;
  };

  Heap() : things_(1), slots_(1) {}

  ThingId add(const Thing& thing);
  Thing& thing(ThingId id) { return things_[id]; }
  const Thing& thing(ThingId id) const { return things_[id]; }
  size_t thing_count() const { return things_.size(); }

  // These two make the slot if it is new.
  SlotId field(ThingId table, NameId key);
  SlotId variable(uint32_t call, uint32_t number);
  Slot& slot(SlotId id) { return slots_[id]; }
  const Slot& slot(SlotId id) const { return slots_[id]; }
  size_t slot_count() const { return slots_.size(); }

  const Things& read(SlotId id, Reader reader);
  void store(SlotId id, const Things& more);
  void raise(SlotId id, bool Slot::* flag);
  // Adds `more` to `things`, and tells whether any was new.
  bool join(Things& things, const Things& more);

  std::vector<Reader> stale;  // may have repeats
  uint64_t steps = 0;         // the work done, which the callers add to

 private:
  void changed(Slot& slot);

  // Deques, so that references stay valid while more are added.
  std::deque<Thing> things_;
  std::deque<Slot> slots_;
  PairTable fields_{0};
  PairTable variables_{0};
};

}  // namespace wowlua::order
