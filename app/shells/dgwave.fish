# Completion for dgwave in fish: dgwave completion fish | source
function __dgwave_offers
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] complete $words[2..] "$last" 2>/dev/null | string match -r '.+'
end
complete -c dgwave -n '__dgwave_offers >/dev/null' -f -a '(__dgwave_offers)'
