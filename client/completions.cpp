#include <CLI/App.hpp>
#include <algorithm>
#include <array>
#include <map>

#include "handlers.h"

// Every shell gets the same table, of what may follow a command or an option, and a few lines that
// look things up in it. Where the table has nothing, the shell offers files.
namespace wowlua::client {
namespace {

using Offers = std::map<std::string, std::string>;  // a word, and its help
using Table = std::map<std::string, Offers>;        // after `wowlua daemon`, or after `--color`

struct Shell {
  std::string_view name;
  std::string_view head;
  std::string_view row;    // of the table, with `@key` and `@offers`
  std::string_view offer;  // with `@word` and `@help`
  std::string_view quote;  // inside single quotes
  std::string_view tail;
};

constexpr std::array<Shell, 4> kShells = {{
    {"bash", "_wowlua_after() {\n  case $1 in\n", "    '@key') offers=(@offers) ;;\n", " '@word'",
     R"('\'')",
     R"(    *) return 1 ;;
  esac
}

_wowlua() {
  local key=wowlua current=${COMP_WORDS[COMP_CWORD]} word offers
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _wowlua_after "$key $word" && key="$key $word"
  done
  _wowlua_after "${COMP_WORDS[COMP_CWORD-1]}" || _wowlua_after "$key"
  COMPREPLY=()
  for word in "${offers[@]}"; do
    [[ $word == "$current"* && ($word != -* || $current == -*) ]] && COMPREPLY+=("$word")
  done
  return 0
}
complete -o default -F _wowlua wowlua
)"},
    {"zsh", "#compdef wowlua\n\n_wowlua_after() {\n  case $1 in\n",
     "    '@key') offers=(@offers) ;;\n", "\n      '@word:@help'", R"('\'')",
     R"(    *) return 1 ;;
  esac
}

_wowlua() {
  local key=wowlua word offers
  for word in ${words[2,CURRENT-1]}; do
    _wowlua_after "$key $word" && key="$key $word"
  done
  _wowlua_after "${words[CURRENT-1]}" || _wowlua_after "$key"
  [[ $PREFIX == -* ]] || offers=(${offers:#-*})
  _describe wowlua offers || _files
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _wowlua; else compdef _wowlua wowlua; fi
)"},
    {"fish", "function __wowlua_after\n    switch $argv[1]\n",
     "        case '@key'\n            string join -- \\n@offers\n            return 0\n",
     " \\\n                '@word'\\t'@help'", R"(\')",
     R"(    end
    return 1
end

function __wowlua_offers
    set -l words (commandline -opc)
    set -l key wowlua
    for word in $words[2..-1]
        __wowlua_after "$key $word" >/dev/null; and set key "$key $word"
    end
    set -l offers (__wowlua_after $words[-1]; or __wowlua_after $key)
    string match -q -- '-*' (commandline -ct); or set offers (string match -v -- '-*' $offers)
    set -q offers[1]; and printf '%s\n' $offers
end
complete -c wowlua -n '__wowlua_offers >/dev/null' -f -a '(__wowlua_offers)'
)"},
    {"powershell",
     "Register-ArgumentCompleter -Native -CommandName wowlua, wowlua.exe -ScriptBlock {\n"
     "    param($current, $line, $cursor)\n    $after = @{\n",
     "        '@key' = @(@offers\n        )\n", "\n            '@word:@help'", "''",
     R"(    }
    $key = 'wowlua'
    $last = ''
    foreach ($element in $line.CommandElements | Select-Object -Skip 1) {
        if ($element.Extent.EndOffset -ge $cursor) { break }
        $last = $element.Extent.Text
        if ($after.ContainsKey("$key $last")) { $key = "$key $last" }
    }
    if ($after.ContainsKey($last)) { $key = $last }
    foreach ($offer in $after[$key]) {
        $word, $help = $offer -split ':', 2
        if ($word.StartsWith($current) -and ($current.StartsWith('-') -or -not $word.StartsWith('-'))) {
            [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$help ")
        }
    }
}
)"},
}};

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
    result.replace(at, from.size(), to);
  }
  return result;
}

// Capitals, as in `DIR`, stand for a value that is not a choice.
Offers choices(std::string_view value) {
  Offers offers;
  while (!value.empty() && value[0] >= 'a') {
    const std::string_view choice = value.substr(0, value.find('|'));
    offers.emplace(choice, "");
    value.remove_prefix(std::min(choice.size() + 1, value.size()));
  }
  return offers;
}

// `options` are those of the commands above, which count here too.
void tabulate(const CLI::App& command, const std::string& key, Offers options, Table& table) {
  for (const CLI::Option* option : command.get_options()) {
    const bool takes_value = option->get_items_expected_max() > 0;
    const auto add = [&](const std::string& name) {
      options[name] = option->get_description();
      if (takes_value) table[name] = choices(option->get_type_name());
    };
    for (const std::string& name : option->get_snames()) add("-" + name);
    for (const std::string& name : option->get_lnames()) add("--" + name);
    if (option->get_positional()) table[key].merge(choices(option->get_type_name()));
  }
  table[key].insert_range(options);
  for (const CLI::App* below : command.get_subcommands({})) {
    table[key][below->get_name()] = below->get_description();
    tabulate(*below, key + ' ' + below->get_name(), options, table);
  }
}

}  // namespace

int run_completions(Arguments& arguments, Terminal& terminal) {
  const Shell& syntax = *std::ranges::find(kShells, arguments.subject, &Shell::name);
  CLI::App program;
  define_all_commands(program, arguments);
  Table table;
  tabulate(program, program.get_name(), {}, table);
  std::string script(syntax.head);
  for (const auto& [key, offers] : table) {
    std::string list;
    for (const auto& [word, help] : offers) {
      list += replaced(replaced(syntax.offer, "@word", word), "@help",
                       replaced(help, "'", syntax.quote));
    }
    script += replaced(replaced(syntax.row, "@key", key), "@offers", list);
  }
  terminal.show(protocol::Output{script.append(syntax.tail)});
  return protocol::kSuccess;
}

}  // namespace wowlua::client
