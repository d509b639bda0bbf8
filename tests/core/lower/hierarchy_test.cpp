// Random chains of classes, checked against a plain model of what each access gives.
#include <array>
#include <format>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/core/lower/addon.h"
#include "tests/support/test.h"

namespace wowlua::test {
namespace {

constexpr std::string_view kProbes = R"(
function CreateFrame()
  return setmetatable({}, { __index = { Show = function() return "native" end } })
end
local function read(object, name)
  local value = object[name]
  if type(value) == "function" then value = value(object) end
  print(value)
end
local log
local function note(text) log ..= text end
local function write(object, name)
  log = ""
  local stored = pcall(function() object[name] = "w" end)
  print(stored and (log ~= "" and log or object[name]))
end
)";

// What one name means for instances, or for the class. Each text is what using it gives.
struct Slot {
  std::string field;
  std::string method;
  std::string getter;
  std::string setter;

  bool has_routine() const { return !(method + getter + setter).empty(); }
  bool is_used() const { return !field.empty() || has_routine(); }
  // Empty if it has nothing to read.
  std::string value() const { return !field.empty() ? field : !getter.empty() ? getter : method; }
};

class Hierarchy {
 public:
  explicit Hierarchy(uint32_t seed) : random_(seed), widget_(one_in(3)), careless_(one_in(4)) {
    for (size_t count = 1 + random_() % 4; count > 0; --count) add_class();
  }

  std::string source{kProbes};
  std::string expected;
  bool clashes = false;  // so the build must fail

 private:
  enum Sort : uint8_t { kField, kMethod, kGetter, kSetter };
  using Slots = std::map<std::pair<std::string, bool>, Slot>;  // by name and whether it is static

  static constexpr std::array<const char*, 3> kNames = {"a", "size", "Show"};

  bool one_in(uint32_t count) { return random_() % count == 0; }
  bool is_native(const std::string& name) const { return widget_ && name == "Show"; }

  void add_class() {
    const std::string base = !class_.empty() ? class_ : widget_ ? "Frame" : "";
    class_ = std::format("C{}", ++depth_);
    base_ = slots_;
    own_.clear();
    properties_.clear();
    source += std::format("class {}{}{}\n", class_, base.empty() ? "" : " extends ", base);
    for (size_t count = random_() % 6; count > 0; --count) {
      const std::string name = kNames[random_() % kNames.size()];
      const bool is_static = one_in(3);
      add_member(name, is_static, static_cast<Sort>(random_() % (widget_ ? 2 : 4)));
    }
    std::string parameters;
    std::string locals;
    for (const std::string& name : properties_) {
      parameters += std::format("{}public {} = '{}'", parameters.empty() ? "" : ", ", name,
                                slots_[{name, false}].field);
      if (one_in(2)) locals += std::format("local {} = 'hidden' ", name);
    }
    if (!parameters.empty() || one_in(3)) {
      source += std::format("  constructor({}) {}{} end\n", parameters, locals,
                            base.empty() ? "" : "super()");
    }
    source += "end\n";
    for (const char* name : kNames) probe(name);
  }

  bool would_clash(const std::string& name, bool is_static, Sort sort) {
    const Slot& slot = slots_[{name, is_static}];
    const Slot& other = slots_[{name, !is_static}];
    const int own = own_[{name, is_static}];
    return (sort == kField ? slot.has_routine() : !slot.field.empty()) ||
           (is_static ? !other.method.empty() : sort == kMethod && other.is_used()) ||
           (own >> sort & 1) != 0 || (own != 0 && ((own | 1 << sort) >> kMethod & 1) != 0);
  }

