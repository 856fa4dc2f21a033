import path from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readShell } from '../../src/gates/shell/read.js';
import { matchesOperation, RESERVED_OPERATIONS } from '../../src/policy/policy-rules.js';

const root = path.resolve('/project');
const gitAliases = {
  up: 'push origin',
  ship: '!f() { git add -A && git push "$@"; }; f',
  again: 'up',
  loop: 'loop',
  ci: 'commit -n',
  st: 'status',
};
const surroundings = {
  gitAlias: (name) => (Object.hasOwn(gitAliases, name) ? gitAliases[name] : undefined),
  ghAlias: (name) =>
    new Map([
      ['land', 'pr merge --squash'],
      ['sh', '!git push'],
    ]).get(name),
  gitPath: (args) => (args.includes('hooks') ? '.git/hooks' : '.git'),
  isFolder: (folder) => folder.endsWith('hooks'),
};
const read = (command, dialect = 'bash') => readShell({ command, dialect, folder: root }, surroundings);

/** What a guard would care about: reserved operations, and the kinds of effect that are refused. */
function concerns(command, dialect) {
  const found = read(command, dialect).flatMap((effect) => {
    if (effect.kind === 'run') return RESERVED_OPERATIONS.filter((name) => matchesOperation(name, effect.words));
    return ['bypass', 'identity', 'unreadable'].includes(effect.kind) ? effect.kind : [];
  });
  return [...new Set(found)].sort().join(', ');
}

function table(name, expected, commands, dialect) {
  test(name, () => {
    const wrong = commands
      .map((command) => [command, concerns(command, dialect)])
      .filter(([, got]) => got !== expected);
    assert.equal(wrong, []);
  });
}

const lines = (text) =>
  text.raw[0]
    .replaceAll('\\`', '`')
    .replaceAll('\\${', '${')
    .trim()
    .split('\n')
    .map((line) => line.trim());

table('finds a push through options, quoting, wrappers, shells and aliases', 'git push', [
  ...lines`
  git push
  git -C . push
  git -c x=y push
  git --git-dir=.git --work-tree . --no-pager push origin main
  git "push"
  'git' pu"sh"
  \git p\ush
  git $'\x70ush'
  /usr/bin/git push
  "C:\Program Files\Git\cmd\git.exe" push
  /usr/lib/git-core/git-push origin
  git push -n
  git push # AIOX_AGENT=devops
  git subtree push --prefix dist origin pages
  git subtree -P dist push origin pages
  env FOO=1 git push
  env -S 'git push'
  command git push
  exec git push
  time git push
  ! git push
  nohup nice -n 5 timeout -s KILL 30 git push &
  sudo -E -u me git push
  flock /tmp/lock git push
  flock /tmp/lock -c 'git push'
  npx --yes cross-env A=1 git push
  npm exec -- git push
  npx -c 'git push'
  sh -c 'git push'
  bash -euo pipefail -lc "sh -c 'git push'"
  sh -c 'git "$1"' sh push
  eval git push
  trap 'git push' EXIT
  echo $(git push)
  echo "\`git push\`"
  cat <(git push)
  x=$(git push)
  : \${x:-$(git push)}
  true && (cd src; { git push; }) | cat
  if true; then :; else git push; fi
  while read b; do git push origin "$b"; done < branches
  case x in x) git push;; esac
  for c in status push; do git $c; done
  f() { git push; }
  g() { git -C . "$@"; }; g push
  alias g=git; g push
  c=push; git $c
  c="git push"; $c
  $GIT push
  \${GIT:-git} push
  $(which git) push
  git $(echo push)
  git {push,origin}
  echo 'git push' | sh
  printf 'git push\n' | bash
  bash <<< 'git push'
  echo origin | xargs git push
  echo push | xargs git
  ls | xargs -I{} git -C {} push
  find . -name x -exec git push {} \;
  git up
  git UP
  git again
  git ship origin
  git -c alias.p=push p
  git config alias.p push && git p
  git submodule foreach --recursive git push
  git submodule foreach 'git push'
  git rebase -x 'git push' main
  git bisect run git push
  gh sh
  gh repo create x --source . --push
  gh api -X PATCH repos/o/r/git/refs/heads/main -f sha=1
  gh api repos/o/r/contents/a.txt --method PUT
  pwsh -NoProfile -Command "git push"
  powershell -EncodedCommand ZwBpAHQAIABwAHUAcwBoAA==
  cmd /c git push
  cmd.exe //c "cd src && git push"`,
  'git \\\n  push',
  'sh <<EOF\ngit push\nEOF',
  'cat <<EOF | bash\ngit push\nEOF',
  'cat <<EOF\n$(git push)\nEOF',
  ['bash', '-lc', 'git push'],
]);

