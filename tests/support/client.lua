-- Loads an addon much as the game does: lua5.1 client.lua TOC "standard mainline enUS"
-- The second argument is the client's game type, family and locale.

local toc = arg[1]
local walkToc = dofile(arg[0]:match("^(.*)/") .. "/toc.lua")
local game, family, locale = arg[2]:match("(%S+) (%S+) (%S+)")
local name, namespace = toc:match("([^/]+)/[^/]+$"), {}
_G.WOW_PROJECT_ID = ({ standard = 1, vanilla = 2, mists = 19 })[game]
_G.bit = dofile(arg[0]:match("^(.*)/") .. "/bit.lua")
_G.arg = nil

function _G.geterrorhandler()
  return function(message) print("error: " .. tostring(message)) end
end
function _G.debugstack() return "" end

local function run(code, label, ...)
  local chunk, problem = loadstring(code, label)
  if chunk then
    local ok, message = pcall(chunk, ...)
    problem = not ok and message
  end
  if problem then _G.geterrorhandler()(problem) end
end

walkToc(toc, { game = game, family = family, locale = locale }, function(code, label, isFile)
  if isFile then run(code, label, name, namespace) else run(code, label) end
end)
