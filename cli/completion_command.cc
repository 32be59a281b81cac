// Writes completion scripts from the tree of commands, so that they cannot fall behind it.

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/flags.h"

namespace bakefarm {
namespace completion {
namespace {

using Words = std::vector<std::string>;

// What may be typed as a value, as its name in the help tells.
struct Value {
  enum Kind : uint8_t { kText, kFile, kFolder, kChoice } kind = kText;
  Words choices;
};

struct Flag {
  Words names;
  std::string help;
  bool takes_value = false;
  Value value;
};

struct Command {
  std::string path;                                // As in "bakefarm jobs list".
  std::map<std::string, std::string> subcommands;  // With their help.
  std::vector<Flag> flags;
  std::vector<Value> operands;
};

Value ValueOf(const CLI::Option& option) {
  const std::string name = option.get_type_name();
  if (name.empty() || name.find("FILE") != std::string::npos) return {Value::kFile};
  if (name == "FOLDER") return {Value::kFolder};
  if (absl::ascii_islower(name.front())) return {Value::kChoice, absl::StrSplit(name, absl::ByAnyChar("|,"))};
  return {};
}

void Collect(const CLI::App& app, const std::string& path, std::vector<Command>& commands) {
  Command command{path};
  for (const CLI::Option* option : app.get_options()) {
    if (!option->nonpositional()) {
      command.operands.push_back(ValueOf(*option));
    } else if (!option->get_group().empty()) {  // Those in no group are hidden.
      Flag& flag = command.flags.emplace_back(
          Flag{{}, option->get_description(), option->get_items_expected_max() > 0, ValueOf(*option)});
      for (const std::string& letter : option->get_snames()) flag.names.push_back("-" + letter);
      for (const std::string& word : option->get_lnames()) flag.names.push_back("--" + word);
    }
  }
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    command.subcommands[subcommand->get_name()] = subcommand->get_description();
    Collect(*subcommand, path + " " + subcommand->get_name(), commands);
  }
  commands.push_back(std::move(command));
}

// For bash and zsh.
std::string Quoted(std::string_view text) { return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'"; }

constexpr std::string_view kBashScript = R"sh(_bakefarm() {{
  local current=$2 previous=$3 command=bakefarm word offer
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
      {}) command+=" $word" ;;
    esac
  done
  case "$command,$previous,$current" in
{}  esac
  [[ $offer == -[fd] ]] && compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$current")
}}
complete -F _bakefarm bakefarm
)sh";

std::string BashOffer(const Value& value) {
  if (value.kind == Value::kFile) return "-f";
  if (value.kind == Value::kFolder) return "-d";
  return fmt::format("-W '{}'", fmt::join(value.choices, " "));
}

std::string Bash(const std::vector<Command>& commands) {
  Words paths;
  std::string cases;
  for (const Command& command : commands) {
    paths.push_back(Quoted(command.path));
    const auto offer = [&](const std::string& previous_and_current, const Value& value) {
      cases +=
          fmt::format("    {},{}) offer=({}) ;;\n", paths.back(), previous_and_current, BashOffer(value));
    };
    Value flags{Value::kChoice}, subcommands{Value::kChoice};
    for (const Flag& flag : command.flags) {
      for (const std::string& name : flag.names) {
        flags.choices.push_back(name);
        if (flag.takes_value) offer(name + ",*", flag.value);
      }
    }
    for (const auto& [name, help] : command.subcommands) subcommands.choices.push_back(name);
    offer("*,-*", flags);
    offer("*", command.operands.empty() ? subcommands : command.operands.front());
  }
  return fmt::format(kBashScript, fmt::join(paths, " | "), cases);
}

// It works both as a file on $fpath and when it is sourced.
constexpr std::string_view kZshScript = R"sh(#compdef bakefarm
{}
if [[ $funcstack[1] == _bakefarm ]]; then _bakefarm "$@"; else compdef _bakefarm bakefarm; fi
)sh";

constexpr std::string_view kZshSubcommands = R"sh( '1:command:->name' '*::argument:->rest'
  local -a subcommands=({})
  case $state in
    name) _describe command subcommands ;;
    rest) (( $+functions[{function}_$words[1]] )) && {function}_$words[1] ;;
  esac)sh";

