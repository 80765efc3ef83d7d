# fish completion for lakewalk; the program itself lists the candidates.

function __lakewalk_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct | string unescape)
    command $words[1] complete -- $words[2..-1] "$current" 2>/dev/null
    or __fish_complete_path "$current"
end

complete -c lakewalk -f -a '(__lakewalk_complete)'
