"""What each shell loads in order to complete a command line.

A script only passes the line to `foredeck __complete`, which prints `files`, or `words` and then a candidate a line.
Agents write some candidates, so no script expands or evaluates one: `compgen -W` and `_describe` would read into them.
"""

_BASH = r"""_foredeck() {
    local reply
    COMPREPLY=()
    {
        read -r reply
        [[ $reply == files ]] && compopt -o default 2>/dev/null  # The bash of macOS has no compopt.
        while IFS= read -r reply; do COMPREPLY+=("$reply"); done
    } < <(command foredeck __complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
}
complete -F _foredeck foredeck
"""

_ZSH = r"""#compdef foredeck
_foredeck() {
    local -a reply values shown
    local entry
    reply=("${(@f)$(command foredeck __complete zsh "${(j: :)words[1,CURRENT]}" 2>/dev/null)}")
    if [[ $reply[1] == files ]]; then
        compset -P '--[^=]#='
        _files
        return
    fi
    for entry in "${(@)reply[2,-1]}"; do
        values+=("${entry%%$'\t'*}")
        shown+=("${entry#*$'\t'}")
    done
    compadd -l -d shown -a values
}
if [[ $funcstack[1] == _foredeck ]]; then _foredeck "$@"; else compdef _foredeck foredeck; fi
"""

_FISH = r"""function __foredeck_complete
    set -l reply (command foredeck __complete fish (commandline -cp | string collect) 2>/dev/null)
    if test "$reply[1]" = files
        set -l parts (commandline -ct | string match -r -- '^(--[^=]*=|)(.*)')
        string join \n -- "$parts[2]"(__fish_complete_path "$parts[3]")
    else
        string join \n -- $reply[2..-1]
    end
end
complete -c foredeck -f -k -a '(__foredeck_complete)'
"""

SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}
