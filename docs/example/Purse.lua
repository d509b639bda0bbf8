local _, ns = ...

-- Each of these tells how much copper is in one place.
ns.purses = { GetMoney }

local function total()
  local copper = 0
  for _, purse in ipairs(ns.purses) do
    copper = copper + purse()
  end
  return copper
end

function Tally_OnEvent(frame, event)
  if event == "PLAYER_LOGIN" then
    TallyDB = { start = total() }
  end
  frame.text:SetText(ns.L.earned:format(ns.formatCoins(total() - TallyDB.start)))
end
