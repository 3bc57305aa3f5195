# shellcheck shell=bash
# Bash completion for loopwright. Commands and options are read from the program's own --help.
# Where nothing is offered, bash completes file names.

_loopwright_commands() {
  "$1" --help 2>/dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p'
}

# A line for each option: its long name, then what its value is called, if it takes one.
_loopwright_options() {
  "$1" "$2" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+( [^ ]+)?).*/\2/p'
}

_loopwright() {
  local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words='' i
  local valued='^--(function|profile|script)$' # the options of `cc` that take a value
  COMPREPLY=()
  for ((i = 2; i < COMP_CWORD; i++)); do
    # What follows `--`, or the compiler's name after `cc`, is the compiler's.
    [[ ${COMP_WORDS[i]} == -- ]] && return
    [[ $command == cc && ${COMP_WORDS[i]} != [-=]* && ! ${COMP_WORDS[i - 1]} =~ $valued &&
      ${COMP_WORDS[i - 1]} != = ]] && return
  done
  if ((COMP_CWORD == 1)); then
    words="$(_loopwright_commands "$program") --help --version"
  elif [[ $command == help ]]; then
    words=$(_loopwright_commands "$program")
  elif [[ $current == -* ]]; then
    words=$(_loopwright_options "$program" "$command" | cut -d' ' -f1)
  elif [[ $command == cc && ! $previous =~ $valued ]] ||
    _loopwright_options "$program" "$command" | grep -qxF -- "$previous COMMAND"; then
    mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _loopwright loopwright
