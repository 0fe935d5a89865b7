# Completion for weft. The words come from its --help.

function __weft_rows -a heading
    weft $argv[2..] --help 2>/dev/null |
        sed -nE "/^$heading/,/^\$/s/^  ([a-z][-a-z]*)(, ([a-z]+))? .*/\\1 \\3/p" | string split -n ' '
end

function __weft_options
    weft (commandline -opc)[2] --help 2>/dev/null | string match -ar -- '--[a-z][-a-z]*'
end

complete -c weft -n __fish_use_subcommand -xa '(__weft_rows Commands)'
complete -c weft -n 'string match -q -- "-*" (commandline -ct)' -xa '(__weft_options)'
complete -c weft -n '__fish_seen_subcommand_from report diff' -l view -xa '(__weft_rows Views report)'
complete -c weft -n '__fish_seen_subcommand_from export' -l to -xa '(__weft_rows Formats export)'
complete -c weft -n '__fish_seen_subcommand_from ctl' -a 'start stop snapshot status'
complete -c weft -n '__fish_seen_subcommand_from cache' -xa 'status clear'
