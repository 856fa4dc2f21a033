# shellcheck shell=sh disable=SC2154
# Runs the guard together with somebody else's hook. Sourced, with $comunicate_home and $comunicate_common set.

comunicate_guard() (
  set -- "$comunicate_event" "$@"
  # shellcheck source=/dev/null
  . "$comunicate_home/guard.sh"
)

# Git LFS will not install its hook over ours, and without it a push leaves the large files behind.
comunicate_lfs() {
  case $comunicate_event in
    pre-push | post-checkout | post-commit | post-merge) ;;
    *) return 0 ;;
  esac
  if [ ! -d "$comunicate_common/lfs/objects" ]; then
    [ "$comunicate_event" = pre-push ] && git config lfs.storage >/dev/null || return 0
  fi
  # lefthook calls Git LFS by itself.
  if [ -x "$comunicate_other" ] && grep -Eq 'git[ -]lfs|call_lefthook' "$comunicate_other"; then return 0; fi
  if command -v git-lfs >/dev/null; then
    git lfs "$comunicate_event" "$@"
  elif [ "$comunicate_event" = pre-push ]; then
    echo 'comunicate: git-lfs is not on PATH, so this push leaves its large files behind' >&2
  fi
}

comunicate_run_other() {
  [ -f "$comunicate_other" ] && [ -x "$comunicate_other" ] || return 0
  comunicate_inside=$comunicate_event comunicate_called=$comunicate_other "$comunicate_other" "$@"
}

# Runs a command with the lines that git gave to pre-push.
comunicate_feed() {
  if [ -z "$comunicate_refs" ]; then
    "$@" </dev/null
  else
    "$@" <<REFS
$comunicate_refs
REFS
  fi
}

# comunicate_chain <event> <the other hook> <git's arguments>… never returns.
comunicate_chain() {
  comunicate_event=$1
  comunicate_other=$2
  shift 2
  if [ "${COMUNICATE_PROBE-}" = 1 ]; then
    comunicate_guard "$@"
    exit
  fi
  case $comunicate_event in
    # The other hook goes first, as a formatter changes what is committed.
    pre-commit | pre-applypatch)
      comunicate_run_other "$@" && comunicate_guard "$@"
      ;;
    prepare-commit-msg)
      comunicate_guard "$@" && comunicate_run_other "$@"
      ;;
    pre-push)
      comunicate_refs=$(cat)
      comunicate_feed comunicate_guard "$@" && comunicate_feed comunicate_run_other "$@" &&
        comunicate_feed comunicate_lfs "$@"
      ;;
    # The receipt comes first, as the other hook may push or commit again.
    post-commit | post-merge | post-applypatch)
      comunicate_guard "$@"
      comunicate_lfs "$@"
      comunicate_run_other "$@"
      ;;
    *)
      comunicate_lfs "$@"
      comunicate_run_other "$@"
      ;;
  esac
  comunicate_status=$?
  if [ -f "$comunicate_home/lefthook-rc.sh" ]; then
    # shellcheck source=hooks/lefthook-upkeep.sh
    . "$comunicate_home/lefthook-upkeep.sh"
  fi
  exit "$comunicate_status"
}
