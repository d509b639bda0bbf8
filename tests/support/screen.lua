-- Gives the frames of widgets.lua their types, their places on a screen of 1200 by 900, and fonts.

local BASES = {
  Frame = "Region", Texture = "Region", FontString = "Region", CheckButton = "Button",
}
local LOOKS = [[SetMovable SetResizable SetResizeBounds SetClampedToScreen SetUserPlaced SetAlpha
  EnableMouseWheel SetNormalTexture SetPushedTexture SetTextColor SetFont]]

-- How far across and up a region one of its points lies, from 0 to 1.
local function fractions(point)
  return point:find("LEFT") and 0 or point:find("RIGHT") and 1 or 0.5,
    point:find("BOTTOM") and 0 or point:find("TOP") and 1 or 0.5
end

local function addTypes(G, Widget)
  local create, members = G.CreateFrame, {}
  function G.CreateFrame(kind, name, parent, template)
    local widget = create(kind, name, parent, template)
    widget.template, widget.globalName, members[#members + 1] = template, name, widget
    return widget
  end
  function Widget:GetName() return self.globalName end
  function Widget:IsForbidden() return self.forbidden == true end
  function Widget:IsObjectType(wanted)
    assert(not self.forbidden, "the frame is forbidden")
    local kind = self.kind
    while kind ~= wanted and kind ~= "Region" do kind = BASES[kind] or "Frame" end
    return kind == wanted
  end
  local function held(parent, frames)
    local found = {}
    for _, widget in ipairs(members) do
      local isFrame = widget.kind ~= "Texture" and widget.kind ~= "FontString"
      if widget.parent == parent and isFrame == frames then found[#found + 1] = widget end
    end
    return unpack(found)
  end
  function Widget:GetChildren() return held(self, true) end
  function Widget:GetRegions() return held(self, false) end
end

local function addPlaces(Widget, G)
  local function also(name, fn)
    local record = Widget[name]
    Widget[name] = function(...)
      record(...)
      fn(...)
    end
  end
  also("SetSize", function(self, width, height) self.size = { width + 0, height + 0 } end)
  also("ClearAllPoints", function(self) self.anchor = nil end)
  -- Only the newest anchor counts.
  also("SetPoint", function(self, point, to, toPoint, x, y)
    if type(to) == "number" then to, toPoint, x, y = nil, nil, to, toPoint end
    self.anchor = { point, to or self.parent or G.UIParent, toPoint or point, x or 0, y or 0 }
  end)
  function Widget:GetNumPoints() return self.anchor and 1 or 0 end
  function Widget:GetPoint() return unpack(self.anchor) end
  function Widget:GetWidth() return self.size and self.size[1] or 140 end
  function Widget:GetHeight() return self.size and self.size[2] or 140 end
  function Widget:SetScale(scale) self.scaled = scale + 0 end
  function Widget:GetScale() return self.scaled or 1 end
  function Widget:GetEffectiveScale()
    return self:GetScale() * (self.parent and self.parent:GetEffectiveScale() or 1)
  end
  function Widget:GetRect()
    local width, height, scale = self:GetWidth(), self:GetHeight(), self:GetEffectiveScale()
    if self == G.UIParent then return 0, 0, width, height end
    if not self.anchor then return nil end
    local point, to, toPoint, x, y = unpack(self.anchor)
    local left, bottom, toWidth, toHeight = to:GetRect()
    local ratio = to:GetEffectiveScale() / scale
    local across, up = fractions(point)
    local toAcross, toUp = fractions(toPoint)
    return (left + toWidth * toAcross) * ratio + x - width * across,
      (bottom + toHeight * toUp) * ratio + y - height * up, width, height
  end
  function Widget:GetFrameStrata() return (self.last.SetFrameStrata or { "MEDIUM" })[1] end
  function Widget:GetFrameLevel() return (self.last.SetFrameLevel or { 1 })[1] end
  G.UIParent:SetSize(1200, 900)
end

local function addMouse(game, G, Widget)
  function Widget:StartMoving() self.held = assert(self.last.SetMovable) and "moving" end
  function Widget:StartSizing() self.held = assert(self.last.SetResizable) and "sizing" end
  function Widget:StopMovingOrSizing() self.held = nil end
  -- Moves the cursor, in the frame's own units, while the frame may be following it.
  function game.pull(frame, dx, dy)
    if not frame.held then return end
    local left, bottom, width, height = frame:GetRect()
    if frame.held == "sizing" then frame.size, dx = { width + dx, height - dy }, 0 end
    frame.anchor = { "BOTTOMLEFT", G.UIParent, "BOTTOMLEFT", left + dx, bottom + dy }
  end
  function game.drag(frame, dx, dy, handle)
    (handle or frame):Run("OnDragStart", "LeftButton")
    game.pull(frame, dx, dy);
    (handle or frame):Run("OnDragStop")
  end
  function G.IsShiftKeyDown() return game.key == "SHIFT" end
  function G.IsControlKeyDown() return game.key == "CTRL" end
  function G.IsAltKeyDown() return game.key == "ALT" end
end

return function(game, G)
  local Widget = getmetatable(G.UIParent).__index
  for name in LOOKS:gmatch("%S+") do
    Widget[name] = function(self, ...) self.last[name] = { ... } end
  end
  function Widget:Show()
    if self.shown then return end
    self.shown = true
    self:Run("OnShow")
  end
  function Widget.GetFont() return "Fonts\\FRIZQT__.TTF", 12, "" end
  function Widget:SetFontString(caption) self.caption = caption end
  function Widget:GetFontString() return self.caption end
  addTypes(G, Widget)
  addPlaces(Widget, G)
  addMouse(game, G, Widget)
end
