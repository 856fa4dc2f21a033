# shellcheck shell=sh disable=SC2154
# Sourced after each chained hook in a repository that uses lefthook, which may have just rewritten its hooks.

# A checkout, merge or commit may have changed whether lefthook's config has our step.
case $comunicate_event in
  post-*) sh "$comunicate_home/guard.sh" lefthook </dev/null ;;
esac

# lefthook deletes the file of a hook that has left its config, and our shim with it.
for comunicate_file in "$comunicate_home"/spare/*; do
  comunicate_name=${comunicate_file##*/}
  if [ -f "$comunicate_file" ] && [ ! -e "$comunicate_common/hooks/$comunicate_name" ]; then
    cp -p "$comunicate_file" "$comunicate_common/hooks/$comunicate_name"
    comunicate_file=$comunicate_common/hooks-before-comunicate/$comunicate_name
    if grep -qs call_lefthook "$comunicate_file"; then rm -f "$comunicate_file"; fi
  fi
done

# lefthook has written hooks from a config without our step, as on an older branch. Each gets the step's line.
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