std::string ZshAction(const Value& value) {
  if (value.kind == Value::kFile) return ":file:_files";
  if (value.kind == Value::kFolder) return ":folder:_files -/";
  return value.kind == Value::kText ? ":value: " : fmt::format(":value:({})", fmt::join(value.choices, " "));
}

std::string Zsh(const std::vector<Command>& commands) {
  std::string functions;
  for (const Command& command : commands) {
    const std::string function = "_" + absl::StrReplaceAll(command.path, {{" ", "_"}});
    functions +=
        "\n" + function + "() {\n  local context state state_descr line\n  local -A opt_args\n  _arguments";
    for (const Flag& flag : command.flags) {
      const std::string help = absl::StrReplaceAll(flag.help, {{"[", "\\["}, {"]", "\\]"}});
      for (const std::string& name : flag.names) {
        const char* joiner = flag.takes_value && name.starts_with("--") ? "=" : "";
        functions += " \\\n    " + Quoted(fmt::format("*{}{}[{}]{}", name, joiner, help,
                                                      flag.takes_value ? ZshAction(flag.value) : ""));
      }
    }
    for (const Value& operand : command.operands) functions += " " + Quoted(ZshAction(operand));
    Words subcommands;
    for (const auto& [name, help] : command.subcommands) {
      subcommands.push_back(Quoted(fmt::format("{}:{}", name, help)));
    }
    if (!subcommands.empty()) {
      functions += fmt::format(kZshSubcommands, fmt::join(subcommands, " "), fmt::arg("function", function));
    }
    functions += "\n}\n";
  }
  return fmt::format(kZshScript, functions);
}

constexpr std::string_view kFishScript = R"sh(function __bakefarm_in
    set -l path bakefarm
    for word in (commandline -opc)[2..]
        contains -- "$path $word" {}; and set path "$path $word"
    end
    test "$path" = "$argv"
end
complete -c bakefarm -f
{})sh";

std::string FishQuoted(std::string_view text) {
  return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

std::string FishOffer(const Value& value) {
  if (value.kind == Value::kFile) return "-F";
  if (value.kind == Value::kFolder) return "-f -a '(__fish_complete_directories)'";
  return fmt::format("-f -a '{}'", fmt::join(value.choices, " "));
}

std::string Fish(const std::vector<Command>& commands) {
  Words paths;
  std::string lines;
  for (const Command& command : commands) {
    paths.push_back(FishQuoted(command.path));
    const std::string start = fmt::format("complete -c bakefarm -n '__bakefarm_in {}'", command.path);
    for (const auto& [name, help] : command.subcommands) {
      lines += fmt::format("{} -a {} -d {}\n", start, name, FishQuoted(help));
    }
    for (const Value& operand : command.operands) lines += fmt::format("{} {}\n", start, FishOffer(operand));
    for (const Flag& flag : command.flags) {
      lines += start;
      for (const std::string& name : flag.names) {
        lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      lines += fmt::format("{} -d {}\n", flag.takes_value ? " -r " + FishOffer(flag.value) : "",
                           FishQuoted(flag.help));
    }
  }
  return fmt::format(kFishScript, fmt::join(paths, " "), lines);
}

constexpr const char* kFooter = R"(To turn it on, add a line to the shell's start-up file:
  ~/.bashrc                     source <(bakefarm completion bash)
  ~/.zshrc, after compinit      source <(bakefarm completion zsh)
  ~/.config/fish/config.fish    bakefarm completion fish | source)";

class CompletionCommand {
 public:
  explicit CompletionCommand(CLI::App& command) : program_(*command.get_parent()) {
    command.footer(kFooter);
    command.add_option("shell", shell_, "The shell to write it for")
        ->required()
        ->type_name("bash|zsh|fish")
        ->transform(CLI::Validator(CLI::IsMember(writers_, CLI::ignore_case)).description(""));
  }

  void Run() const {
    std::vector<Command> commands;
    Collect(program_, program_.get_name(), commands);
    std::cout << writers_.at(shell_)(commands);
  }

 private:
  const std::map<std::string, std::string (*)(const std::vector<Command>&)> writers_{
      {"bash", Bash}, {"zsh", Zsh}, {"fish", Fish}};
  const CLI::App& program_;
  std::string shell_;
};

}  // namespace
}  // namespace completion

void AddCompletionCommand(CLI::App& app) {
  AddCommand<completion::CompletionCommand>(app, "completion", "Print a shell's completion script");
}

}  // namespace bakefarm
