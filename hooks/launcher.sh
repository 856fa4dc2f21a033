#!/bin/sh
# Starts comunicate for an agent client: `guard <client> [tell|wake]` for a hook, or `mcp` for the server.
# comunicate writes this file. The copy in git's folder runs if there is one, so that no branch or conflict stops it.
# In a clone where comunicate was never set up, every tool call passes.
# shellcheck disable=SC2154
#
# Undo what git set for its alias. The comments at the ends of these lines let them run with CRLF too.
unset IFS GIT_DIR GIT_WORK_TREE # the program finds the repository by itself
PATH=${PATH#"$GIT_EXEC_PATH":} # so that `git` is the caller's own
common=${f%/comunicate/launcher.sh} # the client's command has put this file's path in $f
[ "$common" != "$f" ] || common=$(git rev-parse --git-common-dir) || common=.git # the folder that all worktrees share
[ -d "$common/comunicate" ] || [ -d "$common/comunicate-hooks" ] || [ "$1" != guard ] || { # not set up
  cat >/dev/null # the client's payload
  case $2$3 in PASSES) ;; esac # these clients need an answer
  exit 0 # nothing to guard
} # set up

# Clients take exit code 1 for a pass, and PowerShell turns a 2 into 1. Only a tool call is blocked.
fail() {
  reason="comunicate: $1"
  echo "$reason" >&2
  [ -n "$judged_client" ] || exit 1
  [ -n "$PSModulePath$PSMODULEPATH" ] || exit 2
  case $judged_client in
    DENIALS) ;;
  esac
  exit 0
}

judged_client=''
[ "$1" != guard ] || [ -n "$3" ] || judged_client=$2
reinstall='install it again, then run: comunicate install-hooks'
[ -d "$common/comunicate" ] || [ -d "$common/comunicate-hooks" ] || fail 'it is not set up here: run comunicate init'

program=''
[ ! -f "$common/comunicate/program" ] || read -r program <"$common/comunicate/program"
if [ ! -s "$program" ]; then
  on_path=$(command -v comunicate)
  # The last is a link to the program, except on Windows, where npm keeps the package beside it.
  for folder in "$PWD" "$(cd "$common/.." && pwd)" "${on_path%/*}" ''; do
    program=$folder/node_modules/comunicate/dist/comunicate.cjs
    [ -n "$folder" ] || program=$on_path
    [ ! -s "$program" ] || break
  done
  [ -s "$program" ] || fail "the program is gone: $reinstall"
  [ "$program" != "$on_path" ] || [ -L "$program" ] || fail "the program has moved: run comunicate install-hooks"
fi

# A tool call waits for the guard, which starts sooner by its own file.
guard=${program%comunicate.cjs}guard.cjs
[ "$1" != guard ] || [ ! -s "$guard" ] || program=$guard

# Git has left the client's folder for the top one.
[ ! -d "$GIT_PREFIX" ] || cd "./$GIT_PREFIX" || :
unset GIT_PREFIX
[ -n "$judged_client" ] || exec node "$program" "$@"
node "$program" "$@" && exit
# With 2 the program has given its reason. Any other code is a crash.
[ $? = 2 ] && [ -z "$PSModulePath$PSMODULEPATH" ] && exit 2
fail "the guard cannot start: $reinstall"
