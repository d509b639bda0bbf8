#pragma once

#include "link/report.h"
#include "pipeline/outputs.h"
#include "support/excerpt.h"

namespace wowlua {

// In seconds since 1970.
struct Moment {
  int64_t seconds = 0;
  // If not, a build keeps the time at which its inputs were first built, so that nothing is rebuilt
  // for the clock alone.
  bool fixed = false;
};

// Without the warnings that are allowed, and with those that are denied as errors.
Diagnostics apply_lints(Diagnostics all, const std::map<std::string, LintLevel>& lints);

// One profile of one project, kept current. After Inputs::changed(), update() redoes only what the
// change reaches.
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

  Passes passes_;  // before the nodes, which count themselves out of it
  // The build id lies between these two: it is made from the first, and read in the second.
  Gates finding_;
  Gates making_;
  Single<LoadedProject> loaded_;
  Single<Project> project_;
  Single<std::string> id_node_;
  Single<int64_t> time_;
  Stage early_;
  Stage stage_;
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

}  // namespace wowlua
