#!/bin/sh
# comunicate's guard: `guard.sh <event> [the hook's arguments]`. Every hook route ends here.
# It holds no rules. It gathers facts for the program, and keeps the receipts that save a second start of Node.
# A shim may set comunicate_home and source this file, which saves a process.

set +eu
unset IFS
event=$1
shift
: "${comunicate_home:=${0%/*}}"
comunicate_node='' comunicate_program=''
# Without its settings this script cannot tell a person, so it takes everyone for an agent.
comunicate_shows_agent() { true; }
# shellcheck source=/dev/null
[ -s "$comunicate_home/settings.sh" ] && . "$comunicate_home/settings.sh"

# The program's exit code when it has refused and said why. Any other failure is a crash.
REFUSED=65

# shellcheck disable=SC2016,SC2317,SC2329 # settings.sh calls it; an unexpanded `${NAME}` means "not set"
comunicate_is_set() {
  case ${1#"${1%%[![:space:]]*}"} in '' | '${'*) return 1 ;; esac
}

find_program() {
  [ -x "$comunicate_node" ] || comunicate_node=$(command -v node)
  [ -n "$comunicate_node" ] && [ -s "$comunicate_program" ] && return
  comunicate_program=''
  command -v comunicate >/dev/null
}

run_program() {
  if [ -n "$comunicate_program" ]; then
    "$comunicate_node" "$comunicate_program" hook "$event" "$git_dir" "$@"
  else
    comunicate hook "$event" "$git_dir" "$@"
  fi
}

# Sets git_id to the git process that runs this hook. Under a hook manager that is not the parent.
find_git() {
  git_id=unknown
  pid=$PPID
  while [ "${pid:-0}" -gt 1 ]; do
    if [ -r "/proc/$pid/stat" ]; then
      # 4242 (git) S 4100 … with the start time 20th after the name, which tells a reused process id apart
      read -r stat <"/proc/$pid/stat" || return
      # shellcheck disable=SC2086
      set -- ${stat##*) }
      case $stat in *' (git) '* | *' (git-'*) git_id=$pid-${20} && return ;; esac
      pid=$2
    else
      stat=$(ps -o ppid= -o comm= -p "$pid" 2>/dev/null) || return
      case $stat in *[/\ ]git) git_id=$pid && return ;; esac
      # shellcheck disable=SC2086
      set -- $stat
      pid=$1
    fi
  done
}

read_index() {
  # Before the first commit neither name is known, and git fails.
  heads=$(git rev-parse HEAD 'HEAD^{tree}' 2>/dev/null) || heads=none
  head=${heads%%[!0-9a-z]*}
  tree=$(git write-tree 2>/dev/null) && return
  # It needs the index's lock, which an editor's `git status` may hold just now. A copy has a lock of its own.
  copy=$pending_dir/index-$$
  mkdir -p "$pending_dir" && cp "${GIT_INDEX_FILE:-$git_dir/index}" "$copy" || return
  tree=$(GIT_INDEX_FILE=$copy git write-tree)
  rm -f "$copy"
  [ -n "$tree" ]
}

# Runs while Node starts. The last field tells the program that nothing was cut short.
commit_facts() {
  git config --type=bool --default=false core.ignorecase || return
  read_index || return
  printf '%s\n%s\n' "$heads" "$tree"
  [ "$head" != none ] || head=$(git hash-object -t tree /dev/null)
  git diff-tree -r -z --no-renames --ignore-submodules=none --name-only "$head" "$tree" && printf '/end'
}

# The program is gone, or crashed.
cannot_decide() {
  echo "comunicate: could not decide, because its program $1" >&2
  echo "  install comunicate again, then run: comunicate install-hooks" >&2
  comunicate_shows_agent && return 1
  echo "  you are not an agent, so git goes on unguarded" >&2
  if [ "$event" != pre-push ] && read_index && mkdir -p "$pending_dir"; then
    echo "$head $tree (person)" >"$pending"
  fi
  return 0
}

decide() {
  find_program || { cannot_decide 'was not found'; return; }
  if [ "$event" = pre-push ]; then run_program "$@"; else commit_facts | run_program "$pending"; fi
  status=$?
  case $status in
    0) ;;
    "$REFUSED") return 1 ;;
    *) cannot_decide "ended with status $status" ;;
  esac
}

read_pending() {
  [ -s "$pending" ] && read -r pending_head pending_tree pending_actor <"$pending"
}

already_passed() {
  [ "$git_id" != unknown ] && read_pending || return
  # The pipe lets the two run side by side.
  now=$(git write-tree 2>/dev/null | { git rev-parse -q --verify HEAD || echo none; read -r tree && echo "$tree"; })
  [ "$now" = "$pending_head
$pending_tree" ]
}

record_receipt() {
  read_pending || return 0
  # shellcheck disable=SC2046
  set -- $(git rev-parse HEAD 'HEAD^{tree}')
  if [ "$2" = "$pending_tree" ]; then
    receipts=$comunicate_home/../comunicate/receipts
    [ -d "$receipts" ] || mkdir -p "$receipts"
    # The line break in front keeps a line that a full disk cut short from spoiling this one.
    printf '\n%s %s %s' "$1" "$pending_actor" "$pending_head" >>"$receipts/${1%"${1#??}"}" || return
  fi
  # Last, so that a kill before this leaves the pending receipt for `work` to record.
  : >"$pending"
}

# Where git's process is unknown, a verdict may be left from a run that never came to the hook file. It is this run's
# only if git itself started us, and has run the config hook first.
is_this_runs_verdict() {
  [ "$git_id" = unknown ] || return 0
  [ -n "$GIT_EXEC_PATH" ] && git hook list "$event" 2>/dev/null | grep -qx "comunicate-$event"
}

lefthook_sums() {
  cksum lefthook*.* .lefthook*.* .config/lefthook*.* 2>/dev/null
  true
}

# The program sees to the stand-in for our step, and is started only when one of lefthook's configs has changed.
keep_stand_in() {
  seen=${pending_dir%/*}/lefthook
  [ "$(lefthook_sums)" != "$(cat "$seen" 2>/dev/null)" ] || return 0
  find_program && run_program && mkdir -p "${seen%/*}" && lefthook_sums >"$seen"
}

run_event() {
  case $event in
    lefthook) keep_stand_in ;;
    post-*) record_receipt ;;
    prepare-commit-msg) already_passed || decide ;;
    *) decide "$@" ;;
  esac
}

if [ -n "$COMUNICATE_PROBE" ]; then
  if find_program; then echo "comunicate-probe $event ok"; else echo "comunicate-probe $event missing-program"; fi
  exit 1
fi

git_dir=${GIT_DIR:-.git}
[ -d "$git_dir" ] || git_dir=$(git rev-parse --absolute-git-dir) || exit 1
find_git
pending_dir=$git_dir/comunicate/state/pending
pending=$pending_dir/$git_id

# Git 2.54 and later run the config hook and then the hook file. The second repeats the verdict of the first.
verdict=$pending.$event
# shellcheck disable=SC2154 # the config hook's command sets it
if [ "$comunicate_route" = config ]; then
  unset comunicate_route
  run_event "$@"
  status=$?
  { [ -d "$pending_dir" ] || mkdir -p "$pending_dir"; } && echo "$status" >"$verdict"
  exit "$status"
elif [ -s "$verdict" ] && is_this_runs_verdict; then
  read -r status <"$verdict"
  : >"$verdict"
  exit "$status"
fi
run_event "$@"
exit
