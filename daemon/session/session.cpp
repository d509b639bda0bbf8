#include "session/session.h"

#include <array>
#include <filesystem>
#include <utility>

#include "flavors.h"

namespace wowlua {

void Session::reply(const protocol::Reply& reply) { pending_ += protocol::encode(reply, id_); }

void Session::status(std::string verb, std::string text) {
  reply(protocol::Status{std::move(verb), std::move(text)});
}

void Session::report(const Diagnostic& diagnostic, const Excerpt& excerpt) {
  constexpr std::array<const char*, 3> kSeverities = {"error", "warning", "note"};
  const Place& place = diagnostic.place;
  obstacle_ = obstacle_ || (diagnostic.severity == Severity::Error &&
                            has_word("E4331 E4340 E4342", diagnostic.code));
  reply(protocol::Diagnostic{kSeverities[static_cast<size_t>(diagnostic.severity)], diagnostic.code,
                             diagnostic.message, place.file, place.line, place.column,
                             place.end_column, diagnostic.help, diagnostic.notes, excerpt.text,
                             excerpt.column});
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
  channel_->send(protocol::encode(progress, id_));
}

uint32_t Session::attempt(const std::function<bool()>& work) {
  try {
    return work() ? protocol::kSuccess : protocol::kUserError;
  } catch (const Failure& failure) {
    report(failure.diagnostic);
  } catch (const std::filesystem::filesystem_error& failure) {
    report(error("E4340", failure.what()));
  } catch (const std::bad_alloc&) {
    report(error("", "there is not enough memory for this build"));
  } catch (const std::exception& failure) {
    report(error("", std::string("internal error: ") + failure.what(), {},
                 "this is a fault in wowlua; please report it"));
    return protocol::kInternalError;
  }
  return protocol::kUserError;
}

void Session::flush() {
  if (!pending_.empty()) channel_->send(std::exchange(pending_, {}));
}

void Session::finish(uint32_t exit) {
  reply(protocol::Done{exit});
  flush();
}

}  // namespace wowlua
