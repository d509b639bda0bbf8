// Checks, wrappers, and the calls that go to the runtime in place of the library.
#include <format>

#include "lower/constants.h"
#include "lower/emitter.h"
#include "support/text.h"
#include "syntax/literals.h"

namespace wowlua::lowering {

const Routine* Emitter::routine(NodeId function) const {
  const auto found = in_.routines.find(function);
  return found != in_.routines.end() ? &found->second : nullptr;
}

// An expression that is true if `subject` has the type.
std::string Emitter::type_test(const std::vector<TypeOption>& options, const std::string& subject) {
  std::vector<std::string> tests;
  for (const TypeOption& option : options) {
    if (option.primitive.empty()) {
      tests.push_back(std::format("{}({}, {})", runtime("is", "check"), subject, option.literal));
      continue;
    }
    tests.push_back(std::format("{}({}) == \"{}\"", global("type"), subject, option.primitive));
    if (option.fields.empty()) continue;
    std::vector<std::string> fields;
    fields.reserve(option.fields.size());
    for (const TypeOption::Field& field : option.fields) {
      fields.push_back("(" + type_test(field.options, subject + field_text(field.name)) + ")");
    }
    tests.back() += std::format(" and ({}({}) or {})", runtime("sealed", "check"), subject,
                                join(fields, " and "));
  }
  return join(tests, " or ");
}

void Emitter::check_arguments(NodeId function) {
  const Routine* about = routine(function);
  if (about == nullptr) return;
  for (const Check& check : about->checks) {
    const bool is_rest = tree_[check.node].kind == Kind::Vararg;
    const std::string subject = is_rest ? fresh("__wl_value") : std::string(name_of(check.node));
    const std::string start = in_.location(function) + ": bad argument #";
    const std::string end = std::format(" '{}' to '{}'", is_rest ? "..." : subject,
                                        about->name.empty() ? "?" : about->name);
    const std::string index = fresh("__wl_i");
    const std::string what = is_rest
                                 ? std::format("{} .. {} + {} .. {}", quote_string(start),
                                               check.position - 1, index, quote_string(end))
                                 : quote_string(std::format("{}{}{}", start, check.position, end));
    const std::string test =
        std::format("if not ({}) then {}({}, {}, {}) end", type_test(check.options, subject),
                    runtime("badValue", "check"), what, quote_string(check.expected), subject);
    line(!is_rest
             ? test
             : std::format(R"(for {0} = 1, {1}("#", ...) do local {2} = {1}({0}, ...); {3} end)",
                           index, global("select"), subject, test));
  }
}

void Emitter::checked_cast(NodeId id) {
  const Check& check = in_.casts.at(id);
  const std::string subject = fresh("__wl_value");
  out_ << std::format("{}(function({}) return {} end, {}, {}, ", runtime("cast", "check"), subject,
                      type_test(check.options, subject),
                      quote_string(in_.location(id) + ": bad value for '::'"),
                      quote_string(check.expected));
  facts_[id].clear(kChecked);
  expression(id);
  facts_[id].set(kChecked);
  out_ << ")";
}

// What goes before and after a function's value.
std::pair<std::string, std::string> Emitter::wrappers(NodeId function) {
  const Routine* about = routine(function);
  std::string before;
  std::string after;
  if (about != nullptr && about->timed) {
    Value options;
    if (about->counts_errors) options["errors"] = Value::boolean(true);
    if (about->counts_memory) options["memory"] = Value::boolean(true);
    before = runtime("prof.wrap", "prof") + "(";
    after =
        std::format(", {}, {}{})", quote_string(about->name), quote_string(in_.location(function)),
                    options.keys.empty() ? "" : ", " + lua_text(options));
  }
  if (about != nullptr && about->traced) {
    const bool has_self = tree_[tree_[function].first].has(kImplicit);
    before.insert(0, runtime("trace", "trace") + "(");
    after += std::format(", {}{})", quote_string(about->name),
                         !about->shows_arguments ? ""
                         : has_self              ? ", 2"
                                                 : ", 1");
  }
  return {before, after};
}

void Emitter::wrap(NodeId function, const Declaration* declared, const std::string& target) {
  if (const auto [before, after] = wrappers(function); !before.empty()) {
    line(target + " = " + before + target + after);
  }
  if (declared == nullptr || !in_.debug || declared->form > Form::Method) return;
  if (const std::optional<std::string>& why = in_.plan(*declared).item.deprecated) {
    const std::string notice =
        std::format("{} is deprecated{}{}", target, why->empty() ? "" : ": ", *why);
    line(std::format("{0} = {1}({0}, {2})", target, runtime("deprecated", "decorate"),
                     quote_string(notice)));
  }
}

void Emitter::reflect(const std::string& value, const std::string& metadata) {
  if (!metadata.empty())
    line(std::format("{}({}, {})", runtime("reflect", "reflect"), value, metadata));
}

bool Emitter::is_redirected(NodeId id) const {
  return tree_[id].kind == Kind::Call && facts_[tree_[id].first].meaning != 0 &&
         in_.meaning(tree_[id].first).is == Meaning::Is::Redirected;
}

void Emitter::redirected_call(NodeId id) {
  const Meaning& callee = in_.meaning(tree_[id].first);
  NodeId first = tree_.second(id);
  if (callee.path.empty()) {
    const Kind kind = tree_[first].kind;
    const bool enclose = kind != Kind::Variable && kind != Kind::Global && kind != Kind::Field;
    if (enclose) out_ << "(";
    value(first, enclose ? Position::Free : Position::Prefix);
    out_ << (enclose ? ")(" : "(");
    first = tree_[first].next;
  } else {
    std::vector<std::string> leading;
    leading.reserve(callee.value.items.size());
    for (const Value& each : callee.value.items) leading.push_back(lua_text(each));
    out_ << (callee.path[0] == "_G" ? global(callee.path[1]) : runtime(join(callee.path, ".")))
         << "(" << join(leading, ", ") << (first != 0 ? ", " : "");
  }
  values(first);
  out_.move_to(tree_[id].value);
  out_ << ")";
}

}  // namespace wowlua::lowering