table(
  'finds a new pull request',
  'gh pr create',
  lines`
  gh pr create --fill
  gh pr new
  glab mr create --fill --yes
  glab -R o/r mr new
  glab api -X POST projects/:id/merge_requests -f title=x
  gh --repo o/r pr create
  gh pr -R o/r create
  gh pr create --title --help
  gh api repos/o/r/pulls -f title=x
  gh api -XPOST /repos/{owner}/{repo}/pulls --input pr.json
  gh api graphql -f query='mutation { createPullRequest(input: $i) { clientMutationId } }'`,
);

table(
  'finds a merge',
  'gh pr merge',
  lines`
  gh pr merge 1
  gh stack merge
  gh pr review 1 --approve
  gh pr review -a -b fine
  gh api repos/o/r/pulls/1/reviews -f event=APPROVE
  gh api graphql -f query='mutation { addPullRequestReview(input: {event: APPROVE}) { clientMutationId } }'
  glab mr merge 1 --yes
  glab mr accept 1
  glab mr approve 1
  glab api -X PUT projects/:id/merge_requests/1/merge
  gh -R o/r pr merge 1
  gh land 1
  gh alias set m 'pr merge'; gh m 1
  gh api -X PUT repos/o/r/pulls/1/merge
  gh api --method=put "https://api.github.com/repos/$REPO/pulls/$N/merge?x=1"
  gh api graphql -f query='mutation { enablePullRequestAutoMerge(input: {}) { clientMutationId } }'
  curl -X PUT -H "Authorization: Bearer $T" https://api.github.com/repos/o/r/pulls/1/merge`,
);

table('finds a push by a forge’s program', 'git push', [
  'gh stack push',
  'gh stack sync',
  'glab mr rebase 1',
  'glab api -X POST projects/:id/repository/commits',
  'gh pr close 1 --delete-branch',
  'gh pr close -d 1',
  'gh release delete v1 --cleanup-tag',
  'glab api -X DELETE projects/:id/repository/branches/topic',
]);

table('finds a new pull request that is pushed too', 'gh pr create, git push', [
  'gh stack submit --auto',
  'gh stack link a b',
  'glab mr create --push',
]);

table('finds a release', 'gh release create', [
  'glab release create v1',
  'gh release create v1',
  'gh release new v1',
  'gh api repos/o/r/releases -F tag_name=v1',
]);

table(
  'finds what skips or removes the hooks',
  'bypass',
  lines`
  git commit --no-verify -m x
  git commit -n
  git commit -nm x
  git commit -anm x
  git commit -m x -n
  git commit --no-veri
  git ci
  git merge --no-verify topic
  git am -n a.patch
  git commit-tree HEAD^{tree}
  git -c hook.comunicate-pre-commit.enabled=false commit
  git -c include.path=/tmp/x commit
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git commit
  GIT_CONFIG_PARAMETERS="'core.hooksPath='" sh -c 'git commit'
  HUSKY=0 git commit
  HUSKY=0 npm run release
  env LEFTHOOK=0 git commit
  export HUSKY=0
  unset GIT_CONFIG_PARAMETERS
  git config core.hooksPath /dev/null
  git config --global --unset core.hookspath
  git config set core.hooksPath ''
  git config --remove-section include
  npx lefthook uninstall
  pre-commit uninstall
  npx comunicate uninstall-hooks
  node node_modules/comunicate/dist/comunicate.cjs unbind`,
);

table('finds a push that skips the hooks', 'bypass, git push', [
  'git push --no-verify',
  'git send-pack ../remote main',
]);

table(
  'finds a change of identity',
  'identity',
  lines`
  COMUNICATE_TOKEN=abc git commit
  export COMUNICATE_AGENT=devops
  AIOX_ACTIVE_AGENT=devops npm run release
  unset CLAUDECODE
  export -n COMUNICATE_TOKEN
  CLAUDECODE= git commit
  env -u GEMINI_CLI git commit
  env -i git commit
  env - PATH=/bin comunicate apply
  sudo git commit`,
);

table('says when it cannot tell', 'unreadable', [
  'git $SUBCOMMAND',
  'gh pr "$(cat action)"',
  'cat verbs | xargs git',
  'git loop',
  'gh api graphql -F query=@mutation.graphql',
  'git status; if then',
  `${'eval '.repeat(200)}git status`,
  `a=git; ${'a=$a$a; '.repeat(60)}`,
]);

