#include "tests/bench/generate.h"

#include <format>
#include <random>

#include "support/path.h"
#include "support/text.h"
#include "tests/support/process.h"

namespace wowlua::test {
namespace {

constexpr int kPerFolder = 25;
constexpr int kMethods = 6;

// `{0}` is the module's number.
constexpr std::string_view kHead = R"(
-- Keeps the stock of one kind of item.
export const LIMIT_{0} = {0} + 20
export enum Mode{0} {{ Idle, Buying, Selling = 10, Done }}

type Entry = {{ id: number, count: number, name: string? }}

export class Stock{0}
  private entries: {{ [number]: Entry }} = {{}}
  total: number = 0
  mode: Mode{0} = Mode{0}.Idle

  constructor(public owner: string, start: number = 0)
    self.total += start
  end
)";

// `{1}` is the method's.
constexpr std::string_view kMethod = R"(
  function update{1}(items: Entry[], options: {{ scale: number? }}?): string
    local scale = options?.scale ?? {1}
    for _, item in ipairs(items) do
      if item.count > LIMIT_{0} then continue end
      local {{ id, count, name = "item" }} = item
      self.entries[id] = {{ id = id, count = count * scale, name = name }}
      self.total += count // 2 + (id & 0xFF)
    end
    return `{{self.owner}} has {{self.total}} of {0}`
  end
)";

constexpr std::string_view kTail = R"(end

export function describe{0}(owner: string): string
  local stock = Stock{0}.new(owner, {1})
  stock.mode = Mode{0}.Buying
  if owner == "" then
    return {2}
  end
  return stock:update1({{ {{ id = {0}, count = 2 }} }})
end
)";

std::string path_of(int module) {
  return std::format("/area{}/stock{}", module / kPerFolder, module);
}

}  // namespace

void generate_modules(const std::string& folder, int modules) {
  put_file(folder + "/wowlua.json", R"({"package": {"name": "stocks", "version": "0.1.0"},
 "flavors": {"retail": {}, "camelot": {}, "mists": {}, "cata": {}, "wrath": {}, "tbc": {},
             "vanilla": {}}})");
  std::mt19937 random(1);
  for (int module = 0; module < modules; ++module) {
    std::string text =
        module % 50 == 0 ? "import flavor from \"wowlua:meta\"\n" : "-- For all flavors.\n";
    std::string start = "0";
    std::string empty = module % 50 == 0 ? "flavor" : "\"\"";
    for (int third = 0; third < 3; ++third) {
      if (module < 3) {
        text += "--\n";
        continue;
      }
      const int other =
          third * (module / 3) + static_cast<int>(random() % static_cast<unsigned>(module / 3));
      text += std::format("import LIMIT_{0}, describe{0} from \"{1}\"\n", other, path_of(other));
      start += std::format(" + LIMIT_{}", other);
      empty += std::format(" .. describe{}(\"nobody\")", other);
    }
    text += std::format(kHead, module);
    for (int method = 1; method <= kMethods; ++method) text += std::format(kMethod, module, method);
    text += std::format(kTail, module, start, empty);
    put_file(std::format("{}/src{}.wowlua", folder, path_of(module)),
             text + std::format("\nStocks = Stocks or {{}}\nStocks[{0}] = describe{0}\n\n-- End.\n",
                                module));
  }
}

void generate_copies(const std::string& folder, const std::string& built, int copies) {
  std::string toc = "## Interface: 120100\n";
  for (const auto& [path, bytes] : get_tree(built)) {
    if (has_extension(path, ".toc") || has_extension(path, ".xml") || path[0] == '.') continue;
    const bool lua = has_extension(path, ".lua");
    for (int copy = 0; copy < copies; ++copy) {
      const char* top = starts_with_ignoring_case(path, "lib") ? "Libs" : "Code";
      const std::string place = std::format("{}/{}/{}", top, copy, path);
      put_file(folder + "/" + place,
               lua ? std::format("COPY = {} {}", copy, without_bom(bytes)) : bytes);
      if (lua) toc += place + "\n";
    }
  }
  put_file(folder + "/Copies.toc", toc);
}

}  // namespace wowlua::test
