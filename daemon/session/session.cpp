#include "session/session.h"

#include <array>
#include <filesystem>

#include "flavors.h"

namespace wowlua::session {

void Session::reply(const protocol::Reply& reply) {
  std::string line = protocol::encode(reply, id_);
  pending_.lines += line;
  const auto* diagnostic = std::get_if<protocol::Diagnostic>(&reply);
  if (diagnostic != nullptr && diagnostic->severity == "note")
    pending_.notes.push_back(std::move(line));
}

void Session::status(std::string verb, std::string text) {
  reply(protocol::Status{std::move(verb), std::move(text)});
}

void Session::report(const Diagnostic& diagnostic, const Excerpt& excerpt) {
  constexpr std::array<const char*, 3> kSeverities = {"error", "warning", "note"};
  const Place& place = diagnostic.place;
  obstacle_ =
      obstacle_ || (diagnostic.severity == Severity::Error && is_transient(diagnostic.code));
  reply(protocol::Diagnostic{kSeverities[static_cast<size_t>(diagnostic.severity)],
                             std::string(code_name(diagnostic.code)), diagnostic.message,
                             place.file, place.line, place.column, place.end_column,
                             diagnostic.help, diagnostic.notes, excerpt.text, excerpt.column});
}

void Session::report(const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) report(diagnostic);
}

void Session::report(const Findings& findings) {
  for (size_t i = 0; i < findings.diagnostics.size(); ++i) {
    report(findings.diagnostics[i], findings.excerpts[i]);
  }
}

void Session::progress(const protocol::Progress& progress) const {
  if (!id_.empty() && !is_behind()) channel_->send(protocol::encode(progress, id_));
}

bool Session::attempt(const std::function<bool()>& work) {
  try {
    return work();
  } catch (const Failure& failure) {
    report(failure.diagnostic);
  } catch (const std::filesystem::filesystem_error& failure) {
    report(diagnose(E4340, failure.what()));
  } catch (const std::bad_alloc&) {
    obstacle_ = true;
    report(diagnose(NoCode, "there is not enough memory for this build"));
  } catch (const std::exception& failure) {
    report(diagnose(NoCode, std::string("internal error: ") + failure.what(), {},
                    "this is a fault in wowlua; please report it"));
    failure_exit_ = protocol::kInternalError;
  }
  return false;
}

void Session::hold() {
  if (pending_.lines.empty()) return;
  earlier_notes_.insert_range(held_.notes);
  held_ = std::exchange(pending_, {});
  for (const std::string& note : held_.notes) earlier_notes_.erase(note);
}

void Session::flush() {
  std::string lines = std::exchange(held_, {}).lines;
  std::string notes;
  for (const std::string& note : std::exchange(earlier_notes_, {})) notes += note;
  lines.insert(0, notes);
  lines += std::exchange(pending_, {}).lines;
  if (!lines.empty() && !id_.empty()) channel_->send(std::move(lines));
}

void Session::finish(bool succeeded) {
  reply(protocol::Done{succeeded ? protocol::kSuccess : failure_exit_});
  flush();
}

}  // namespace wowlua::session
