-- Items and spells that arrive from a server, and the client's colors and formats.

local function addItems(game, G)
  local cached = {}
  -- By id: { name, quality, price }.
  game.items, game.requests = {}, {}
  local function idOf(item)
    for id, data in pairs(game.items) do
      local named = data.name == item and cached[id]
      if id == item or named or tostring(item):find("item:" .. id .. "%f[%D]") then return id end
    end
    return nil
  end
  G.C_Item = { GetItemInfoInstant = idOf }
  function G.C_Item.DoesItemExistByID(id) return game.items[id] ~= nil end
  function G.C_Item.RequestLoadItemDataByID(id) game.requests[#game.requests + 1] = id end
  function G.C_Item.GetItemInfo(item)
    local id = idOf(item)
    if not cached[id] then return nil end
    local data = game.items[id]
    return data.name, "|Hitem:" .. id .. "|h[" .. data.name .. "]|h", data.quality or 1, 10, 5,
      "Trade Goods", "Metal", 20, "", 1234, data.price or 0, 7, 8, 0, 2, "more"
  end
  function game.deliver(id, success, event)
    cached[id] = success ~= false
    game.fire(event or "ITEM_DATA_LOAD_RESULT", id, cached[id])
  end
  function game.forget(id) cached[id] = nil end
end

local function addSpells(game, G)
  -- By id: { name, cached, cooldown, charges }.
  game.spells = {}
  local function getter(key)
    return function(id) return game.spells[id] and game.spells[id][key] end
  end
  G.C_Spell = {
    GetSpellName = getter("name"), GetSpellTexture = getter("icon"), GetSpellLink = getter("link"),
    GetSpellDescription = getter("description"), GetSpellInfo = getter("info"),
    GetSpellCooldown = getter("cooldown"), GetSpellCharges = getter("charges"),
    IsSpellDataCached = getter("cached"), RequestLoadSpellData = G.C_Item.RequestLoadItemDataByID,
  }
  function G.C_Spell.DoesSpellExist(id) return game.spells[id] ~= nil end
end

local function addText(G)
  function G.CreateColor(r, g, b, a) return { r = r, g = g, b = b, a = a } end
  G.RAID_CLASS_COLORS = { MAGE = G.CreateColor(0.25, 0.78, 0.92) }
  G.ITEM_QUALITY_COLORS = { [0] = G.CreateColor(0.6, 0.6, 0.6), G.CreateColor(1, 1, 1) }
  G.GOLD_AMOUNT, G.SILVER_AMOUNT, G.COPPER_AMOUNT = "%d Gold", "%d Silver", "%d Copper"
  function G.BreakUpLargeNumbers(number)
    if G.issecretvalue(number) then return G.secret("string") end
    return (tostring(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
  end
  -- These show their call, since the client's wording is not the library's.
  for name in ([[SecondsToTime SecondsToClock FormatShortDate GetMoneyString
    AbbreviateNumbers]]):gmatch("%S+") do
    G[name] = function(...) return name .. G.show({ ... }) end
  end
  function G.date(format, at) return os.date("!" .. format, at or 86400 * 365) end
end

return function(game, G)
  addItems(game, G)
  addSpells(game, G)
  addText(G)
end
