# Completion for dgwave in bash: source <(dgwave completion bash)
_dgwave() {
  mapfile -t COMPREPLY < <("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ ${COMPREPLY[0]-} == *[.=] ]]; then compopt -o nospace; fi
}
complete -o default -F _dgwave dgwave
