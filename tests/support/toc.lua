-- Reads a TOC and its XML files as the game does. The function that this file returns calls
-- `run(code, label, isFile)` for each piece of Lua that `client` loads. It returns the `##` fields.
-- A client has a `game` type, a `family` and a `locale`; one with `everything` ignores conditions.

local function read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return (text:gsub("^\239\187\191", ""))
end

-- The path of a line that this client loads, or nil.
local function decide(line, client)
  local wanted = true
  line = line:gsub("%s*%[AllowLoad%a+:? ([^%]]*)%]", function(values)
    local listed = {}
    for value in values:gmatch("%w+") do listed[value] = true end
    wanted = wanted and (listed[client.game] or listed[client.family] or listed[client.locale])
    return ""
  end)
  local variables = { Game = client.game:gsub("^.", string.upper), TextLocale = client.locale }
  return (wanted or client.everything) and line:gsub("%[(%a+)%]", variables):gsub("\\", "/") or nil
end

return function(toc, client, run)
  local root, name = toc:match("^(.*/([^/]+)/)[^/]+$")

  local function load(folder, line)
    local path = decide(line, client)
    if not path then return end
    path = read(root .. folder .. path) and folder .. path or path
    local text = read(root .. path)
    if not text then return print("missing: " .. path) end
    if not path:lower():match("%.xml$") then
      return run(text, "@Interface/AddOns/" .. name .. "/" .. path, true)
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

  local fields = {}
  for line in assert(read(toc), "no such TOC"):gmatch("[^\r\n]+") do
    local key, value = line:match("^## ([^:]+): (.*)")
    if key then fields[key] = value end
    if line:sub(1, 1) ~= "#" and client.game then load("", line) end
  end
  return fields
end