  void add_member(const std::string& name, bool is_static, Sort sort) {
    if (would_clash(name, is_static, sort)) {
      if (!careless_) return;
      clashes = true;
    }
    own_[{name, is_static}] |= 1 << sort;
    Slot& slot = slots_[{name, is_static}];
    const Slot inherited = base_[{name, is_static}];
    const std::string label = std::format("{}{}{}", class_, is_static ? "." : ":", int{sort});
    const std::string head =
        std::format("  {}{}", is_static ? "static " : "",
                    sort != kField && inherited.has_routine() ? "override " : "");
    if (sort == kField && !is_static && one_in(3)) {
      source += std::format("  {}?: string\n", name);
      if (slot.field.empty()) slot.field = is_native(name) ? "native" : "nil";
    } else if (sort == kField) {
      slot.field = label;
      if (!is_static && one_in(2)) return properties_.push_back(name);
      source += std::format("{}{}: string = tostring('{}')\n", head, name, label);
    } else if (sort == kSetter) {
      const bool passes_on = !inherited.setter.empty() && one_in(2);
      slot.setter = label + (passes_on ? inherited.setter : "");
      source += std::format("{}set {}(v) {}note('{}') {} end\n", head, name, hiding(), label,
                            passes_on ? std::format("super.{} = v", name) : "");
    } else {
      const auto [call, result] = from_base(name, is_static, inherited);
      if (sort == kMethod) slot = {.method = label + result};
      if (sort == kGetter) slot.getter = label + result;
      source += std::format("{0}{1} {2}() {3}local {4} = {5} ?? '' return '{6}' .. {4} end\n", head,
                            sort == kMethod ? "function" : "get", name, hiding(),
                            one_in(2) ? "self" : name, call, label);
    }
  }

  // An expression that may use `super`, and its value.
  std::pair<std::string, std::string> from_base(const std::string& name, bool is_static,
                                                const Slot& inherited) {
    if (one_in(4) || !inherited.field.empty()) return {"nil", ""};
    if (!inherited.getter.empty()) return {"super." + name, inherited.getter};
    if (!inherited.method.empty()) return {"super:" + name + "()", inherited.method};
    if (is_native(name) && !is_static) return {"super:Show()", "native"};
    return {"nil", ""};
  }

  // Locals that have the names of what generated code needs.
  std::string hiding() {
    constexpr std::array<const char*, 6> kHidden = {"C1",   "self",       "getmetatable",
                                                    "__wl", "__wl_super", "__wl_self, __wl_t1"};
    return one_in(2) ? "" : std::format("local {} = 0 ", kHidden[random_() % kHidden.size()]);
  }

  void expect(std::string_view probe, const std::string& object, const std::string& name,
              const std::string& result) {
    source += std::format("{}({}, '{}')\n", probe, object, name);
    expected += (result.empty() ? "nil" : result) + "\n";
  }

  void probe(const std::string& name) {
    const Slot& own = slots_[{name, false}];
    const Slot& shared = slots_[{name, true}];
    const auto written = [](const Slot& slot) {
      return !slot.setter.empty() ? slot.setter : std::string(slot.getter.empty() ? "w" : "false");
    };
    // An instance sees the statics whose names it has no use for. A frame does not.
    const std::string otherwise = !widget_ ? shared.value() : is_native(name) ? "native" : "";
    expect("read", class_ + "()", name, own.is_used() ? own.value() : otherwise);
    expect("write", class_ + "()", name, written(own));
    if (shared.is_used()) expect("read", class_, name, shared.value());
    if (written(shared) != "w") expect("write", class_, name, written(shared));
  }

  std::mt19937 random_;
  const bool widget_;
  const bool careless_;
  int depth_ = 0;
  std::string class_;
  Slots slots_;
  Slots base_;
  std::map<std::pair<std::string, bool>, int> own_;  // a bit for each Sort that this class declares
  std::vector<std::string> properties_;
};

}  // namespace

TEST_CASE("each access to a random hierarchy gives what the model says", "[lower][random]") {
  constexpr uint32_t kPrograms = 600;
  uint32_t refused = 0;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    const Hierarchy program(seed);
    CAPTURE(seed, program.source);
    if (program.clashes) {
      ++refused;
      REQUIRE(contains(codes_of(lower_one(program.source).diagnostics), "E304"));
      continue;
    }
    REQUIRE(run_modules({{"main", program.source}}) == program.expected);
    REQUIRE(run_modules({{"main", program.source}}, {.debug = false, .optimize = true}) ==
            program.expected);
  }
  CHECK(refused > kPrograms / 20);
  CHECK(refused < kPrograms / 3);
}

}  // namespace wowlua::test
