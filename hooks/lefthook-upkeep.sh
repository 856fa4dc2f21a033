# shellcheck shell=sh disable=SC2154
# Sourced before each chained hook in a repository that uses lefthook.

# In a worktree without the untracked config (a new one, or after `git clean -x`), lefthook would rewrite the hooks
# of all worktrees without our `rc` line.
comunicate_local=$comunicate_home/lefthook-local.yml
for comunicate_file in lefthook-local.* .lefthook-local.* .config/lefthook-local.*; do
  if [ -f "$comunicate_file" ]; then comunicate_local=; fi
done
for comunicate_file in lefthook.* .lefthook.* .config/lefthook.*; do
  if [ -f "$comunicate_file" ] && [ -f "$comunicate_local" ]; then
    cp "$comunicate_local" lefthook-local.yml
  fi
  # Something has written the tracked config anew, without the line that our filter gave it.
  if [ "$comunicate_event" = post-commit ] && [ -s "$comunicate_common/info/attributes" ] && [ -f "$comunicate_file" ] &&
    ! grep -q lefthook-rc "$comunicate_file"; then
    sh "$comunicate_home/lefthook-filter.sh" add "$comunicate_file" 2>/dev/null
  fi
done

# lefthook deletes the file of a hook that has left its config, and our shim with it.
for comunicate_file in "$comunicate_home"/spare/*; do
  comunicate_name=${comunicate_file##*/}
  if [ -f "$comunicate_file" ] && [ ! -e "$comunicate_common/hooks/$comunicate_name" ]; then
    cp -p "$comunicate_file" "$comunicate_common/hooks/$comunicate_name"
    comunicate_file=$comunicate_common/hooks-before-comunicate/$comunicate_name
    if grep -qs call_lefthook "$comunicate_file"; then rm -f "$comunicate_file"; fi
  fi
done

# lefthook has written hooks while that config was missing. Each gets the line that our `rc` would have given it.
for comunicate_name in $(cd "$comunicate_common/hooks" 2>/dev/null && grep -Ls comunicate-hooks pre-commit \
  pre-applypatch prepare-commit-msg post-commit post-merge post-applypatch pre-push post-checkout); do
  comunicate_file=$comunicate_common/hooks/$comunicate_name
  if [ -x "$comunicate_file" ] && grep -q '^call_lefthook run ' "$comunicate_file"; then
    # shellcheck disable=SC2016 # the hook expands it
    comunicate_rc='"$(git rev-parse --git-common-dir)/comunicate-hooks/lefthook-rc.sh"'
    {
      echo '#!/bin/sh'
      echo "[ -f $comunicate_rc ] && . $comunicate_rc"
      sed 1d "$comunicate_file"
    } >"$comunicate_file.$$" && chmod +x "$comunicate_file.$$" && mv -f "$comunicate_file.$$" "$comunicate_file"
  fi
done
