#compdef dgwave
# Completion for dgwave in zsh, after compinit: source <(dgwave completion zsh)
_dgwave() {
  local -a found=(${(f)"$(${words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (($#found)) || { _files; return }
  compadd -S '' -- ${(M)found:#*[.=]}
  compadd -- ${found:#*[.=]}
}
if [[ $funcstack[1] == _dgwave ]]; then _dgwave; else compdef _dgwave dgwave; fi
