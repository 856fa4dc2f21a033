#!/bin/sh
# shellcheck disable=SC2030,SC2031 # each_line's function runs in the same subshell as its loop
# A git filter for lefthook's tracked config. It keeps our `rc` line in each checkout's copy, and out of every commit.
#   smudge <file>, clean <file>   what git runs, from stdin to stdout
#   add <file>, remove <file>     change a copy that is checked out already

export LC_ALL=C
file=$2
note='# Added by comunicate, with the next line. Git sees neither.'
hidden='# Sourced by comunicate: '
# Quoted unlike the line that a user may commit, which must stay.
# shellcheck disable=SC2016 # lefthook's hook expands it
script='"$(git rev-parse --git-common-dir)"/comunicate-hooks/lefthook-rc.sh'
case $file in *.toml) ours="rc = '$script'" ;; *) ours="rc: '$script'" ;; esac
bom=$(printf '\357\273\277')
cr=$(printf '\r')
nl='
'

# Sets $text. It fails after the first byte of UTF-16, which no variable can hold.
read_text() {
  text=$(dd bs=1 count=1 2>/dev/null && echo .) && text=${text%.}
  case $text in "$(printf '\377')" | "$(printf '\376')") return 1 ;; esac
  text=$text$(cat && echo .) && text=${text%.}
}

lines() { printf %s "${text#"$bom"}"; }

# Calls a function for each $line, which ends in $end.
each_line() {
  case $text in "$bom"*) printf %s "$bom" ;; esac
  lines | while end=$nl && IFS= read -r line || { end= && [ -n "$line" ]; }; do
    case $line in *"$cr") line=${line%"$cr"} end=$cr$end ;; esac
    "$1"
  done
}

smudge_line() {
  case $part:${line#"${line%%[! ]*}"} in
    head: | head:\#* | head:---* | head:%*) ;;
    head:*) part=keys && printf '%s\n' "$note${end%"$nl"}" "$ours${end%"$nl"}" ;;
  esac
  case $part:$line in
    keys:\[*) part=tables ;;
    keys:rc[:=\ ]*) line=$hidden$line ;;
  esac
  printf %s "$line$end"
}

clean_line() {
  case $line in "$note" | "$ours") ;; *) printf %s "${line#"$hidden"}$end" ;; esac
}

# It leaves alone YAML that is in braces or indented as a whole, and an `rc` that is ours or is not one plain line.
smudge() {
  part='head'
  if lines | grep -q '^[[a-z]' && ! lines | grep -Eq '^[{]|lefthook-rc[.]sh' &&
    ! lines | sed -n '/^rc *:/{n;p;}' | grep -q '^  *[^[:space:]#]' &&
    ! lines | sed '/^\[/,$d' | grep -E "^[\"']?rc[\"']? *[:=]" | grep -Evq "^rc *[:=] *[\"']?[~./\$A-Za-z]"; then
    each_line smudge_line
  else printf %s "$text"; fi
}

# A program that knows no filters may have committed our lines. Then they are the project's.
clean() {
  if git cat-file blob ":$file" 2>/dev/null | grep -Fq "$ours"; then printf %s "$text"; else each_line clean_line; fi
}

# It also mends a copy that has lost one of our lines, or has gained an `rc` beside ours.
renew() { text=$(clean && echo .) && text=${text%.} && smudge; }

# Git takes a file whose size has changed for modified, without a look, so the index has to learn the new size.
rewrite() {
  [ "$(git check-attr filter -- "$file")" = "$file: filter: comunicate-lefthook" ] || return 0
  [ -f "$file" ] && [ ! -L "$file" ] && read_text <"$file" || return 0
  changed=$("$1" && echo .) || return
  [ "$changed" != "$text." ] || return 0
  printf %s "${changed%.}" >"$file" || return
  [ "$(git hash-object -- "$file")" = "$(git rev-parse -q --verify ":$file")" ] || return 0
  git -c core.fileMode=false update-index -- "$file" || ! printf %s "$text" >"$file"
}

case $1 in
  smudge | clean) if read_text; then "$1"; else printf %s "$text" && cat; fi ;;
  add) rewrite renew ;;
  remove) rewrite clean ;;
esac
