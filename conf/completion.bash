# shellcheck shell=bash
# Completes cleopatra's commands, and the options that each command's --help lists.

_cleopatra() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} choices=

    # Bash splits --format=csv into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if ((COMP_CWORD == 1)); then
        choices="serve import analyze get check evaluate report export backup forget"
        choices+=" --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    else
        case "$command $before" in
        "analyze --only") choices="cluster classify" ;;
        "report --format") choices="text markdown" ;;
        "export --format") choices="csv jsonl arff" ;;
        "export export") choices="history sessions" ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cleopatra cleopatra
