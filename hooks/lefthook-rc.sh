# shellcheck shell=sh
# Every hook that lefthook writes sources this file, so the guard still runs after lefthook has replaced our shim.

# The project's own `rc` file, which may be sourced below, may source this one too.
# The mark names the process, since a shell may have exported it.
[ "${comunicate_rc_seen-}" != $$ ] || return 0
comunicate_rc_seen=$$

# That file may also be sourced by a person's shell or a script, which must go on as if this one were empty.
case ${0##*/} in
  pre-commit | pre-applypatch | prepare-commit-msg | pre-push) ;;
  post-commit | post-merge | post-applypatch | post-checkout) ;;
  *) comunicate_called=$0 ;;
esac

# The hook is started again, as the other hook of the chain; $comunicate_called tells that run from the first.
if [ "${comunicate_called-}" != "$0" ]; then
  comunicate_common=$(git rev-parse --git-common-dir)
  comunicate_home=$comunicate_common/comunicate-hooks
  # shellcheck source=hooks/chain.sh
  . "$comunicate_home/chain.sh"
  comunicate_chain "${0##*/}" "$0" "$@"
fi
unset comunicate_called

# The step names the project's own `rc` as the one for clones without comunicate, and lefthook pastes it into the hook:
# [ -f "$(f=…; [ -f "$f" ] && echo "$f" || echo ./env.sh)" ] && . "$(f=…)"
comunicate_own_rc=$(sed -n 's/^\[ -f .*lefthook-rc[.]sh.* || echo \(.*\))" \] && [.] .*/\1/p' "$0" 2>/dev/null) || return 0
[ -z "$comunicate_own_rc" ] || eval "if [ -f $comunicate_own_rc ]; then . $comunicate_own_rc; fi"
