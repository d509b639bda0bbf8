-- Loads an addon much as the game does: lua5.1 client.lua TOC "standard mainline enUS"
-- The second argument is the client's game type, family and locale.

local toc = arg[1]
local game, family, locale = arg[2]:match("(%S+) (%S+) (%S+)")
local root, name = toc:match("^(.*/([^/]+))/[^/]+$")
local namespace = {}
_G.arg = nil
_G.WOW_PROJECT_ID = ({ standard = 1, vanilla = 2, mists = 19 })[game]
_G.bit = require("bit")

function _G.geterrorhandler()
  return function(message) print("error: " .. tostring(message)) end
end
function _G.debugstack() return "" end

local function read(path)
  local file = io.open(root .. "/" .. path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return (text:gsub("^\239\187\191", ""))
end

local function run(code, label, ...)
  local chunk, problem = loadstring(code, label)
  if chunk then
    local ok, message = pcall(chunk, ...)
    problem = not ok and message
  end
  if problem then _G.geterrorhandler()(problem) end
end

-- The path of a line that this client loads, or nil.
local function decide(line)
  local wanted = true
  line = line:gsub("%s*%[AllowLoad%a+:? ([^%]]*)%]", function(values)
    local listed = {}
    for value in values:gmatch("%w+") do listed[value] = true end
    wanted = wanted and (listed[game] or listed[family] or listed[locale])
    return ""
  end)
  local variables = { Game = game:gsub("^.", string.upper), TextLocale = locale }
  return wanted and line:gsub("%[(%a+)%]", variables):gsub("\\", "/") or nil
end

local function load(folder, line)
  local path = decide(line)
  if not path then return end
  path = read(folder .. path) and folder .. path or path
  local text = read(path)
  if not text then return print("missing: " .. path) end
  if not path:lower():match("%.xml$") then
    return run(text, "@Interface/AddOns/" .. name .. "/" .. path, name, namespace)
  end
  for tag, attributes, body in text:gsub("<!%-%-.-%-%->", ""):gmatch("<(%a+)([^>]*)>([^<]*)") do
    local file = attributes:match('file="([^"]*)"')
    if file then
      load(path:match("^.*/") or "", file)
    elseif tag == "Script" then
      run(body, path)
    elseif tag == "Frame" then
      print("frame " .. attributes:match('name="([^"]*)"'))
    end
  end
end

for line in assert(read(toc:match("[^/]+$")), "no such TOC"):gmatch("[^\r\n]+") do
  if line:sub(1, 1) ~= "#" then load("", line) end
end
