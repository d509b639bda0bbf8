#include "pipeline/renames.h"

#include "lower/computed_keys.h"
#include "project/output_path.h"
#include "syntax/names.h"

namespace wowlua::pipeline {
namespace {

// `_a` to `_Z`, then `_aa`: data that is copied into an instance seldom has such keys.
std::string short_name(size_t number) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = "_";
  for (++number; number > 0; number = (number - 1) / kLetters.size()) {
    name += kLetters[(number - 1) % kLetters.size()];
  }
  return name;
}

}  // namespace

Renames::Renames(const Stage& stage, Imports& imports, UseOf use_of)
    : imports_(imports),
      uses_(stage.graph, "lowering",
            [&imports, use_of = std::move(use_of)](const std::string& path) {
              if (is_wowlua(path)) return hashed(use_of(path));
              return hashed(MethodUse{.pins_all = may_compute_key(*imports.source(path))});
            }),
      candidates_(stage.graph, std::bind_front(&Renames::find_candidates, this)),
      taken_(stage.graph, "scanning", std::bind_front(&Renames::find_taken, this)),
      all_(stage.graph, std::bind_front(&Renames::choose, this)),
      own_(stage.graph, "", std::bind_front(&Renames::select, this)) {}

Hashed<Renames::Names> Renames::find_candidates() {
  const std::vector<Hashed<MethodUse>> uses = uses_.get(imports_.files());
  Names names;
  for (const Hashed<MethodUse>& use : uses) {
    if (use->pins_all) return hashed(Names{});
    names.insert_range(use->resolved);
  }
  for (const Hashed<MethodUse>& use : uses) {
    for (const std::string& name : use->pinned) names.erase(name);
  }
  return hashed(std::move(names));
}

Hashed<Renames::Names> Renames::find_taken(const std::string& path) {
  constexpr size_t kLongestGiven = 5;
  const Hashed<Names> candidates = candidates_.get();
  const Hashed<MethodUse> use = uses_.get(path);
  const Blob source = imports_.source(path);
  Names taken;
  syntax::for_each_word(*source, [&](std::string_view word) {
    if (candidates->contains(word) ? !use->resolved.contains(std::string(word))
                                   : word[0] == '_' && word.size() <= kLongestGiven) {
      taken.emplace(word);
    }
  });
  return hashed(std::move(taken));
}

Hashed<Renames::Map> Renames::choose() {
  const Hashed<Names> candidates = candidates_.get();
  if (candidates->empty()) return hashed(Map{});
  Names taken;
  for (const Hashed<Names>& each : taken_.get(imports_.files())) taken.insert_range(*each);
  Map renames;
  size_t tried = 0;
  for (const std::string& name : *candidates) {
    if (taken.contains(name)) continue;
    std::string given = short_name(tried++);
    while (taken.contains(given) || candidates->contains(given)) given = short_name(tried++);
    renames.emplace(name, std::move(given));
  }
  return hashed(std::move(renames));
}

Hashed<Renames::Map> Renames::select(const std::string& path) {
  const Hashed<Map> renames = all();
  const Hashed<MethodUse> use = uses_.get(path);
  Map own;
  for (const std::string& name : use->resolved) {
    if (const auto found = renames->find(name); found != renames->end()) own.insert(*found);
  }
  return hashed(std::move(own));
}

}  // namespace wowlua::pipeline
