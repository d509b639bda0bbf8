-- A model of the game client, for tests of the standard library:
--   lua5.1 game.lua TOC SCRIPT
-- The script gets `play`, which starts a session. Each session has globals of its own, and saved
-- variables pass from one to the next as text.

local toc, script = arg[1], arg[2]
local here = arg[0]:match("^(.*)/")
local addWidgets = dofile(here .. "/widgets.lua")
local addScreen = dofile(here .. "/screen.lua")
local addLockdown = dofile(here .. "/lockdown.lua")
local addData = dofile(here .. "/data.lua")
local walkToc = dofile(here .. "/toc.lua")
local addon = toc:match("([^/]+)/[^/]+$")

local EVENTS = {}
for name in ([[ADDON_LOADED PLAYER_LOGIN PLAYER_ENTERING_WORLD PLAYER_LOGOUT BAG_UPDATE
  MERCHANT_SHOW MERCHANT_CLOSED PLAYER_MONEY UNIT_HEALTH UNIT_AURA PLAYER_REGEN_DISABLED
  PLAYER_REGEN_ENABLED ITEM_DATA_LOAD_RESULT GET_ITEM_INFO_RECEIVED SPELL_DATA_LOAD_RESULT
  EDIT_MODE_LAYOUTS_UPDATED BAG_UPDATE_DELAYED]]):gmatch("%S+") do
  EVENTS[name] = true
end

local CLIENTS = {
  standard = { project = 1, family = "mainline" },
  vanilla = { project = 2, family = "classic" },
}

-- A secret raises at all that Lua lets a metatable see, except that it may be joined to a text,
-- which gives another. Testing one for equality with a plain value calls nothing, so tests also
-- check what reaches a table key or the chat.
local Secret = newproxy(true)
for _, name in ipairs({ "index", "newindex", "call", "eq", "lt", "le", "add", "sub", "mul", "div",
  "mod", "pow", "unm", "len", "tostring" }) do
  getmetatable(Secret)["__" .. name] = function() error("a secret was used: " .. name, 2) end
end
local secretTypes = {}

local function secret(kind)
  local value = newproxy(Secret)
  secretTypes[value] = kind or "number"
  return value
end
getmetatable(Secret).__concat = function() return secret("string") end

