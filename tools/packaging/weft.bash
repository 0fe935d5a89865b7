# Completion for weft. The words come from its --help.

# Prints the first words of the rows under the heading that starts with $2, in the help of $1.
_weft_rows() {
    "${COMP_WORDS[0]}" $1 --help 2>/dev/null |
        sed -nE "/^$2/,/^\$/s/^  ([a-z][-a-z]*)(, ([a-z]+))? .*/\\1 \\3/p"
}

_weft() {
    local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} IFS=$' \n' choices
    case $COMP_CWORD,$command,${COMP_WORDS[COMP_CWORD - 1]},$word in
    1,*) choices=$(_weft_rows "" Commands) ;;
    *,--view,* | *,-v,*) choices=$(_weft_rows report Views) ;;
    *,--to,*) choices=$(_weft_rows export Formats) ;;
    *,*,*,-*) choices=$("${COMP_WORDS[0]}" "$command" --help 2>/dev/null |
        grep -oE -- '--[a-z][-a-z]*' | sort -u) ;;
    2,ctl,*) choices="start stop snapshot status" ;;
    2,cache,*) choices="status clear" ;;
    *,record,* | *,symbolize,* | *,--symbols,* | *,-o,*)
        # With no reply, the shell offers files.
        COMPREPLY=()
        return
        ;;
    *)
        mapfile -t COMPREPLY < <(compgen -f -X '!*.weft' -- "$word"; compgen -d -- "$word")
        return
        ;;
    esac
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o filenames -o default -F _weft weft
