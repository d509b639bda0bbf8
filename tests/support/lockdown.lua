-- What the client keeps from addons: protected frames and state drivers in combat, and on Retail
-- some events. As in the game, an attempt raises nothing; here it prints a line.

local PROTECTED = [[Show Hide SetPoint SetAllPoints ClearAllPoints SetSize SetWidth SetHeight
  SetScale SetAttribute SetFrameStrata SetFrameLevel SetClampedToScreen SetMovable SetResizable
  StartMoving StartSizing StopMovingOrSizing EnableMouse EnableMouseWheel RegisterForDrag]]
local RESTRICTED = {
  COMBAT_LOG_EVENT = true, COMBAT_LOG_EVENT_UNFILTERED = true, TUTORIAL_COMBAT_EVENT = true,
  UNIT_PING_PIN_ADDED = true, UNIT_PING_PIN_REMOVED = true,
}

local function addDrivers(game, G, unprotected)
  local drivers = {}
  -- The only conditions are `combat` and `nocombat`.
  function G.SecureCmdOptionParse(conditional)
    for clause in conditional:gmatch("[^;]+") do
      local condition, value = clause:match("^ *%[?(%a*)%] *(.-) *$")
      if not condition then return clause:match("^ *(.-) *$") end
      if (condition == "combat") == game.lockdown then return value end
    end
    return nil
  end
  local function drive(frame, state, conditional)
    local value = G.SecureCmdOptionParse(conditional)
    if state == "visibility" then
      if value then unprotected[value == "show" and "Show" or "Hide"](frame) end
    elseif value ~= frame:GetAttribute("state-" .. state) then
      unprotected.SetAttribute(frame, "state-" .. state, value)
    end
  end
  function G.RegisterStateDriver(frame, state, conditional)
    if game.lockdown then return print("blocked: RegisterStateDriver") end
    drivers[frame] = drivers[frame] or {}
    drivers[frame][state] = conditional
    if conditional then drive(frame, state, conditional) end
  end
  function G.UnregisterStateDriver(frame, state) G.RegisterStateDriver(frame, state, nil) end
  return function()
    for frame, states in pairs(drivers) do
      for state, conditional in pairs(states) do drive(frame, state, conditional) end
    end
  end
end

return function(game, G, events)
  local Widget, unprotected = getmetatable(G.UIParent).__index, {}
  function Widget:IsProtected() return (self.template or ""):find("^Secure") ~= nil end
  function Widget:GetAttribute(name) return self.attributes and self.attributes[name:lower()] end
  function Widget:SetAttribute(name, value)
    self.attributes = self.attributes or {}
    self.attributes[name:lower()] = value
    self:Run("OnAttributeChanged", name:lower(), value)
  end
  for name in PROTECTED:gmatch("%S+") do
    unprotected[name] = Widget[name]
    Widget[name] = function(self, ...)
      if game.lockdown and self:IsProtected() then return print("blocked: " .. name) end
      return unprotected[name](self, ...)
    end
  end

  for name in pairs(RESTRICTED) do events[name] = true end
  for _, name in ipairs({ "RegisterEvent", "RegisterUnitEvent" }) do
    local register = Widget[name]
    Widget[name] = function(self, event, ...)
      if G.WOW_PROJECT_ID == 1 and RESTRICTED[event] then return print("forbidden: " .. event) end
      return register(self, event, ...)
    end
  end

  local runDrivers = addDrivers(game, G, unprotected)
  game.lockdown = false
  function G.InCombatLockdown() return game.lockdown end
  -- Each of the two events comes outside the lockdown.
  function game.enterCombat()
    game.fire("PLAYER_REGEN_DISABLED")
    game.lockdown = true
    runDrivers()
  end
  function game.leaveCombat()
    game.lockdown = false
    runDrivers()
    game.fire("PLAYER_REGEN_ENABLED")
  end
end
