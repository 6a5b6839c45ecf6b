#!/bin/sh
# press_tab.sh bash|zsh DIRECTORY TEXT
# In a real interactive shell that has the completions in DIRECTORY, types the text, Tab and Enter.
# ktoll-demo is a function there, which prints the words that it was given.
cd "$2" || exit
# shellcheck disable=SC2016 # for the inner shells
case $1 in
bash) shell='bash --norc --noprofile -i' setup='. ./ktoll-demo' ;;
zsh) shell='zsh -f -i' setup='fpath=($PWD $fpath); autoload -U compinit; compinit -u -D' ;;
esac
# shellcheck disable=SC2016
exec env TERM=dumb HISTFILE=/dev/null INPUTRC=/dev/null zsh -f -c '
    zmodload zsh/zpty
    zpty shell $1
    zpty -w shell "$2; ktoll-demo() { echo \"\$*\" >typed; echo fini\"\"shed; }; echo rea\"\"dy"
    zpty -r shell seen "*ready*"
    zpty -w shell "$3"$'"'\\t'"'
    zpty -r shell seen "*finished*"
    zpty -d shell
    cat typed' - "$shell" "$setup" "$3"
