import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { mailOf, reviewed, tool, withTools } from '../support/reviewers.js';
import { MARKER, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const ADDRESS = 'https://github.example/o/r/pull/7';
const OPENS = `console.log('${ADDRESS}');`;

function handedOff(source = OPENS) {
  const { repo, backend } = reviewed({ on: ['handoff'], remote: true });
  ok(repo.git('switch', '-qc', 'feature'));
  ok(backend.commit({ [A]: 'MEH\n' }));
  const gh = tool(source, 'gh');
  const { commit } = backend.json('handoff').handoff;
  const onRemote = (branch = 'feature') => repo.out('ls-remote', 'origin', branch).split('\t')[0];
  return {
    repo: withTools(repo, gh),
    backend: withTools(backend, gh),
    devops: withTools(repo.as('devops'), gh),
    gh,
    commit,
    onRemote,
  };
}

test('ship pushes exactly the commit handed off, opens the pull request, and leaves the task shipped', () => {
  const { repo, backend, devops, gh, commit, onRemote } = handedOff();
  ok(backend.commit({ [A]: 'later work\n' }));
  refused(backend.cli('ship'), 'push-not-allowed');
  refused(repo.with(MARKER).cli('ship'), 'unidentified-agent');
  assert.is(onRemote(), '');

  assert.match(ok(devops.cli('ship')).stdout, ADDRESS);
  assert.is(onRemote(), commit);
  const [{ args, input }] = gh.calls();
  assert.is(args.join(' '), 'pr create --head feature --base main --title change --body-file -');
  assert.match(input, `- HIGH \`${A}:1\`: \`found MEH\``);
  assert.equal(
    devops.json('task', 'list').tasks.map(({ stage }) => stage),
    ['shipped'],
  );
  assert.ok(mailOf(backend).some(({ content }) => content.includes(ADDRESS)));
  assert.equal([devops.json('ship').did, gh.calls().length], [[], 1]);
});

test('after a failure it does only what is left', () => {
  const { devops, commit, onRemote } = handedOff(
    `if (calls === 1) { console.error('HTTP 502'); process.exit(1); } ${OPENS}`,
  );
  const first = devops.cli('ship');
  assert.equal([first.code, onRemote()], [3, commit]);
  assert.match(first.all, /is pushed, but `gh` failed: HTTP 502/);
  assert.is(devops.json('task', 'list').tasks.length, 1);
  assert.equal(devops.json('ship').did, ['pull-request', 'close']);
});

test('a rewritten branch needs --force, and its open pull request gets a comment', () => {
  const exists = `if (args[1] === 'create') { console.error('a pull request for branch "feature" into branch "main" already exists:\\n${ADDRESS}'); process.exit(1); }`;
  const { repo, backend, devops, gh, commit, onRemote } = handedOff(exists);
  assert.equal(repo.json('ship', '--no-pr').did, ['push', 'close']);
  ok(backend.commit({ [A]: 'MEH again\n' }, '--amend'));
  const { handoff } = backend.json('handoff');
  assert.match(devops.cli('ship').all, 'has commits on `feature` that the handoff lacks');
  assert.is(onRemote(), commit);
  assert.is(devops.json('ship', '--force').handoff.pullRequest, ADDRESS);
  assert.is(onRemote(), handoff.commit);
  assert.equal(gh.calls()[1].args.slice(0, 3), ['pr', 'comment', ADDRESS]);
});

test('with several waiting it asks which, and a commit made around the guard is not shipped', () => {
  const { repo, backend, devops, onRemote } = handedOff();
  ok(repo.git('switch', '-qc', 'plumbed', 'main'));
  ok(repo.git('update-ref', 'HEAD', repo.out('commit-tree', '-p', 'HEAD', '-m', 'x', 'HEAD^{tree}')));
  assert.match(ok(backend.cli('handoff')).stderr, '1 commit did not pass through the guard');
  ok(repo.git('switch', '-q', 'main'));
  assert.match(devops.cli('ship').all, 'several branches wait: `feature`, `plumbed`');
  refused(devops.cli('ship', 'plumbed'), 'unguarded-commit');
  assert.is(onRemote('plumbed'), '');
});

test("a remedy repeats the call's branch, remote and flags", () => {
  const { repo, devops } = handedOff();
  ok(repo.git('clone', '-q', '--bare', '../origin.git', '../fork.git'));
  ok(repo.git('remote', 'add', 'fork', '../fork.git'));
  ok(repo.git('push', '-q', 'fork', `${repo.out('commit-tree', '-m', 'other', 'HEAD^{tree}')}:refs/heads/feature`));
  assert.match(devops.cli('ship', '--no-pr', '--remote', 'fork').stderr, 'ship feature --remote fork --no-pr --force`');
});

test.run();
