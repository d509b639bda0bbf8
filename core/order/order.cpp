#include "order/order.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/digraph.h"
#include "support/path.h"

namespace wowlua::order {
namespace {

// All that one TOC line loads.
struct Closure {
  const Reference* line = nullptr;
  std::vector<std::string_view> files;      // in load order, the line's own included
  std::vector<std::string_view> first_lua;  // the Lua that no earlier line has loaded
  bool only_loads = true;                   // plain references and nothing else, all the way down
};

class Walker {
 public:
  explicit Walker(const OrderInput& input) : input_(input) {}

  bool has_loaded(const Reference& line) {
    if (line.files.size() != 1 || line.files[0] != line.path || !loaded_.contains(line.path)) {
      return false;
    }
    repeated_.insert(line.path);
    return true;
  }

  // With its own stack, as XML files may include each other to any depth.
  Closure walk(const Reference& line, bool certain) {
    Closure closure{&line};
    std::unordered_set<std::string_view> visited;
    std::vector<std::pair<std::string_view, bool>> pending;
    const auto push = [&](const Reference& reference, bool parent_certain) {
      closure.only_loads = closure.only_loads && reference.is_plain();
      for (auto file = reference.files.rbegin(); file != reference.files.rend(); ++file) {
        pending.emplace_back(*file, parent_certain && reference.is_plain());
      }
    };
    for (push(line, certain); !pending.empty();) {
      const auto [file, always] = pending.back();
      pending.pop_back();
      const bool first = always && loaded_.insert(file).second;
      if (always && !first) repeated_.emplace(file);
      if (first && !is_xml(file)) closure.first_lua.push_back(file);
      if (!visited.insert(file).second) continue;
      closure.files.push_back(file);
      if (!is_xml(file)) continue;
      const XmlReferences& xml = input_.xml.at(std::string(file));
      closure.only_loads = closure.only_loads && xml.only_loads;
      for (auto reference = xml.references.rbegin(); reference != xml.references.rend();
           ++reference)
        push(*reference, always);
    }
    return closure;
  }

  std::vector<std::string> repeated() const { return {repeated_.begin(), repeated_.end()}; }

 private:
  const OrderInput& input_;
  std::unordered_set<std::string_view> loaded_;  // on every client of this flavor
  std::set<std::string> repeated_;
};

}  // namespace

bool is_xml(std::string_view path) { return has_extension(path, ".xml"); }

Order make_order(const OrderInput& input) {
  Walker walker(input);
  std::vector<Closure> closures;
  std::unordered_map<std::string_view, int> xml_loaders;
  for (const Reference& line : input.entries) {
    if (walker.has_loaded(line)) continue;
    closures.push_back(walker.walk(line, true));
    if (!is_xml(line.path)) continue;
    for (const std::string_view file : closures.back().files) ++xml_loaders[file];
  }

  Order order;
  std::set<std::string_view> files;
  std::set<std::string_view> by_path;
  for (const Closure& closure : closures) {
    const Reference& line = *closure.line;
    files.insert_range(closure.files);
    if (input.flatten && is_xml(line.path) && closure.only_loads &&
        std::ranges::all_of(closure.files,
                            [&](std::string_view file) { return xml_loaders[file] == 1; })) {
      for (const std::string_view file : closure.first_lua) {
        order.lines.push_back({std::string(file), {}, {std::string(file)}});
      }
      continue;
    }
    order.lines.push_back(line);
    if (is_xml(line.path) || !line.is_plain()) {
      by_path.insert_range(closure.files);
    }
  }
  for (const Reference& reference : input.unlisted) {
    for (const std::string_view file : walker.walk(reference, false).files) {
      files.insert(file);
      by_path.insert(file);
    }
  }
  order.files = {files.begin(), files.end()};
  order.by_path = {by_path.begin(), by_path.end()};
  for (const std::string& file : order.by_path) {
    if (is_xml(file)) order.xml.emplace_hint(order.xml.end(), file, input.xml.at(file));
  }
  order.repeated = walker.repeated();
  return order;
}

std::vector<std::string> unreached_cycles(const std::map<std::string, XmlReferences>& all,
                                          const std::map<std::string, XmlReferences>& reached) {
  std::vector<std::string> paths;
  for (const auto& [path, xml] : all) {
    if (!reached.contains(path)) paths.push_back(path);
  }
  Digraph includes(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    for (const Reference& reference : all.at(paths[i]).references) {
      for (const std::string& file : reference.files) {
        const auto found = std::ranges::lower_bound(paths, file);
        if (found != paths.end() && *found == file)
          includes[i].push_back(static_cast<uint32_t>(found - paths.begin()));
      }
    }
  }
  for (const uint32_t free_of_loops : topological_order(includes)) paths[free_of_loops].clear();
  std::erase(paths, "");
  return paths;
}

}  // namespace wowlua::order
