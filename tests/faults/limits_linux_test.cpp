#include "tests/faults/faults.h"
#include "tests/support/lua.h"

using namespace wowlua::test;
namespace fs = std::filesystem;

namespace {

const std::string kManifest = R"({"package": {"name": "tally", "version": "1.0.0"}})";

// The errors of a release build that has 1 GiB and 20 seconds of CPU.
std::string capped(const Sandbox& box) {
#ifdef WOWLUA_SANITIZED
  const std::string caps = "true";
#else
  const std::string caps = "ulimit -d 1048576; ulimit -t 20";
#endif
  const Finished finished = run(after_shell(caps, box.launch("build --release --no-cache -q")));
  CHECK(finished.exit <= 1);
  return finished.exit == 0 ? "" : finished.err.substr(0, 2000);
}

std::string capped(const std::string& path, const std::string& text) {
  return capped(Sandbox({{path.starts_with("src/") ? "wowlua.json" : "Tally.toc",
                          path.starts_with("src/") ? kManifest : kRetail + path},
                         {path, text}}));
}

}  // namespace

TEST_CASE("a file over the limit is refused unread", "[e2e][faults][limits]") {
  for (const std::string path :
       {"Core.lua", "embeds.xml", "Tally.toc", "wowlua.json", ".pkgmeta"}) {
    const Sandbox box(tally());
    box.write(path, "");
    fs::resize_file(box.at(path), size_t{8} << 30);
    CHECK(contains(capped(box), path + " is over the limit of 256 MiB"));
  }
}

TEST_CASE("a project over the limit is refused", "[e2e][faults][limits]") {
  // 500 links to one folder of 500 files.
  const Sandbox box(tally());
  for (int i = 0; i < 500; ++i) {
    box.write("../many/" + std::to_string(i) + ".tga", "");
    fs::create_directory_symlink(box.at("../many"), box.at("Media/" + std::to_string(i)));
  }
  CHECK(contains(capped(box), "200,000 files"));
}

TEST_CASE("nesting over the limits is refused", "[e2e][faults][limits]") {
  const auto nested = [](const char* open, const char* inside, const char* close) {
    return repeated(open, 100'000) + inside + repeated(close, 100'000);
  };
  CHECK(contains(capped("a.xml", nested("<Ui>", "", "</Ui>")), "256"));
  CHECK(contains(capped(Sandbox({{"wowlua.json", nested("{\"a\":", "1", "}")}})), "256"));
  for (const char* path : {"a.lua", "src/a.wowlua"}) {
    for (const std::string& text :
         {"x = " + nested("(", "1", ")"), "x = " + nested("{", "", "}"), nested("do ", "", "end "),
          "x = " + nested("-  ", "1", ""), "x = " + nested("a .. ", "a", ""),
          nested("f(function() ", "", "end) ")}) {
      INFO(path << ": " << text.substr(0, 20));
      CHECK(contains(capped(path, text), "E5001"));
    }
  }
  for (const std::string& text :
       {"x = " + nested("`{", "1", "}`"), "local x: " + nested("{", "any", "}"),
        "local x: " + nested("T<", "any", "> "), "local " + nested("{ a: ", "a", "}") + " = t"}) {
    INFO(text.substr(0, 20));
    CHECK(contains(capped("src/a.wowlua", text), "error["));
  }
}

TEST_CASE("long chains are legal, and overflow no stack", "[e2e][faults][limits]") {
  for (const char* path : {"a.lua", "src/a.wowlua"}) {
    for (const char* link : {" + 1", " + a", ".a", "()", ":m()", "[1]", " == a"}) {
      INFO(path << ": " << link);
      CHECK(capped(path, "local a = ...\nx = a" + repeated(link, 100'000)).empty());
    }
    CHECK(capped(path, "x = 1" + repeated(" + 1", 100'000)).empty());
    CHECK(capped(path, "if a then" + repeated(" elseif a then", 10'000) + " end").empty());
  }
  for (const char* link : {"?.a", " ?? a", " // a", " | a", " :: any"}) {
    INFO(link);
    const std::string errors =
        capped("src/a.wowlua", "local a = ...\nx = a" + repeated(link, 100'000));
    CHECK((errors.empty() || contains(errors, "E5001")));
  }
}

TEST_CASE("files may lead from one to the next by the thousand", "[e2e][faults][limits]") {
  const int count = rounds(2000, 30000);
  Tree xml{{"Tally.toc", kRetail + "0.xml"}};
  Tree modules{{"wowlua.json", kManifest}};
  for (int i = 0; i < count; ++i) {
    const std::string next = std::to_string(i + 1);
    xml[std::to_string(i) + ".xml"] = "<Ui><Include file='" + next + ".xml'/></Ui>";
    modules["src/" + std::to_string(i) + ".wowlua"] =
        "import * as M from './" + next + "'\nexport const N = M.N + 1\nprint(N)";
  }
  xml[std::to_string(count) + ".xml"] = "<Ui/>";
  modules["src/" + std::to_string(count) + ".wowlua"] = "export const N = 0";
  const std::string errors = capped(Sandbox(xml));
  CHECK((errors.empty() || contains(errors, "256")));
  CHECK(capped(Sandbox(modules)).empty());
}

TEST_CASE("missing files by the thousand are reported within the caps", "[e2e][faults][limits]") {
  std::string xml = "<Ui>\n";
  for (int i = 0; i < rounds(5000, 100'000); ++i)
    xml += "<Script file='" + std::to_string(i) + ".lua'/>\n";
  CHECK(contains(capped("a.xml", xml + "</Ui>"), "E5002"));
}
