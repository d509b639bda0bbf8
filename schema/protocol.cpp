#include "protocol.h"

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "wire_text.h"

namespace wowlua::protocol {

using Json = nlohmann::ordered_json;

// FIELDS names the members of a message, which have the same names on the wire. Long lists come
// last, as an object copies its members whenever it grows.
#define FIELD(name) visit(#name, &Message::name);
#define FIELDS(Type, ...)                                         \
  template <std::same_as<Type> Message, class Visit>              \
  void each_field(const Visit& visit) {                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FIELD, __VA_ARGS__)) \
  }
FIELDS(Request::Choice, package, profiles, matrix, targets, flavors, features, default_features)
FIELDS(Request::Fetching, libraries, locked, offline)
FIELDS(Request::Compiling, deny_warnings, time, reproducible)
FIELDS(Request::Writing, out, force, link, dry_run)
FIELDS(Request::Game, wow, clients)
FIELDS(Request::Insight, stats, why, report)
FIELDS(Request::Tracing, text, build, maps)
FIELDS(Request, directory, manifest, user_home, umask, jobs, progress, watch, choice, fetching,
       compiling, writing, game, insight, tracing, environment)
FIELDS(Hello, binary)
FIELDS(Diagnostic, severity, code, message, file, line, column, end_column, help, notes,
       source_line, source_column)
FIELDS(Status, verb, text)
FIELDS(Output, text, json)
FIELDS(Progress, what, done, total)
FIELDS(Summary::Addon, addon, profile, target, build, path)
FIELDS(Summary::PassCount, pass, ran, reused)
FIELDS(Summary, ok, ms, written, removed, outputs, passes)
FIELDS(Goodbye, reason)
FIELDS(Done, exit)

// Applies `change` to a string, or to each string of a list.
static void each_text(Json& value, void (*change)(std::string&)) {
  for (Json& each : value) {
    if (each.is_string()) change(each.get_ref<std::string&>());
  }
}

template <class T>
concept Message = requires(void (*visit)(...)) { each_field<T>(visit); };

// A member that is itself a message is only a group, whose members go into the same object.
template <Message T>
void add_request_members(Json& json, const T& message) {
  const T defaults;
  each_field<T>([&]<class Value>(const char* name, Value T::* member) {
    if constexpr (Message<Value>) {
      add_request_members(json, message.*member);
    } else if (message.*member != defaults.*member) {  // a request has many, and sets few
      each_text(json[name] = message.*member, escape_bytes);
    }
  });
}

template <Message T>
void to_json(Json& json, const T& message) {
  constexpr size_t kUsualMembers = 12;
  json = Json::object();
  json.get_ref<Json::object_t&>().reserve(kUsualMembers);
  if constexpr (std::is_same_v<T, Request>) {
    add_request_members(json, message);
  } else {
    each_field<T>([&](const char* name, auto member) { json[name] = message.*member; });
  }
}

// A member that is absent keeps its default.
template <Message T>
void from_json(const Json& json, T& message) {
  each_field<T>([&]<class Value>(const char* name, Value T::* member) {
    if constexpr (Message<Value>) return from_json(json, message.*member);
    const auto found = json.find(name);
    if (found == json.end()) return;
    if (std::is_integral_v<Value> && found->is_number_float()) {
      throw std::runtime_error(std::string(name) + " must be a whole number");
    }
    if (std::is_same_v<Value, uint32_t> && found->is_number() && *found > UINT32_MAX) {
      throw std::runtime_error(std::string(name) + " is too large");
    }
    if (std::is_unsigned_v<Value> && found->is_number() && !found->is_number_unsigned()) {
      throw std::runtime_error(std::string(name) + " must not be negative");
    }
    found->get_to(message.*member);
  });
}

namespace {

constexpr std::array<std::string_view, 6> kMethods = {"diagnostic", "status",  "output",
                                                      "progress",   "summary", "goodbye"};
constexpr int kDeepest = 256;
// The parser takes quadratic time over many, and all clients would wait.
constexpr size_t kMostValues = 10000;

// Paths and source lines are bytes, and need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string message(std::string_view id, std::string_view rest) {
  std::string line = R"({"jsonrpc":"2.0",)";
  if (!id.empty()) line.append(R"("id":)").append(id).append(",");
  return line.append(rest).append("}\n");
}

std::string call(std::string_view id, std::string_view method, const Json& params) {
  return message(id, R"("method":)" + dump(method) + R"(,"params":)" + dump(params));
}

Json parse(std::string_view line, size_t most_values = SIZE_MAX) {
  return Json::parse(line, [&](int depth, Json::parse_event_t event, const Json&) {
    using Event = Json::parse_event_t;
    const bool whole =
        event == Event::value || event == Event::object_end || event == Event::array_end;
    if (whole && most_values-- == 0) {
      throw std::runtime_error("the message has too many values");
    }
    if (depth > kDeepest) throw std::runtime_error("JSON may nest 256 levels deep at most");
    return true;
  });
}

