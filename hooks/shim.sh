#!/bin/sh
# Written by comunicate, which replaces this file. A hook of your own goes in ../hooks-before-comunicate/, and is run.
comunicate_event=@EVENT@
comunicate_common=${0%[/\\]*}/..
[ -d "$comunicate_common/comunicate-hooks" ] || comunicate_common=$(git rev-parse --git-common-dir)
comunicate_home=$comunicate_common/comunicate-hooks
comunicate_kept=$comunicate_common/hooks-before-comunicate

# Another hook that is a link to this one was meant for the script that stood here.
if [ -L "$0" ]; then
  for comunicate_file in "$comunicate_kept/${0##*/}" "$comunicate_kept/$comunicate_event"; do
    # shellcheck disable=SC3013 # every sh that git runs on has -ef
    if [ -x "$comunicate_file" ] && [ ! "$comunicate_file" -ef "$0" ]; then exec "$comunicate_file" "$@"; fi
  done
  exit 0
fi

# Another tool has moved this file and calls it. That tool's hook may by now be the one that we call.
case $0 in
  "$comunicate_event" | *[/\\]hooks[/\\]"$comunicate_event") ;;
  *.legacy) [ "${comunicate_inside-}" != "$comunicate_event" ] || exit 0 ;;
  *) [ "${comunicate_inside-}" != "$comunicate_event" ] && [ -d "$comunicate_home" ] || exit 0 ;;
esac

if [ ! -f "$comunicate_home/guard.sh" ]; then
  echo "comunicate: its scripts are missing from $comunicate_home: run \`comunicate install-hooks\`" >&2
  exit 3
fi
if [ -d "$comunicate_kept" ] || [ -d "$comunicate_common/lfs/objects" ] || [ "$comunicate_event" = pre-push ] ||
  [ -f "$comunicate_home/lefthook-rc.sh" ]; then
  # shellcheck source=hooks/chain.sh
  . "$comunicate_home/chain.sh"
  comunicate_chain "$comunicate_event" "$comunicate_kept/$comunicate_event" "$@"
fi
set -- "$comunicate_event" "$@"
# shellcheck source=/dev/null
. "$comunicate_home/guard.sh"
# End of comunicate's hook: nothing after this line is run.
