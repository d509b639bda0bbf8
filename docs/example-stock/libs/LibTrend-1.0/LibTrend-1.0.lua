-- Tells how fast a number has changed since it was first seen.
-- luacheck: read globals LibStub GetTime
local lib = LibStub:NewLibrary("LibTrend-1.0", 1)
if not lib then return end

local SHORTEST_SPAN = 60

-- Returns a function that takes a key and its present value, and gives the change in an hour.
function lib.NewTracker()
  local starts = {}
  return function(key, value)
    starts[key] = starts[key] or { time = GetTime(), value = value }
    local span = GetTime() - starts[key].time
    if span < SHORTEST_SPAN then return 0 end
    return (value - starts[key].value) * 3600 / span
  end
end
