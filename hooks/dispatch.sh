#!/bin/sh
# Written by comunicate, which replaces this file. It runs the hook that git would run without comunicate.
comunicate_home=${0%[/\\]*}/..
comunicate_common=$comunicate_home/..
comunicate_folder=$comunicate_common/hooks
# Asked each time, since a hook manager may set core.hooksPath later. The last value that is not ours wins.
while read -r comunicate_scope comunicate_value; do
  case $comunicate_scope:$comunicate_value in
    : | */comunicate-hooks/dispatch) ;;
    *) comunicate_folder=$comunicate_value ;;
  esac
done <<VALUES
$(git config --show-scope --type=path --get-all core.hooksPath)
VALUES
# shellcheck source=hooks/chain.sh
. "$comunicate_home/chain.sh"
comunicate_chain @EVENT@ "$comunicate_folder/@EVENT@" "$@"
# End of comunicate's hook: nothing after this line is run.
