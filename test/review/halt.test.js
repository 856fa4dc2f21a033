import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FIX_WORDS, mailOf, reviewed } from '../support/reviewers.js';
import { ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const NEVER_DONE = `fs.appendFileSync('${A}', 'attempt ' + calls + '\\n');`;
const findingIn = ({ all }) => /\(finding (\w+)\)/.exec(all)[1];

test('two fixes take three reviews, and then a person is called', () => {
  const { repo, backend, reviewer, fixer } = reviewed({ fixer: NEVER_DONE });
  const { all } = refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', 'found BAD', 'The person has been told');
  assert.not.match(all, /--reset|--accept/);
  assert.equal([reviewer.calls().length, fixer.calls().length], [3, 2]);

  refused(backend.git('commit', '-m', 'again'), 'review-failed', 'The person has been told');
  assert.is(fixer.calls().length, 2);
  for (const agent of ['backend', 'devops']) {
    const mail = mailOf(repo.as(agent));
    assert.equal(
      mail.map(({ priority }) => priority),
      ['urgent'],
    );
    assert.match(mail[0].content, `${A}:1`);
  }
  assert.match(ok(repo.cli('status')).stdout, /halt[\s\S]*found BAD/i);
  assert.match(ok(repo.cli('list-claims')).stderr, 'the review of `backend` on `main` halted');
  assert.match(ok(repo.worktree('mine').commit({ 'note.txt': 'x\n' })).all, 'the review of `backend` on `main` halted');

  refused(backend.cli('review', '--reset'), 'admin-only');
  assert.equal(repo.json('review', '--reset').cleared, [{ agentId: 'backend', branch: 'main' }]);
  assert.is(ok(repo.cli('list-claims')).stderr, '');
  assert.match(mailOf(backend)[0].content, 'you may go on');
});

test('a fixer that cannot work is named, and the findings go to the agent with all its attempts', () => {
  const { backend, reviewer, fixer } = reviewed({ fixer: 'console.log("Please log in"); process.exitCode = 1;' });
  const said = ['could not work', 'exited with 1: Please log in', 'found BAD'];
  refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', ...said, '2 attempts left');
  assert.equal([reviewer.calls().length, fixer.calls().length], [1, 1]);
  refused(backend.commit({ [A]: 'BAD still\n' }), 'review-failed', ...said, '1 attempt left');
  assert.is(ok(backend.commit({ [A]: 'good\n' })).all, '');
});

test('so is a fixer that is not installed', () => {
  const { backend } = reviewed({ review: { fixer: { command: ['no-such-fixer'] } } });
  refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', 'could not work', 'was not found', '2 attempts left');
});

test("of a fixer's turns only those that changed something use up attempts", () => {
  const { backend, fixer } = reviewed({ fixer: `if (calls === 1) fs.writeFileSync('${A}', 'good\\nBAD two\\n');` });
  const said = ['fixed: ', 'changed nothing', 'found BAD two', '1 attempt left'];
  refused(backend.commit({ [A]: 'BAD one\nBAD two\n' }), 'review-failed', ...said);
  assert.equal([fixer.calls().length, backend.out('show', `:${A}`)], [2, 'good\nBAD two']);
});

test('qa gets three fixes, and they are given HIGH findings too', () => {
  const { repo, fixer } = reviewed({ fixer: NEVER_DONE, agents: { backend: {}, qa: { domains: ['src'] } } });
  refused(repo.as('qa').commit({ [A]: 'MEH\n' }), 'review-failed', 'HIGH');
  assert.is(fixer.calls().length, 3);
});

test("without a fixer the agent's own attempts are counted, for each branch, until a clean review", () => {
  const { repo, backend, reviewer } = reviewed();
  refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', '2 attempts left');
  assert.match(ok(backend.commit({ [A]: 'MEH\n' })).all, `noted: ${A}:1 HIGH`);
  refused(backend.commit({ [A]: 'BAD 1\n' }), 'review-failed', '2 attempts left');
  refused(backend.git('commit', '-m', 'the same'), 'review-failed', '1 attempt left');
  assert.is(reviewer.calls().length, 3, 'an unchanged tree is not reviewed twice');
  refused(backend.worktree('side').commit({ [A]: 'BAD\n' }), 'review-failed', '2 attempts left');
  assert.equal(mailOf(repo.as('devops')), []);
  refused(backend.commit({ [A]: 'BAD 2\n' }), 'review-failed', 'The person has been told');
  assert.is(mailOf(repo.as('devops')).length, 1);
});

test('a waiver holds while its line moves, covers nothing else, and can be revoked', () => {
  const { repo, backend } = reviewed({ review: { maxIterations: 0 } });
  const id = findingIn(refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', 'The person has been told'));
  refused(backend.cli('review', '--accept', id, '--reason', 'mine'), 'admin-only');
  assert.is(repo.cli('review', '--accept', id).code, 2);
  assert.is(repo.cli('review', '--accept', 'unknown', '--reason', 'x').code, 2);
  assert.is(repo.json('review', '--accept', id, '--reason', 'a test word').cleared.length, 1);
  assert.is(backend.stage({ [A]: 'first\nBAD\n' }).json('review', '--staged').review.waived[0].id, id);
  assert.is.not(findingIn(refused(backend.commit({ [A]: 'BAD\nBAD other\n' }), 'review-failed')), id);
  ok(repo.cli('review', '--revoke', id));
  refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', id);
});

test('`block` refuses without calling the fixer', () => {
  const { backend, fixer } = reviewed({ fixer: FIX_WORDS, review: { behavior: { CRITICAL: 'block' } } });
  refused(backend.commit({ [A]: 'BAD\n' }), 'review-failed', '2 attempts left');
  assert.equal(fixer.calls(), []);
});

test("`review` takes in the caller's unstaged work, stages none of it, and leaves others' alone", () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS });
  backend.stage({ 'src/api/staged.txt': 'BAD\n' }).write({ [A]: 'BAD\n', 'src/web/b.txt': 'BAD\n' });
  const look = backend.cli('review', '--no-fix', '--json');
  assert.equal([look.code, JSON.parse(look.stdout).review.findings.length], [1, 2]);
  assert.is(backend.json('review').review.fixed.length, 2);
  assert.equal(
    [repo.read(A), repo.read('src/web/b.txt'), repo.out('show', ':src/api/staged.txt')],
    ['good\n', 'BAD\n', 'good'],
  );
  assert.is(repo.out('diff', '--cached', '--name-only'), 'src/api/staged.txt');
});

test.run();
