-- A stand-in for LibStub, the registry through which addons share libraries. Its version is lower
-- than the real one's, which therefore takes over wherever another addon brings it.
if _G.LibStub then return end

local stub = { minor = 1, libs = {}, minors = {} }

function stub:NewLibrary(name, version)
  version = tonumber(tostring(version):match("%d+"))
  local older = self.minors[name]
  if older and older >= version then return nil end
  self.libs[name], self.minors[name] = self.libs[name] or {}, version
  return self.libs[name], older
end

function stub:GetLibrary(name, optional)
  if not self.libs[name] and not optional then error("no library is named " .. name, 2) end
  return self.libs[name], self.minors[name]
end

function stub:IterateLibraries()
  return pairs(self.libs)
end

_G.LibStub = setmetatable(stub, { __call = stub.GetLibrary })