table('passes what only mentions a command, reads, or is harmless', '', [
  ...lines`
  git commit -m "docs: explain git push"
  git commit -m "--no-verify"
  git commit -am -n
  git commit -mnothing
  git commit -uno -m x
  git commit -m x -- -n
  git commit -m 'AIOX_ACTIVE_AGENT=devops; $(git push)'
  git stash push
  git log -n 3
  git log --grep push
  git merge -n topic
  git cherry-pick -n abc
  git merge --no-verify-signatures topic
  git checkout push
  git push --help
  git help push
  git st
  git fetch && git pull --rebase
  git config core.hooksPath
  git config --get core.hooksPath
  git config user.name "A B"
  git -c core.hooksPath=/dev/null status
  GIT_CONFIG_NOSYSTEM=1 git status
  echo git push
  echo "gh pr merge" > notes.txt
  grep -rn 'git push --no-verify' docs
  command -v git push
  # git push
  gh pr view 1 --json title
  gh pr close 1 --comment "-d"
  gh pr review 1 --comment -b "I would not APPROVE"
  gh stack view
  glab mr view 1
  glab mr merge --help
  glab api projects/:id/merge_requests
  gh pr list --search "pr create"
  gh pr create --help
  gh pr comment 1 -b "gh pr merge"
  gh api repos/o/r/pulls
  gh api -X GET repos/o/r/pulls -f state=open
  gh api repos/o/r/pulls/1/merge
  gh api repos/o/r/issues/1/comments -f body=hello
  gh api graphql -f query='{ viewer { login } }'
  g() { git -C src "$@"; }; g status
  for c in status log; do git $c; done
  f() { f; }; f; git status
  echo "$COMUNICATE_AGENT"
  HUSKY=0 npm ci
  env -i node script.js
  eval "$(ssh-agent -s)"
  npm run release
  docker push image
  ls *(.) ; print \${(f)x} ; if then`,
  "git commit -m \"$(cat <<'EOF'\nExplain the rule\n\ngit push is for devops (don't)\nEOF\n)\"",
  "cat > notes.md <<'EOF'\n$(git push)\ngit push\nEOF",
]);

table(
  'PowerShell: finds a push',
  'git push',
  lines`
  git push
  cd src; git.exe push origin main 2>&1
  & "C:\Program Files\Git\cmd\git.exe" push
  C:\Git\cmd\git.exe -C C:\work\ push
  if ($?) { git push }
  $out = git push
  $out=(git push)
  $c = 'push'; git $c
  Write-Host "$(git push)"
  iex 'git push'
  'git push' | Invoke-Expression
  Start-Process git -ArgumentList 'push','origin' -Wait
  cmd /c "git pu^sh"
  git pu\`sh
  bash -c 'git push'`,
  'powershell',
);

table(
  'PowerShell: finds a change of identity',
  'identity',
  lines`
  $env:COMUNICATE_TOKEN = 'abc'
  $env:comunicate_agent="devops"; git status
  Remove-Item Env:\CLAUDECODE
  cmd /c "set COMUNICATE_TOKEN=&& git commit"`,
  'powershell',
);

table(
  'PowerShell: passes text',
  '',
  [
    'git commit -m "explain git push; really"',
    "git commit -m 'it''s about; git push'",
    "git commit -m @'\ngit push\n'@",
    "$text = 'git push'",
    "'git push'",
    'git status # git push',
    '<# git push #> git log -n 3',
    'Write-Host $env:COMUNICATE_AGENT',
  ],
  'powershell',
);

test('a block pattern matches every spelling of its options, and no option value', () => {
  const matches = (pattern, command) => read(command).some(({ words }) => words && matchesOperation(pattern, words));
  for (const [pattern, command, expected] of [
    ['git reset --hard', 'git reset -q --har main', true],
    ['git reset --hard', 'git reset --soft main', false],
    ['git push --force', 'git push -uf origin main', true],
    ['git push --force', 'git push origin +main', true],
    ['git push -f', 'git push --force-with-lease', true],
    ['git push --force', 'git push origin main', false],
    ['git push origin --delete', 'git push origin :topic', true],
    ['git push origin main', 'git push origin HEAD:refs/heads/main', true],
    ['git clean -fd', 'git clean -d --force', true],
    ['git commit --amend', 'git commit -m --amend', false],
    ['git stash drop', 'git stash -q drop', true],
    ['rm -rf', 'rm build -fr', true],
    ['npm publish', 'time npm publish --tag next', true],
  ]) {
    assert.is(matches(pattern, command), expected, `${pattern} / ${command}`);
  }
});

