package com.dbw.app;

import com.dbw.UsageException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** {@code dbw completion}: a shell's completion script, made from the commands and their flags. */
final class CompletionCommand implements Command {

  @Override
  public String name() {
    return "completion";
  }

  @Override
  public String operands() {
    return "bash|zsh";
  }

  @Override
  public String summary() {
    return "Prints the script that completes dbw's commands and flags.";
  }

  @Override
  public List<Flag> flags() {
    return List.of();
  }

  @Override
  public List<String> examples() {
    return List.of("source <(dbw completion bash)", "dbw completion zsh > \"${fpath[1]}/_dbw\"");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    switch (String.join(" ", arguments.operands())) {
      case "bash" -> console.print(bash());
      case "zsh" -> console.print(zsh());
      default -> throw new UsageException("Name the shell: dbw completion bash, or zsh.");
    }
    return Dbw.DONE;
  }

  private static String bash() {
    return """
    _dbw() {
      local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=
      case ${COMP_WORDS[1]} in
    %s  esac
      [[ $COMP_CWORD == 1 && $word != -* ]] && words='%s'
      COMPREPLY=($(compgen -W "$words" -- "$word"))
    }
    complete -o default -F _dbw dbw
    """
        .formatted(cases(CompletionCommand::bashCase), names());
  }

  private static String bashCase(List<Flag> flags) {
    StringBuilder choices = new StringBuilder();
    for (Flag flag : flags) {
      if (!choices(flag).isEmpty()) {
        choices.append(" --%s) words='%s' ;;".formatted(flag.name(), choices(flag)));
      }
    }
    String all = flags.stream().map(flag -> "--" + flag.name()).collect(Collectors.joining(" "));
    return "case $previous in%s *) [[ $word == -* ]] && words='%s' ;; esac".formatted(choices, all);
  }

  private static String zsh() {
    return """
    #compdef dbw
    _dbw() {
      if (( CURRENT == 2 )) && [[ $words[2] != -* ]]; then
        _alternative 'commands:command:(%s)' 'files:config:_files'
        return
      fi
      case $words[2] in
    %s  esac
    }
    if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _dbw "$@"; else compdef _dbw dbw; fi
    """
        .formatted(names(), cases(CompletionCommand::zshCase));
  }

  private static String zshCase(List<Flag> flags) {
    StringBuilder call = new StringBuilder("_arguments -S '*:target:_files'");
    for (Flag flag : flags) {
      String help = flag.help().replace("'", "'\\''").replaceAll("[\\[\\]:]", "\\\\$0");
      String action = choices(flag).isEmpty() ? "_files" : "(" + choices(flag) + ")";
      String spec = "'[" + help + "]" + (flag.value() == null ? "" : ":value:" + action) + "'";
      String letter = flag.letter();
      call.append(" \\\n      ")
          .append(letter == null ? "--" + flag.name() : "{-" + letter + ",--" + flag.name() + "}")
          .append(spec);
    }
    return call.toString();
  }

  /** Returns a case per command. The one that needs no name comes last, and takes the rest. */
  private static String cases(Function<List<Flag>, String> body) {
    StringBuilder cases = new StringBuilder();
    for (int i = Dbw.COMMANDS.size() - 1; i >= 0; i--) {
      Command command = Dbw.COMMANDS.get(i);
      cases.append(
          "    %s) %s ;;\n"
              .formatted(
                  i == 0 ? "*" : command.name(),
                  body.apply(Flag.all(command.flags(), Flag.ALWAYS))));
    }
    return cases.toString();
  }

  private static String names() {
    return Dbw.COMMANDS.stream().skip(1).map(Command::name).collect(Collectors.joining(" "));
  }

  /** Returns the words of a value such as {@code auto|always|never}, or the empty string. */
  private static String choices(Flag flag) {
    String value = flag.value();
    return value != null && value.matches("[a-z]+(\\|[a-z]+)+") ? value.replace('|', ' ') : "";
  }
}
