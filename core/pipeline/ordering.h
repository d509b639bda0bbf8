#pragma once

#include "pipeline/modules.h"

namespace wowlua::pipeline {

// What the runtime has to provide, on any flavor.
struct RuntimeNeeds {
  std::set<std::string> slices;
  std::set<std::string> module_ids;
  std::set<ValuePath> meta_reads;
};

// What the addon loads, on all its flavors.
struct Loads {
  std::vector<Hashed<order::Order>> orders;  // for each flavor of the project
  // With the flavors for which each is checked. Declarations and dead modules do not ship.
  std::map<std::string, FlavorSet> files;
  std::vector<std::string> shipped;  // sorted
  std::map<std::string, ImportOrder> import_orders;
  RuntimeNeeds runtime;
  std::map<std::string, FlavorSet> claimants;  // the files that ship and have claims
  Diagnostics diagnostics;
};

// What the files register with the standard library, taken together.
struct Registered {
  std::string bindings;  // the text of `Bindings.xml`; empty if there is none to write
  Diagnostics diagnostics;
};

// Decides what each flavor loads and in which order, and then gives each file as plain Lua. Where
// the author's lists settle the order, as a TOC does, the addon's own code is not looked at.
// Otherwise the files' outlines go to arrange(); see order/sort.h.
class Ordering {
 public:
  Ordering(const Stage& stage, Scanner& scanner, Sources& sources, Imports& imports,
           Modules& modules, Meta& meta);

  Hashed<Loads> loads() const { return loads_.get(); }
  Hashed<Registered> registered() const { return registered_.get(); }
  // Of a Lua or `.wowlua` file, a locale or the runtime.
  Hashed<Forms<ScannedLua>> code(const std::string& path);

 private:
  using Outlines = std::map<std::string, Hashed<PerFlavor<Outlined>>>;

  // Most changes to a file's outline leave this as it was.
  struct Sorted {
    std::vector<Hashed<order::Arranged>> flavors;
    RuntimeNeeds runtime;
    std::set<std::string> claimants;
  };

  Hashed<Loads> find_loads();
  Hashed<Sorted> sort();
  std::vector<order::OrderInput> apply(const Sorted& sorted, Loads& loads);
  Outlines gather_outlines(const Reach& reach);
  order::OrderInput with_libraries_sorted(const FlavorPlan& flavor, const Reach::Flavor& lists);
  uint32_t find_line(const std::string& path_and_name);
  order::ArrangeOptions options(const FlavorPlan& flavor);
  Forms<ScannedLua> runtime();
  std::vector<order::Reference> locale_lines(Loads& loads);
  Hashed<Registered> gather_claims();

  const Stage& stage_;
  Scanner& scanner_;
  Sources& sources_;
  Imports& imports_;
  Modules& modules_;
  Meta& meta_;
  // By a path, a line feed and a name. Being a node of its own, it lets most saves of a file that
  // has a warning stop here.
  Table<uint32_t> lines_;
  Single<Sorted> sorted_;
  Single<Loads> loads_;
  Table<ImportOrder> import_orders_;
  Table<Forms<ScannedLua>> codes_;
  Single<Registered> registered_;
};

}  // namespace wowlua::pipeline
