# shellcheck shell=sh disable=SC2154
# Sourced in a worktree's root, with $comunicate_home set. On a branch from before our step, `lefthook install` would
# take the guard out of all worktrees' hooks. So there an untracked local config stands in for the step.

# lefthook reads one local config, and any other name comes before this one, but for the one in `.config`.
comunicate_stand_in=.lefthook-local.toml
comunicate_needed=
for comunicate_file in lefthook.* .lefthook.* .config/lefthook.*; do
  case ${comunicate_file#*lefthook.} in
    yml | yaml | json | jsonc | toml) grep -qs 'lefthook-rc[.]sh' "$comunicate_file" || comunicate_needed=1 ;;
  esac
done

if [ -n "$comunicate_needed" ] && [ ! -e ".config/${comunicate_stand_in#.}" ]; then
  [ -e "$comunicate_stand_in" ] || cp "$comunicate_home/$comunicate_stand_in" .
elif [ -f "$comunicate_stand_in" ] && grep -q '^# Written by comunicate' "$comunicate_stand_in"; then
  rm -f "$comunicate_stand_in"
fi
