#compdef weft
# Completion for weft. The words come from its --help.

_weft_rows() {
    compadd -- $($words[1] $1 --help 2>/dev/null |
        sed -nE "/^$2/,/^\$/s/^  ([a-z][-a-z]*)(, ([a-z]+))? .*/\\1 \\3/p")
}

case $CURRENT,$words[2],$words[CURRENT-1],$words[CURRENT] in
2,*) _weft_rows "" Commands ;;
*,--view,* | *,-v,*) _weft_rows report Views ;;
*,--to,*) _weft_rows export Formats ;;
*,*,*,-*) compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -oE -- '--[a-z][-a-z]*') ;;
3,ctl,*) compadd start stop snapshot status ;;
3,cache,*) compadd status clear ;;
*,record,* | *,symbolize,* | *,--symbols,* | *,-o,*) _files ;;
*) _files -g '*.weft' ;;
esac
