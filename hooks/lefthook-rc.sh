# shellcheck shell=sh
# Every hook that lefthook writes sources this file, so the guard still runs after lefthook has replaced our shim.
# The hook is started again, as the other hook of the chain; $comunicate_chained tells that run from the first.
if [ "${comunicate_chained-}" != "${0##*/}" ]; then
  comunicate_common=$(git rev-parse --git-common-dir)
  comunicate_home=$comunicate_common/comunicate-hooks
  # shellcheck source=hooks/chain.sh
  . "$comunicate_home/chain.sh"
  comunicate_chain "${0##*/}" "$0" "$@"
fi
unset comunicate_chained