void demand(bool holds, const char* rule) {
  if (!holds) throw std::runtime_error(rule);
}

template <size_t kIndex = 0>
Reply notification(std::string_view method, const Json& params) {
  if constexpr (kIndex == kMethods.size()) {
    throw std::runtime_error("unknown notification");
  } else if (method == kMethods[kIndex]) {
    return params.get<std::variant_alternative_t<kIndex, Reply>>();
  } else {
    return notification<kIndex + 1>(method, params);
  }
}

}  // namespace

std::string encode(const Hello& hello) { return call("", kHelloMethod, hello); }

std::string encode(const Request& request) { return call("1", request.command, request); }

std::string encode(const Reply& reply, std::string_view id) {
  const Json body = std::visit([](const auto& each) { return Json(each); }, reply);
  if (std::holds_alternative<Done>(reply)) return message(id, R"("result":)" + dump(body));
  return call("", kMethods[reply.index()], body);
}

std::string encode_error(std::string_view text, std::string_view id, Fault fault) {
  return message(id,
                 R"("error":)" + dump({{"code", std::to_underlying(fault)}, {"message", text}}));
}

Call decode_call(std::string_view line) {
  Call result;
  try {
    Json json = parse(line, kMostValues);
    demand(json.is_object(), "a message must be one object; batches are not taken");
    const bool has_id = json.contains("id");
    const Json id = std::move(json["id"]);
    demand(id.is_null() || id.is_string() || id.is_number(), "`id` must be a string or a number");
    result.id = dump(id);
    demand(!json.contains("jsonrpc") || json["jsonrpc"] == "2.0", "`jsonrpc` must be \"2.0\"");
    demand(json["method"].is_string(), "`method` must be a string");
    Json params = std::move(json["params"]);
    demand(params.is_null() || params.is_structured(), "`params` must be an object");

    // Only a well-formed message can be a notification.
    if (!has_id) result.id.clear();
    result.method = json["method"].get<std::string>();
    result.fault = Fault::InvalidParams;
    demand(!params.is_array(), "`params` must be an object");
    if (result.method == kHelloMethod) {
      result.body = params.get<Hello>();
    } else {
      for (Json& value : params) each_text(value, restore_bytes);
      Request request = params.get<Request>();
      request.command = result.method;
      result.body = std::move(request);
    }
  } catch (const Json::parse_error& error) {
    result.fault = Fault::Parse;
    result.error = error.what();
  } catch (const std::exception& error) {
    result.error = error.what();
  }
  return result;
}

Reply decode_reply(std::string_view line) try {
  const Json json = Json::parse(line);
  if (json.contains("error")) throw std::runtime_error(json["error"].value("message", ""));
  if (json.contains("result")) return json["result"].get<Done>();
  return notification(json.value("method", ""), json.at("params"));
} catch (const Json::exception& error) {
  throw std::runtime_error(error.what());
}

std::string record(const Diagnostic& diagnostic) {
  Json json = {{"severity", diagnostic.severity},
               {"code", diagnostic.code.empty() ? Json() : Json(diagnostic.code)},
               {"message", diagnostic.message}};
  if (!diagnostic.file.empty()) json["file"] = diagnostic.file;
  if (diagnostic.line != 0) json["line"] = diagnostic.line;
  if (diagnostic.column != 0) json["column"] = diagnostic.column;
  if (diagnostic.end_column != 0) {
    json["end_line"] = diagnostic.line;
    json["end_column"] = diagnostic.end_column;
  }
  if (!diagnostic.help.empty()) json["help"] = diagnostic.help;
  json["notes"] = diagnostic.notes;
  return dump(json);
}

std::string record(const Summary& summary) {
  Json json = {{"type", "summary"}};
  json.update(Json(summary));
  for (Json& output : json["outputs"]) {
    if (output["target"].get_ref<const std::string&>().empty()) output["target"] = nullptr;
  }
  json["passes"] = Json::object();
  for (const Summary::PassCount& count : summary.passes) {
    json["passes"][count.pass] = {{"ran", count.ran}, {"reused", count.reused}};
  }
  return dump(json);
}

std::string record(const std::vector<Field>& fields) {
  Json json;
  for (const Field& field : fields) {
    std::visit([&](const auto& value) { json[field.first] = value; }, field.second);
  }
  return dump(json);
}

Config decode_config(std::string_view text) try {
  const Json json = parse(text);
  const auto setting = [&]<class T>(const std::string& section, const std::string& key,
                                    const T& absent) {
    return json.value(section, Json::object()).value(key, json.value(section + "." + key, absent));
  };
  return {setting("wow", "path", std::string()), setting("build", "jobs", 0U),
          setting("dev", "link", false)};
} catch (const Json::exception& error) {
  const std::string text_with_id = error.what();
  throw std::runtime_error(text_with_id.substr(text_with_id.find("] ") + 2));
}

}  // namespace wowlua::protocol
