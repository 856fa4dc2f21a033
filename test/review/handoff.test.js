import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FIND_WORDS, FIX_WORDS, mailOf, reviewed } from '../support/reviewers.js';
import { MARKER, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const STORY = 'docs/stories/1.2.md';
const DRAFT = '# Story 1.2: Pages\n\n## Status\n\nInProgress\n\n## Tasks\n\n- [ ] one\n\n## Dev Notes\n\nA note.\n';

function feature(content, options) {
  const made = reviewed({
    on: ['handoff'],
    remote: true,
    files: { [STORY]: DRAFT, 'src/web/b.txt': 'b\n' },
    ...options,
  });
  ok(made.repo.git('switch', '-qc', 'feature'));
  ok(made.backend.commit({ [A]: content }));
  return made;
}

test('a handoff commits the fixes and the story, and nothing else, and tells devops', () => {
  const { repo, backend } = feature('BAD\nMEH <!-- @all\n', { fixer: FIX_WORDS });
  repo.stage({ 'src/web/b.txt': 'staged by another\n' }).write({ [STORY]: DRAFT.replace('[ ]', '[x]') });
  const { handoff, review } = backend.in('docs').json('handoff', '--story', 'stories/1.2.md');
  assert.equal(
    [handoff.branch, handoff.commit, handoff.title],
    ['feature', repo.out('rev-parse', 'HEAD'), 'Story 1.2: Pages'],
  );
  assert.equal([review.fixed.length, review.notices], [1, ['uncommitted changes are not part of the handoff']]);
  assert.is(repo.out('show', '--format=', '--name-only'), `${STORY}\n${A}`);

  const story = repo.git('show', `HEAD:${STORY}`).stdout;
  assert.match(story, '## Status\n\nReady for Review\n');
  assert.match(story, `- HIGH \`${A}:2\`: \`found MEH <!-- @all\``);
  assert.is(repo.read(STORY), story.replace('[ ]', '[x]'));
  assert.is(repo.git('status', '--porcelain').stdout, ` M ${STORY}\nM  src/web/b.txt\n`);

  assert.equal(backend.json('handoff', '--story', STORY).handoff, handoff, 'a repeat changes nothing');
  const devops = repo.as('devops');
  assert.equal(
    mailOf(devops).filter(({ content }) =>
      content.includes(`feature is reviewed and ready at commit ${handoff.commit}`),
    ).length,
    1,
  );
  assert.equal(
    devops.json('task', 'list').tasks.map(({ id }) => id),
    [handoff.taskId],
  );
  ok(devops.git('push', 'origin', 'feature'));
});

test('a second handoff replaces the notes and the task', () => {
  const { repo, backend } = feature('MEH one\n');
  ok(backend.cli('handoff', '--story', STORY));
  ok(backend.commit({ [A]: 'MEH two\n' }));
  const { handoff } = backend.json('handoff', '--story', STORY);
  assert.equal(repo.read(STORY).match(/found MEH \w+/g), ['found MEH two']);
  assert.equal(
    repo
      .as('devops')
      .json('task', 'list')
      .tasks.map(({ id }) => id),
    [handoff.taskId],
  );
});

test('critical findings hand nothing off, and commits between attempts do not restart the count', () => {
  const { repo, backend } = feature('BAD\n');
  for (const left of ['2 attempts left', '1 attempt left', 'The person has been told']) {
    refused(backend.cli('handoff', '--story', STORY), 'review-failed', left);
    ok(backend.commit({ 'src/api/other.txt': left }));
  }
  assert.is(repo.read(STORY), DRAFT);
  assert.is(repo.as('devops').cli('ship').code, 2);
  ok(backend.commit({ [A]: 'good\n' }));
  ok(backend.cli('handoff'));
  assert.is(ok(repo.cli('list-claims')).stderr, '', 'a real fix ends the halt');
});

test('the story needs no claim, unless it is protected or held by another', () => {
  const { repo, backend, reviewer } = feature('fine\n', { config: { protected: ['plan.md'] } });
  ok(repo.as('frontend').cli('claim', STORY));
  repo.write({ 'plan.md': DRAFT, 'new.md': DRAFT, 'wide.md': Buffer.from(DRAFT, 'utf16le') });
  refused(backend.cli('handoff', '--story', STORY), 'claimed-by-other');
  refused(backend.cli('handoff', '--story', 'plan.md'), 'protected-path');
  assert.match(backend.cli('handoff', '--story', 'wide.md').all, 'not UTF-8');
  assert.match(backend.cli('handoff', '--story', 'none.md').all, 'is no file');
  assert.equal(reviewer.calls(), []);
  ok(backend.cli('handoff', '--story', 'new.md'));
  assert.is(repo.git('show', 'HEAD:new.md').stdout, DRAFT.replace('InProgress', 'Ready for Review'));
  assert.is(repo.out('status', '--porcelain', 'new.md'), '');
});

test('the base is --base, else main; a stranger or an empty branch hands off nothing', () => {
  const { repo, backend } = feature('BAD\n');
  ok(repo.git('switch', '-qc', 'stacked'));
  assert.match(backend.cli('handoff', '--base', 'feature').all, 'has no commit that `feature` lacks');
  ok(backend.commit({ 'src/api/c.txt': 'fine\n' }));
  refused(backend.cli('handoff'), 'review-failed');
  assert.is(backend.json('handoff', '--base', 'feature').handoff.baseBranch, 'feature');
  assert.is(backend.cli('handoff', '--base', 'nowhere').code, 2);
  refused(repo.with(MARKER).cli('handoff'), 'unidentified-agent');
  assert.equal(
    repo.json('handoff').warnings.map(({ rule }) => rule),
    ['review-failed'],
    'a person is only warned',
  );
});

test('a commit made during the review is neither lost nor handed off', () => {
  const moves = `require('node:child_process').execFileSync('git', ['update-ref', 'HEAD', process.env.NEXT], { cwd: process.env.TREE });`;
  const { repo, backend } = feature('fine\n', { reviewer: moves + FIND_WORDS });
  const NEXT = repo.out('commit-tree', '-p', 'HEAD', '-m', 'meanwhile', 'HEAD^{tree}');
  assert.match(
    backend.with({ TREE: repo.cwd, NEXT }).cli('handoff', '--story', STORY).all,
    'moved while it was being reviewed',
  );
  assert.equal([repo.out('rev-parse', 'HEAD'), repo.read(STORY)], [NEXT, DRAFT]);
});

test.run();
