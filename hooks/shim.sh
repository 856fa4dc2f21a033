#!/bin/sh
# Written by comunicate, which replaces this file. A hook of your own goes in ../hooks-before-comunicate/, and is run.
comunicate_common=${0%[/\\]*}/..
comunicate_home=$comunicate_common/comunicate-hooks
if [ ! -f "$comunicate_home/guard.sh" ]; then
  echo "comunicate: $comunicate_home is missing: run \`comunicate install-hooks\`, or delete $0" >&2
  exit 3
fi
if [ -d "$comunicate_common/hooks-before-comunicate" ] || [ -d "$comunicate_common/lfs/objects" ] ||
  [ -f "$comunicate_home/lefthook-rc.sh" ]; then
  # shellcheck source=hooks/chain.sh
  . "$comunicate_home/chain.sh"
  comunicate_name=@EVENT@
  # Another hook that is a link to this one was meant for the script that stood here.
  if [ -L "$0" ]; then comunicate_name=${0##*/}; fi
  comunicate_chain "$comunicate_name" "$comunicate_common/hooks-before-comunicate/$comunicate_name" "$@"
fi
set -- @EVENT@ "$@"
# shellcheck source=/dev/null
. "$comunicate_home/guard.sh"
# End of comunicate's hook: nothing after this line is run.
