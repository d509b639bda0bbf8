-- The game's `bit`. Unlike LuaBitOp, it truncates its operands and gives unsigned results.

local function unsigned(n) return math.modf(n) % 2^32 end

-- `keep` tells for how many set bits among two the result has one.
local function bitwise(keep)
  return function(first, ...)
    local result = unsigned(first)
    for i = 1, select("#", ...) do
      local x, y = result, unsigned((select(i, ...)))
      result = 0
      for n = 0, 31 do
        if keep[math.floor(x / 2^n) % 2 + math.floor(y / 2^n) % 2] then result = result + 2^n end
      end
    end
    return result
  end
end

return {
  band = bitwise({ [2] = true }),
  bor = bitwise({ true, true }),
  bxor = bitwise({ true }),
  bnot = function(a) return 2^32 - 1 - unsigned(a) end,
  lshift = function(a, n) return unsigned(unsigned(a) * 2^(unsigned(n) % 32)) end,
  rshift = function(a, n) return math.floor(unsigned(a) / 2^(unsigned(n) % 32)) end,
}
