#include "order/sort.h"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <tuple>

#include "order/needs.h"
#include "order/precedence.h"
#include "support/digraph.h"

namespace wowlua::order {
namespace {

using Arc = Precedence::Arc;
using Origin = SortFile::Origin;

constexpr uint32_t kNoFile = UINT32_MAX;

// Why one file should load before another. The most binding comes first.
enum class Bond : uint8_t { List, LoadImport, RunImport, Sure, Likely, Faint, Guessed };

struct Reason {
  Bond bond;
  uint32_t before;
  uint32_t after;
  const Need* need = nullptr;
};

// The nodes of the graph are TOC lines, numbered in tie-break order.
class Sorter {
 public:
  explicit Sorter(const SortInput& input) : input_(input), files_(input.files) {}

  SortedFiles sort() {
    find_lines();
    const Needs needs(input_, standings_);
    needs_ = &needs;
    result_.steps = needs.steps();
    add_lists();
    add_libraries();
    add_imports_and_needs();
    Precedence graph(line_count());
    for (const std::vector<Arc>& batch : batches()) {
      std::set<uint32_t> knots;
      for (const Precedence::Refusal& refusal : graph.add(batch)) report(refusal, knots);
    }
    result_.problems.append_range(needs.warnings());
    for (const uint32_t line : graph.order()) result_.order.push_back(lines_[line]);
    for (const Arc& arc : graph.arcs()) {
      if (reasons_[arc.reason].bond >= Bond::Faint) continue;
      result_.constraints.emplace_back(lines_[arc.from], lines_[arc.to]);
    }
    find_lazy_imports();
    return std::move(result_);
  }

 private:
  uint32_t line_count() const { return static_cast<uint32_t>(lines_.size()); }
  uint32_t line_of(uint32_t file) const { return standings_[file].line; }
  const SortFile& head_of(uint32_t file) const { return files_[lines_[line_of(file)]]; }

  // Calls `visit(file)` for `head` and what it loads, in the client's order, as long as it agrees.
  template <class Visit>
  void for_each_loaded(uint32_t head, const Visit& visit) const {
    for (std::vector<uint32_t> stack{head}; !stack.empty();) {
      const uint32_t file = stack.back();
      stack.pop_back();
      if (visit(file))
        stack.insert(stack.end(), files_[file].loads.rbegin(), files_[file].loads.rend());
    }
  }