-- Lua source for a value, with its keys in order.
local function show(value)
  if secretTypes[value] then return "SECRET" end
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local items, fields = {}, {}
  for i, item in ipairs(value) do items[i] = show(item) end
  for key, item in pairs(value) do
    if not items[key] then
      local plain = type(key) == "string" and key:find("^[%a_][%w_]*$")
      fields[#fields + 1] = (plain and key or "[" .. show(key) .. "]") .. "=" .. show(item)
    end
  end
  table.sort(fields)
  for _, field in ipairs(fields) do items[#items + 1] = field end
  return "{" .. table.concat(items, ",") .. "}"
end

local function addTimers(game, G)
  local timers, now = {}, 1000
  local function start(seconds, fn, count)
    assert(type(seconds) == "number" and seconds >= 0, "bad timer duration")
    local timer = { due = now + seconds, every = seconds, fn = fn, left = count }
    function timer.Cancel() timer.cancelled = true end
    function timer.IsCancelled() return timer.cancelled == true end
    timers[#timers + 1] = timer
    return timer
  end
  G.C_Timer = {
    After = function(seconds, fn) start(seconds, function() fn() end, 1) end,
    NewTimer = function(seconds, fn) return start(seconds, fn, 1) end,
    NewTicker = function(seconds, fn, count) return start(seconds, fn, count or math.huge) end,
  }
  function G.GetTime() return now end
  function G.debugprofilestop() return now * 1000 end
  -- Lets time pass within one frame.
  function G.Spend(ms) now = now + ms / 1000 end

  function game.wait(seconds)
    local finish = now + seconds
    while true do
      local first
      for _, timer in ipairs(timers) do
        local live = not timer.cancelled and timer.left > 0
        if live and timer.due <= finish and (not first or timer.due < first.due) then
          first = timer
        end
      end
      if not first then break end
      now = math.max(now, first.due)
      first.left, first.due = first.left - 1, first.due + first.every
      game.protect(first.fn, first)
    end
    now = finish
  end
end

local function addLua(game, G, options)
  for name in ([[assert error getmetatable ipairs math next pairs pcall rawequal rawget rawset
    select setmetatable string table tonumber tostring unpack xpcall collectgarbage
    coroutine]]):gmatch("%S+") do
    G[name] = _G[name]
  end
  if not options.stockXpcall then
    function G.xpcall(fn, onError, ...)
      local count, arguments = select("#", ...), { ... }
      return xpcall(function() return fn(unpack(arguments, 1, count)) end, onError)
    end
  end
  function G.type(value) return secretTypes[value] or type(value) end
  function G.issecretvalue(value) return secretTypes[value] ~= nil end
  function G.canaccesstable(value) return not game.closed[value] end
  if options.noSecrets then G.issecretvalue, G.canaccesstable = nil, nil end
  function G.debugstack(level) return debug.traceback("", level) end
  local function handler(text)
    print("error: " .. (options.details and text or text:gsub(" %b[]", "")))
  end
  function G.geterrorhandler() return handler end
  function G.hooksecurefunc(target, key, hook)
    if type(target) == "string" then target, key, hook = G, target, key end
    local original = assert(target[key], "hooksecurefunc: no such function")
    target[key] = function(...)
      local results = { original(...) }
      hook(...)
      return unpack(results)
    end
  end
  G._G, G.print, G.show, G.secret = G, print, show, secret
end

local function addApi(game, G, options)
  local loaded = {}
  if not options.noEventUtils then
    G.C_EventUtils = { IsEventValid = function(name) return EVENTS[name] == true end }
  end
  G.C_AddOns = {
    IsAddOnLoaded = function(name) return loaded[name] == true, loaded[name] == true end,
  }
  function G.IsLoggedIn() return game.loggedIn end
  function G.GetLocale() return options.locale or "enUS" end
  G.DEFAULT_CHAT_FRAME = { AddMessage = function(_, line) print("chat: " .. line) end }
  G.SlashCmdList, G.UISpecialFrames = {}, {}
  G.ACCEPT, G.CANCEL, G.CLOSE = "Accept", "Cancel", "Close"
  G.WOW_PROJECT_ID = CLIENTS[options.flavor or "standard"].project

  function game.loadAddon(name)
    loaded[name] = true
    game.fire("ADDON_LOADED", name)
  end
  function game.login()
    game.loggedIn = true
    game.fire("PLAYER_LOGIN")
    game.fire("PLAYER_ENTERING_WORLD", true, false)
  end
  function game.type(line)
    local command, message = line:match("^(%S+) ?(.*)$")
    for key, handler in pairs(G.SlashCmdList) do
      local i = 1
      while G["SLASH_" .. key .. i] do
        if G["SLASH_" .. key .. i]:lower() == command:lower() then return handler(message) end
        i = i + 1
      end
    end
    print("no such command")
  end
  -- Runs the body that Bindings.xml has for a binding.
  function game.press(name, keystate)
    local file = assert(io.open(toc:match("^.*/") .. "Bindings.xml"))
    local body = file:read("*a"):match('<Binding name="' .. name .. '"[^>]*>([^<]*)')
    file:close()
    setfenv(assert(loadstring("local keystate = ... " .. body)), G)(keystate)
  end
end

-- Options: `saved` (Lua source), `flavor`, `locale`, `loggedIn`, `noEventUtils`, `noSecrets`,
-- `stockXpcall`, `ignoreConditions`, `before` (is given the globals), `stop`, to leave the events
-- to the caller, and `details`, to see the brackets that a debug build adds to an error.
local function play(options)
  options = options or {}
  local G = {}
  local game = { G = G, ns = {}, closed = {}, loggedIn = options.loggedIn or false }
  function game.protect(fn, ...)
    local ok, problem = pcall(fn, ...)
    if not ok then print("uncaught: " .. tostring(problem)) end
  end
  addLua(game, G, options)
  addTimers(game, G)
  addApi(game, G, options)
  addWidgets(game, G, EVENTS)
  addScreen(game, G)
  addLockdown(game, G, EVENTS)
  addData(game, G)
  if options.before then options.before(G, game) end

  local given = {}
  for name in pairs(G) do given[name] = true end
  function game.newGlobals()
    local names = {}
    for name in pairs(G) do
      if not given[name] then names[#names + 1] = name end
    end
    for key in pairs(G.SlashCmdList) do names[#names + 1] = "SlashCmdList." .. key end
    table.sort(names)
    return table.concat(names, " ")
  end

  local function restore() setfenv(assert(loadstring(options.saved or "")), G)() end
  local fields = walkToc(toc, {}, function() end)
  local early = fields.LoadSavedVariablesFirst == "1"
  if early then restore() end
  local flavor = options.flavor or "standard"
  local client = { game = flavor, family = CLIENTS[flavor].family, locale = G.GetLocale() }
  client.everything = options.ignoreConditions
  walkToc(toc, client, function(code, label)
    game.protect(setfenv(assert(loadstring(code, label)), G), addon, game.ns)
  end)
  if not early then restore() end

  function game.logout()
    game.fire("PLAYER_LOGOUT")
    local lines = {}
    local names = (fields.SavedVariables or "") .. " " .. (fields.SavedVariablesPerCharacter or "")
    for name in names:gmatch("[%w_]+") do lines[#lines + 1] = name .. "=" .. show(G[name]) end
    return table.concat(lines, " ")
  end
  if not options.stop then
    game.loadAddon(addon)
    if not game.loggedIn then game.login() end
  end
  return game
end

-- Prints the message that a call raises.
local function refused(...)
  local ok, problem = pcall(...)
  print(ok and "not refused" or problem)
end

local offered = { play = play, show = show, secret = secret, refused = refused }
setfenv(assert(loadfile(script)), setmetatable(offered, { __index = _G }))()
