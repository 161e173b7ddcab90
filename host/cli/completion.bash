# bash completion for perfhost. Names and flags come from the program itself.
# shellcheck shell=bash

_perfhost_listed() {
  "$1" list 2>/dev/null | awk -v only="$2" '
    /^[A-Z]/ { section = $1 }
    /^  [a-z]/ && section != "Files" && (only == "" || section ~ only) { print $1 }'
}

_perfhost() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} choices=
  case "$COMP_CWORD:${COMP_WORDS[1]}:$word" in
    1:*) choices="run check list describe new-plugin check-plugin --help --version" ;;
    *:run:-* | *:check:-*)
      choices=$("$program" run "${COMP_WORDS[2]}" --help 2>/dev/null |
        grep -oE '^  -[-a-z0-9]+(, -[-a-z0-9]+)*' | tr -d ,)
      ;;
    2:run:* | 2:check:*) choices=$(_perfhost_listed "$program" Pipelines) ;;
    2:describe:*) choices=$(_perfhost_listed "$program" "") ;;
    2:new-plugin:*) choices="pack parser serial-parser document-parser transform sink" ;;
    *:check-plugin:-*) choices="--sample --set --timeout --plugin-path" ;;
    *:list:-* | *:describe:-*) choices="--markdown --plugin-path" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _perfhost perfhost
