-- Coins. Copyright the wowlua authors, under the MIT license.

local _, ns = ...

function ns.formatCoins(copper)
  local sign = copper < 0 and "-" or ""
  copper = math.abs(copper)
  return ("%s%dg %ds %dc"):format(sign, copper / 10000, copper / 100 % 100, copper % 100)
end
