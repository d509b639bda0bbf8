-- The frames of game.lua. A method that is not here does not exist, so a misspelled one fails.

local LOOKS = [[SetSize SetWidth SetHeight SetAllPoints ClearAllPoints SetFrameStrata SetFrameLevel
  EnableMouse RegisterForClicks RegisterForDrag SetHighlightTexture SetMultiLine SetFontObject
  SetScrollChild SetAutoFocus SetMaxLetters HighlightText SetFocus ClearFocus SetOwner SetPoint
  SetTexture SetColorTexture SetVertexColor]]

return function(game, G, events)
  local Widget, all = {}, {}

  -- These only record their arguments, in `widget.last`.
  for name in LOOKS:gmatch("%S+") do
    Widget[name] = function(self, ...) self.last[name] = { ... } end
  end

  function G.CreateFrame(kind, name, parent)
    local widget = setmetatable(
      { kind = kind, parent = parent, shown = true, last = {}, scripts = {}, events = {} },
      { __index = Widget })
    all[#all + 1] = widget
    if name then G[name] = widget end
    return widget
  end
  function Widget:CreateTexture() return G.CreateFrame("Texture", nil, self) end
  function Widget:CreateFontString() return G.CreateFrame("FontString", nil, self) end

  function Widget:Run(script, ...)
    if self.scripts[script] then game.protect(self.scripts[script], self, ...) end
  end
  function Widget:SetScript(script, fn) self.scripts[script] = fn end
  function Widget:HookScript(script, fn)
    local first = self.scripts[script]
    self.scripts[script] = function(...)
      if first then first(...) end
      fn(...)
    end
  end

  function Widget:RegisterEvent(event)
    assert(events[event], "unknown event")
    self.events[event] = true
  end
  function Widget:RegisterUnitEvent(event, ...)
    assert(events[event] and select("#", ...) <= 2, "bad unit event")
    self.events[event] = { ... }
  end
  function Widget:UnregisterEvent(event)
    assert(events[event], "unknown event")
    self.events[event] = nil
  end

  function Widget:Show() self.shown = true end
  function Widget:Hide()
    if not self.shown then return end
    self.shown = false
    self:Run("OnHide")
  end
  function Widget:IsVisible() return self.shown and (not self.parent or self.parent:IsVisible()) end
  function Widget:Enable() self.disabled = false end
  function Widget:Disable() self.disabled = true end
  function Widget:GetText() return self.text or "" end
  function Widget:SetText(text)
    self.text = text
    self:Run("OnTextChanged", false)
  end
  function Widget.AddLine(_, line) print("tooltip: " .. line) end
  function Widget.GetStringHeight() return 12 end
  function Widget.GetWidth() return 140 end
  function Widget.GetHeight() return 140 end
  function Widget.GetCenter() return 500, 500 end
  function Widget.GetEffectiveScale() return 1 end

  for name in ("UIParent Minimap GameTooltip"):gmatch("%S+") do G.CreateFrame("Frame", name) end
  function G.GetCursorPosition() return unpack(game.cursor) end

  function game.listeners(event)
    local found = {}
    for _, widget in ipairs(all) do
      if widget.events[event] then found[#found + 1] = widget end
    end
    return found
  end

  function game.fire(event, ...)
    for _, widget in ipairs(game.listeners(event)) do
      local units, unit = widget.events[event], ...
      if units == true or (units and (units[1] == unit or units[2] == unit)) then
        widget:Run("OnEvent", event, ...)
      end
    end
  end

  -- The first visible widget of a kind, with this text if one is given.
  function game.find(kind, text)
    for _, widget in ipairs(all) do
      if widget.kind == kind and widget:IsVisible() and (not text or widget.text == text) then
        return widget
      end
    end
    return nil
  end

  function game.click(caption)
    local button = assert(game.find("Button", caption), "no such button")
    if not button.disabled then button:Run("OnClick", "LeftButton") end
  end

  function game.write(text)
    local box = assert(game.find("EditBox"), "no edit box")
    box.text = text
    box:Run("OnTextChanged", true)
  end

  function game.escape()
    for _, name in ipairs(G.UISpecialFrames) do G[name]:Hide() end
  end
end