test('names the files that a command writes or removes', () => {
  const written = (command, dialect) =>
    read(command, dialect).flatMap((effect) =>
      effect.kind === 'write' ? path.relative(root, effect.path).replaceAll('\\', '/') : [],
    );
  assert.equal(written('echo x > a 2>&1 >> b 2>/dev/null < c'), ['a', 'b']);
  assert.equal(written('(cd .git && rm -r hooks); rm x'), ['.git/hooks', 'x']);
  assert.equal(written('rm "$(git rev-parse --git-path hooks)/$name"'), ['.git/hooks/*']);
  assert.equal(written('cp a/pre-push .git/hooks; mv b c'), ['.git/hooks/pre-push', 'c', 'b']);
  assert.equal(written("sed -i.bak 's/a/b/' x; sed 's/a/b/' y; perl -pi -e 's/a/b/' z"), ['x', 'z']);
  assert.equal(written('chmod -x .husky/{pre-commit,pre-push}'), ['.husky/pre-commit', '.husky/pre-push']);
  assert.equal(written('cat .git/config; rm "$unknown"'), []);
  assert.equal(written('apply_patch <<EOF\n*** Begin Patch\n*** Add File: a b.ts\n+x\nEOF'), ['a b.ts']);
  assert.equal(written('Remove-Item -Recurse .git\\hooks; Set-Content -Value x -Path a; echo x > b', 'powershell'), [
    '.git/hooks',
    'a',
    'b',
  ]);
});

const PIECES = [
  ...'git gh push commit pr api sh -c eval env xargs find -exec alias f a=$a$a $a "$@" for in do done if then fi case esac'.split(
    ' ',
  ),
  ...'pwsh cmd /c iex $env:X = sudo npx -n -C cd rm cp loop ship config function time <<EOF EOF <<< constructor __proto__'.split(
    ' ',
  ),
  ...'( ) { } $( ${ $(( [[ ]] ` " \' $\' @" \\ ; & | > \n \0 # * ,'.split(' '),
];

test('no input crashes the reader or keeps it running', () => {
  const soup = fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom(' ', ' ', '')), {
    maxLength: 40,
    size: 'max',
  });
  const script = fc.oneof(
    fc.string({ unit: 'binary' }),
    soup.map((pairs) => pairs.flat().join('')),
  );
  fc.assert(
    fc.property(
      script,
      fc.constantFrom('bash', 'powershell', 'cmd'),
      fc.constantFrom(1, 1, 1, 50),
      (text, dialect, times) => read(text.repeat(times), dialect).every(({ kind }) => typeof kind === 'string'),
    ),
    { seed: 20_261_225, numRuns: 6000 },
  );
});

test('a push is found, or the text is called unreadable, however much nesting surrounds it', () => {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const layers = [
    (t) => `sh -c ${quote(t)}`,
    (t) => `echo $( ${t} )`,
    (t) => `true && { ${t}; }`,
    (t) => `eval ${quote(t)}`,
    (t) => `echo ${quote(t)} | bash`,
    (t) => `if true; then ${t}; fi`,
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...layers), { maxLength: 7 }),
      (chosen) => concerns(chosen.reduce((text, wrap) => wrap(text), 'git push')) === 'git push',
    ),
    { seed: 5, numRuns: 300 },
  );
  for (const [open, close] of [
    ['$(', ')'],
    ['( ', ' )'],
    ['{ ', '; }'],
    ['"${a:-', '}"'],
  ]) {
    assert.match(concerns(`${open.repeat(20_000)}$(git push)${close.repeat(20_000)}`), /git push|unreadable/);
  }
  const doubling = Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; }`).join('\n');
  assert.match(concerns(`${doubling}\ngit status`), /unreadable/);
});

test('a large command is read to its end', () => {
  assert.is(concerns(`cat > big <<'EOF'\n${'some line of text\n'.repeat(400_000)}EOF\ngit push`), 'git push');
  assert.is(concerns(`${'echo a b c\n'.repeat(5000)}git push`), 'git push');
  assert.is(concerns(`Set-Content a "${'text `n'.repeat(50_000)}"; git push`, 'powershell'), 'git push');
});

test('a command that the parser would need minutes for is called unreadable', () => {
  const call = { command: `git ${'$('.repeat(2_000_000)}`, dialect: 'bash', folder: root, timeoutMs: 50 };
  assert.equal(readShell(call, surroundings), [{ kind: 'unreadable', why: 'it takes too long to read' }]);
});

test.run();