  void find_lines() {
    std::vector<bool> has_line(files_.size(), true);
    for (const SortFile& file : files_) {
      for (const uint32_t loaded : file.loads) has_line[loaded] = files_[loaded].own_line;
    }
    std::vector<uint32_t> all(files_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto key = [&](uint32_t index) {
      const SortFile& file = files_[index];
      return std::tuple(file.tier,
                        file.origin == Origin::LuaLibrary && !file.listed_at ? index : kNoFile,
                        file.listed_at.value_or(kNoFile), std::string_view(file.path), index);
    };
    std::ranges::sort(all, [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    // XML files that only include each other would otherwise be lost.
    std::vector<bool> reached(files_.size());
    const auto reach = [&](uint32_t file) { return !reached[file] && (reached[file] = true); };
    for (const uint32_t file : all) {
      if (has_line[file]) for_each_loaded(file, reach);
    }
    for (const uint32_t file : all) {
      if (!reached[file] && !files_[file].loads.empty()) {
        has_line[file] = true;
        for_each_loaded(file, reach);
      }
      if (has_line[file]) lines_.push_back(file);
    }

    standings_.assign(files_.size(), {.line = kNoFile});
    uint32_t rank = 0;
    for (uint32_t line = 0; line < line_count(); ++line) {
      const bool listed = files_[lines_[line]].listed_at.has_value();
      for_each_loaded(lines_[line], [&](uint32_t file) {
        if (line_of(file) != kNoFile) {
          // It counts as loaded by the first line that reaches it, so that one should stay first.
          if (line_of(file) != line) shared_.push_back({line_of(file), line});
          return false;
        }
        standings_[file] = {line, rank++, listed};
        return true;
      });
    }
  }

  void add_lists() {
    uint32_t listed = kNoFile;
    for (uint32_t line = 0; line < line_count(); ++line) {
      const SortFile& file = files_[lines_[line]];
      if (file.listed_at && file.origin != Origin::LuaLibrary) chain(listed, line);
    }
    for (const Arc& arc : shared_) add_arc(arc, {Bond::Faint, lines_[arc.from], lines_[arc.to]});
  }

  // Puts `line` after `previous`, which it then becomes.
  void chain(uint32_t& previous, uint32_t line) {
    if (previous != kNoFile && files_[lines_[previous]].tier == files_[lines_[line]].tier) {
      add_arc({previous, line}, {Bond::List, lines_[previous], lines_[line]});
    }
    previous = line;
  }

  // Plain Lua libraries come in the order given, which has each after those that it declares. One
  // that is used by an earlier one is pulled ahead of that; nothing is ever put off.
  void add_libraries() {
    std::map<uint32_t, std::vector<uint32_t>> lines_of;
    std::vector<uint32_t> libraries;
    for (uint32_t line = 0; line < line_count(); ++line) {
      const SortFile& file = files_[lines_[line]];
      if (file.origin != Origin::LuaLibrary) continue;
      if (lines_of[file.library].empty()) libraries.push_back(file.library);
      lines_of[file.library].push_back(line);
    }
    // Libraries may look for each other in a circle. The second round settles what they must have.
    for (const Certainty weakest : {Certainty::Faint, Certainty::Likely}) {
      std::map<uint32_t, uint32_t> places;
      for (uint32_t i = 0; i < libraries.size(); ++i) places[libraries[i]] = i;
      Digraph used(libraries.size());
      for (const Need& need : needs_->all()) {
        const SortFile& user = head_of(need.user);
        const SortFile& provider = head_of(need.provider);
        if (need.certainty <= weakest && user.origin == Origin::LuaLibrary &&
            provider.origin == Origin::LuaLibrary) {
          used[places[user.library]].push_back(places[provider.library]);
        }
      }
      for (std::vector<uint32_t>& each : used) std::ranges::sort(each);
      std::vector<uint32_t> sorted;
      for (const std::vector<uint32_t>& circle : components(used)) {
        // The search came to the last of them from the others, so that one is needed first.
        for (const uint32_t place : std::views::reverse(circle)) sorted.push_back(libraries[place]);
      }
      libraries = std::move(sorted);
    }
    uint32_t previous = kNoFile;
    for (const uint32_t library : libraries) {
      for (const uint32_t line : lines_of[library]) chain(previous, line);
    }
  }

  void add_imports_and_needs() {
    std::vector<uint32_t> import_of(files_.size(), kNoFile);  // by exporter: an index in `found`
    std::vector<Reason> found;
    auto need = needs_->all().begin();
    for (uint32_t file = 0; file < files_.size(); ++file) {
      found.clear();
      for (const SortImport& import : files_[file].imports) {
        if (import_of[import.file] == kNoFile) {
          import_of[import.file] = static_cast<uint32_t>(found.size());
          found.push_back({Bond::RunImport, import.file, file});
        }
        if (import.order_only) found[import_of[import.file]].bond = Bond::LoadImport;
      }
      for (; need != needs_->all().end() && need->user == file; ++need) {
        const uint32_t import = import_of[need->provider];
        if (need->certainty == Certainty::Sure && import != kNoFile) {
          found[import] = {Bond::LoadImport, need->provider, file, &*need};
        } else {
          constexpr Bond kBonds[] = {Bond::Sure, Bond::Likely, Bond::Faint, Bond::Guessed};
          found.push_back(
              {kBonds[static_cast<size_t>(need->certainty)], need->provider, file, &*need});
        }
      }
      for (const Reason& reason : found) {
        import_of[reason.before] = kNoFile;
        add_reason(reason);
      }
    }
  }

  void add_reason(const Reason& reason) {
    const SortFile& user = head_of(reason.after);
    if (user.origin == Origin::LuaLibrary && user.tier < head_of(reason.before).tier &&
        reason.bond == Bond::Sure) {
      add_problem(
          diagnose(W1033, std::format("this library {}, but libraries load first", action(reason)),
                   {files_[reason.after].path},
                   "name both files in `build.load-order`, or make that one a dependency too"),
          reason);
    }
    if (user.origin == Origin::LuaLibrary || user.tier != head_of(reason.before).tier) return;
    const Arc arc{line_of(reason.before), line_of(reason.after)};
    if (arc.from != arc.to) {
      add_arc(arc, reason);
    } else if (reason.bond == Bond::LoadImport && files_[reason.before].loads.empty() &&
               standings_[reason.before].rank > standings_[reason.after].rank) {
      add_problem(diagnose(E1035,
                           std::format("{} loads this file before {}, which it imports",
                                       head_of(reason.after).path, files_[reason.before].path),
                           {files_[reason.after].path}, "change the order in the XML file"),
                  reason);
    }
  }

  void add_problem(Diagnostic found, const Reason& reason) {
    result_.problems.push_back({std::move(found), reason.need != nullptr
                                                      ? needs_->mention(*reason.need)
                                                      : files_[reason.before].module_id});
  }

  void add_arc(Arc arc, const Reason& reason) {
    arc.reason = static_cast<uint32_t>(reasons_.size());
    reasons_.push_back(reason);
    arcs_.push_back(arc);
  }

  // By bond. It leaves out what the list contradicts outright, and run-time imports in a cycle.
  std::vector<std::vector<Arc>> batches() {
    std::vector<Arc> inferred;
    std::ranges::copy_if(arcs_, std::back_inserter(inferred),
                         [&](const Arc& arc) { return reasons_[arc.reason].bond != Bond::List; });
    const std::vector<uint32_t> knots = Precedence::find_knots(line_count(), inferred);
    std::vector<std::vector<Arc>> sorted(static_cast<size_t>(Bond::Guessed) + 1);
    for (const Arc& arc : arcs_) {
      const Reason& reason = reasons_[arc.reason];
      if (reason.bond == Bond::RunImport && knots[arc.from] == knots[arc.to]) continue;
      if (reason.bond != Bond::List && arc.from > arc.to && standings_[reason.before].listed &&
          standings_[reason.after].listed) {
        report_list_conflict(reason, {});
      } else {
        sorted[static_cast<size_t>(reason.bond)].push_back(arc);
      }
    }
    return sorted;
  }

  std::string action(const Reason& reason) const {
    if (reason.need == nullptr) return "imports " + files_[reason.before].path;
    return std::format("{}, which comes from {}", needs_->describe(*reason.need),
                       files_[reason.before].path);
  }

  std::vector<std::string> explain(const std::vector<Arc>& cycle) const {
    std::vector<std::string> notes;
    for (auto arc = cycle.rbegin(); arc != cycle.rend(); ++arc) {
      const Reason& reason = reasons_[arc->reason];
      std::string file = files_[reason.after].path;
      if (lines_[arc->to] != reason.after)
        file += " (loaded by " + head_of(reason.after).path + ")";
      notes.push_back(reason.bond == Bond::List
                          ? std::format("{} is listed after {}", file, files_[reason.before].path)
                          : std::format("{} {}", file, action(reason)));
    }
    if (!notes.empty()) std::rotate(notes.begin(), notes.end() - 1, notes.end());
    return notes;
  }

  void report(const Precedence::Refusal& refusal, std::set<uint32_t>& knots) {
    const Reason& reason = reasons_[refusal.cycle.front().reason];
    if (reason.bond >= Bond::Faint) return;
    // Between two listed files the list has the last word, whichever way the cycle was found.
    const auto listed = std::ranges::count_if(refusal.cycle, [&](const Arc& arc) {
      return files_[lines_[arc.from]].listed_at.has_value();
    });
    const bool against_list = std::ranges::any_of(
        refusal.cycle, [&](const Arc& arc) { return reasons_[arc.reason].bond == Bond::List; });
    if (against_list || (listed > 1 && reason.bond >= Bond::Sure)) {
      report_list_conflict(reason, refusal.cycle);
      return;
    }
    const SortFile& file = files_[reason.after];
    Diagnostic found;
    if (reason.bond != Bond::Likely) {
      if (!knots.insert(refusal.knot).second) return;
      found = diagnose(E1014,
                       std::format("{} files need each other while loading", refusal.cycle.size()),
                       {file.path}, "move one of these uses into a function that runs later");
    } else if (file.origin == Origin::Project) {
      found = diagnose(W1033,
                       std::format("this file may need {} while loading, but has to load before it",
                                   files_[reason.before].path),
                       {file.path}, "if that is right, name both files in `build.load-order`");
    } else {
      return;
    }
    found.notes = explain(refusal.cycle);
    add_problem(std::move(found), reason);
  }

  // A use that is not sure to happen gives way silently: whoever wrote the list knows better.
  void report_list_conflict(const Reason& reason, const std::vector<Arc>& cycle) {
    const SortFile& file = files_[reason.after];
    const bool is_import = reason.bond < Bond::Sure;
    if (!is_import && (reason.bond != Bond::Sure || file.origin != Origin::Project)) return;
    Diagnostic found = diagnose(
        is_import ? E1035 : W1035,
        std::format("this file {}, but `build.load-order` puts that file later", action(reason)),
        {file.path}, "change the order of the list, or take one of the files out of it");
    found.notes = explain(cycle);
    add_problem(std::move(found), reason);
  }

  void find_lazy_imports() {
    std::vector<uint32_t> loaded_at(files_.size(), kNoFile);
    uint32_t clock = 0;
    for (const uint32_t head : result_.order) {
      for_each_loaded(head, [&](uint32_t file) {
        if (loaded_at[file] != kNoFile) return false;
        loaded_at[file] = clock++;
        return true;
      });
    }
    result_.lazy.resize(files_.size());
    for (uint32_t file = 0; file < files_.size(); ++file) {
      const std::vector<SortImport>& imports = files_[file].imports;
      for (uint32_t i = 0; i < imports.size(); ++i) {
        if (!imports[i].order_only && loaded_at[imports[i].file] >= loaded_at[file]) {
          result_.lazy[file].push_back(i);
        }
      }
    }
  }

  const SortInput& input_;
  const std::vector<SortFile>& files_;
  const Needs* needs_ = nullptr;
  std::vector<uint32_t> lines_;  // the file that each names
  std::vector<Standing> standings_;
  std::vector<Arc> shared_;  // between lines that load one file
  std::vector<Reason> reasons_;
  std::vector<Arc> arcs_;
  SortedFiles result_;
};

}  // namespace

SortedFiles sort_files(const SortInput& input) { return Sorter(input).sort(); }

}  // namespace wowlua::order
