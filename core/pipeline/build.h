#pragma once

#include "link/report.h"
#include "pipeline/outputs.h"
#include "support/excerpt.h"

namespace wowlua::pipeline {

// When a build is made, for code that asks. In seconds since 1970.
struct Moment {
  int64_t seconds = 0;
  // If not, a build keeps the time at which its inputs were first built, so that nothing is rebuilt
  // for the clock alone.
  bool fixed = false;
};

// Without the warnings that are allowed, and with those that are denied as errors.
Diagnostics apply_lints(Diagnostics all, const std::map<std::string, manifest::LintLevel>& lints);

// One profile of one project, kept current. It owns the stages, each of which is a few nodes of the
// graph, and each of which reads only those before it:
//
//   Scanner, Sources, Imports, Locales   find the files, and depend on no build id
//   Meta, Modules, Ordering              lower them, and decide what loads in which order
//   Units                                optimizes, minifies and verifies each file
//   make_plan(), Outputs                 lay out the AddOn folder, and give each file's bytes
//
// After Inputs::changed(), update() redoes only what the change reaches. A save must not cost time
// in proportion to the number of files. So a node that looks at all files may read only a small
// summary of each, which an ordinary edit leaves as it was: an Outline, or a Verdict.
class Build {
 public:
  Build(Graph& graph, Inputs& inputs, Cache& cache, ProjectRequest request);

  // Only reads the project's description.
  Hashed<LoadedProject> load() const { return loaded_.get(); }
  // Gives the diagnostics that a clean build would. If none is an error, the rest of this class
  // describes that build; otherwise it may still describe the last good one. Throws Failure.
  Hashed<Findings> update(const Moment& moment);
  // Whether `other`, a build of the same tree for another target, would give the same files as this
  // one. It may have to scan this build's code to tell. Throws Failure.
  bool is_same_as(const Build& other);

  const std::string& id() const { return id_; }
  const Image& addon() const { return outputs_.addon(); }
  const Image& maps() const { return outputs_.maps(); }
  // Every source and asset.
  const std::vector<std::string>& input_paths() const { return input_roster_.keys(); }
  std::vector<FileSize> sizes();
  Passes& passes() { return passes_; }

 private:
  Hashed<Findings> diagnose();
  Hashed<std::vector<std::string>> list_inputs();
  Hashed<Diagnostics> check_input_links();
  Hashed<Hash> hash_input(const std::string& path);
  Hashed<Hash> digest_settings();
  Hash digest_target(const LoadedProject& loaded);
  void update_id();

  Passes passes_;  // first, so that it outlives the nodes, which keep its counts
  // The graph has two parts. The first finds the input files, from which the build id is made. The
  // second compiles them, and may read that id.
  Gates finding_;
  Gates making_;
  Single<LoadedProject> loaded_;
  Single<Project> project_;
  Single<std::string> id_node_;
  Single<int64_t> time_;
  Stage early_;  // for `finding_`
  Stage stage_;  // for `making_`
  Scanner scanner_;
  Sources sources_;
  Imports imports_;
  Locales locales_;
  Meta meta_;
  Modules modules_;
  Ordering ordering_;
  Units units_;
  Single<Planned> planned_;
  Single<Plan> plan_;
  Single<Findings> findings_;
  Outputs outputs_;

  Single<Hash> settings_;  // all but kTargetSettings
  Single<Hash> target_;    // those of them that the code reads
  Single<std::vector<std::string>> input_list_;
  Single<Diagnostics> link_findings_;
  Table<Hash> input_hashes_;
  Roster<Hash> input_roster_;
  std::vector<Hash> summed_;  // each input's share of `sum_`
  Hash sum_;
  Hash summed_for_;   // the list of inputs
  Hash planned_for_;  // what the outputs were last told of
  std::string id_;
  Moment moment_;
};

}  // namespace wowlua::pipeline
