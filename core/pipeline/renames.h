#pragma once

#include "pipeline/imports.h"

namespace wowlua::pipeline {

// Chooses the names that `rename-private` gives to private methods, over the whole addon. A name is
// replaced only if every mention of it in any file is known to mean such a method.
class Renames {
 public:
  using Map = std::map<std::string, std::string>;
  // Of a `.wowlua` file, on every flavor.
  using UseOf = std::function<MethodUse(const std::string& path)>;

  Renames(const Stage& stage, Imports& imports, UseOf use_of);

  Hashed<Map> all() const { return all_.get(); }
  // Those that one `.wowlua` file needs.
  Hashed<Map> of(const std::string& path) { return own_.get(path); }

 private:
  using Names = std::set<std::string, std::less<>>;

  Hashed<Names> find_candidates();
  Hashed<Names> find_taken(const std::string& path);
  Hashed<Map> choose();
  Hashed<Map> select(const std::string& path);

  Imports& imports_;
  Table<MethodUse> uses_;
  Single<Names> candidates_;
  Table<Names> taken_;  // the names that a file keeps from being replaced, or from being given
  Single<Map> all_;
  Table<Map> own_;
};

}  // namespace wowlua::pipeline
