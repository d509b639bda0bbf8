#include "pipeline/scanner.h"

#include "project/output_path.h"
#include "support/text.h"
#include "syntax/strict_xml.h"
#include "syntax/verify.h"

namespace wowlua::pipeline {
namespace {

// Every file is scanned before the first is optimized. Trees beyond this are parsed a second time.
constexpr size_t kTreeBudget = size_t{24} << 20;

Scan scan_pass(const Blob& text, const Scratch<Scanned>& parsed) {
  *parsed.value = scan(*text);
  return std::move(parsed.value->scan);
}

ScannedXml xml_pass(const Blob& text) {
  ScannedXml result{text, syntax::read_xml(*text)};
  if (!result.file.error) result.refusal = syntax::check_strict_xml(*text);
  for (const syntax::XmlScript& script : std::exchange(result.file.scripts, {})) {
    const Scan facts = scan(script.code).scan;
    result.writes.append_range(facts.writes);
    if (auto problem =
            facts.syntax_error ? facts.syntax_error : syntax::verify(script.code, false)) {
      problem->place = {.line = script.line + std::max(problem->place.line, 1U) - 1};
      result.script_errors.push_back(std::move(*problem));
    }
  }
  return result;
}

}  // namespace

CompileSettings settings_for(const Project& project, const std::string& path) {
  const auto& fallback = project.fallback_files;
  if (std::ranges::binary_search(project.plain_copies, path) ||
      std::ranges::binary_search(fallback, path) ||
      (is_library(project, path) && !is_wowlua(path) && !project.profile.minify_libraries)) {
    return {};
  }
  return project.profile.compile;
}

Scanner::Scanner(const Stage& stage)
    : stage_(stage),
      lua_(stage.graph, "scanning", std::bind_front(&Scanner::scan_lua, this)),
      xml_(stage.graph, "scanning", std::bind_front(&Scanner::scan_xml, this)) {}

Hashed<Forms<ScannedLua>> Scanner::scan_lua(const std::string& path) {
  const PreparedText source = prepared_text(stage_, path);
  const bool compiled = settings_for(*stage_.project.get(), path) != CompileSettings{};
  Forms<ScannedLua> result;
  result.report(kEveryFlavor, source.diagnostics);
  for (const auto& [flavors, text] : source.text.variants) {
    Scanned parsed;
    ScannedLua code{text, stage_.passes.run<scan_pass>(Pass::Scan, path, text, Scratch{&parsed})};
    if (compiled) keep_tree(text, parsed);
    result.forms.add(flavors, hashed(std::move(code)));
  }
  return hashed(std::move(result));
}

Hashed<Forms<ScannedXml>> Scanner::scan_xml(const std::string& path) {
  const PreparedText source = prepared_text(stage_, path);
  Forms<ScannedXml> result;
  result.report(kEveryFlavor, source.diagnostics);
  for (const auto& [flavors, text] : source.text.variants) {
    const Hashed<ScannedXml> scanned = stage_.passes.run<xml_pass>(Pass::Xml, path, text);
    result.forms.add(flavors, scanned);
    if (const std::optional<Diagnostic>& refusal = scanned->refusal) {
      // A library is not the author's to mend.
      const bool library = is_library(*stage_.project.get(), path);
      result.report(flavors, {library ? note(refusal->message, refusal->place) : *refusal});
    }
  }
  return hashed(std::move(result));
}

void Scanner::keep_tree(const Blob& text, const Scanned& parsed) {
  const std::lock_guard lock(mutex_);
  if (!parsed.tree || (!trees_.empty() && tree_bytes_ + parsed.tree_bytes > kTreeBudget)) return;
  if (trees_.emplace(text.hash(), std::make_shared<KeptTree>(KeptTree{text, parsed})).second) {
    tree_bytes_ += parsed.tree_bytes;
  }
}

// A tree may view another file's copy of the same bytes, so it is handed out with that copy.
std::shared_ptr<syntax::Tree> Scanner::peek_tree(const Blob& text) {
  const std::lock_guard lock(mutex_);
  const auto found = trees_.find(text.hash());
  if (found == trees_.end()) return nullptr;
  return {found->second, found->second->parsed.tree.get()};
}

std::shared_ptr<syntax::Tree> Scanner::take_tree(const Blob& text) {
  const std::lock_guard lock(mutex_);
  auto entry = trees_.extract(text.hash());
  if (!entry) return nullptr;
  tree_bytes_ -= entry.mapped()->parsed.tree_bytes;
  return {entry.mapped(), entry.mapped()->parsed.tree.get()};
}

void Scanner::drop_trees() {
  trees_.clear();
  tree_bytes_ = 0;
}

}  // namespace wowlua::pipeline
