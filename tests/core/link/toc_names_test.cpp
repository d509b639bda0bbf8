#include <set>

#include "link/toc.h"
#include "tests/support/test.h"

namespace wowlua::test {

TEST_CASE("in any set of flavors, each gets a TOC name of its own", "[link][codes]") {
  for (FlavorSet set = 1; set < flavor_bit(flavor_table().size()); ++set) {
    for (const bool plain_name_taken : {false, true}) {
      link::TocPlanInput input{"A", "dev", manifest::TocLayout::PerFlavor, plain_name_taken};
      for (FlavorId id = 0; id < flavor_table().size(); ++id) {
        if ((set & flavor_bit(id)) != 0) input.flavors.push_back({id, {10000}});
      }
      Diagnostics diagnostics;
      std::set<std::string> names;
      for (const link::TocPlan& plan : link::plan_tocs(input, diagnostics))
        names.insert(plan.file_name);
      CHECK(names.size() == input.flavors.size());
    }
  }
}

}  // namespace wowlua::test
