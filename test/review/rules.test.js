import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DEFAULT_POLICY } from '../../src/policy/policy-rules.js';
import { reviewerFault } from '../../src/policy/review-settings.js';
import { afterFailure, isSettledBy, withWaiver } from '../../src/review/attempt-rules.js';
import { findingId, isOnLines, severityOf } from '../../src/review/finding-rules.js';
import { attemptsSpent, fixerTurns, triage } from '../../src/review/loop-rules.js';
import { planFor, reviewersOn } from '../../src/review/plan-rules.js';

const finding = (id, severity = 'CRITICAL') => ({ id, severity, reviewer: 'lint', message: id, path: `${id}.js` });
const planOf = (role, review = {}, own) =>
  planFor(
    { ...DEFAULT_POLICY, review, roles: { [role]: { ...DEFAULT_POLICY.roles.dev, review: own } } },
    { kind: 'agent', agent: { role } },
  );
const ids = (findings) => findings.map(({ id }) => id);

test('qa has more turns and time than others, and acts on HIGH', () => {
  const summary = ({ maxIterations, timeoutMinutes, behavior }) => [
    maxIterations,
    timeoutMinutes,
    ...Object.values(behavior),
  ];
  assert.equal(summary(planOf('dev')), [2, 15, 'auto_fix', 'document_only', 'ignore', 'ignore']);
  assert.equal(summary(planOf('qa')), [3, 30, 'auto_fix', 'auto_fix', 'ignore', 'ignore']);
  const own = planOf(
    'dev',
    { maxIterations: 5, timeoutMinutes: 1, behavior: { LOW: 'block' } },
    { maxIterations: 0, behavior: { HIGH: 'block' } },
  );
  assert.equal(summary(own), [0, 1, 'auto_fix', 'block', 'ignore', 'block']);
});

test('with nothing configured, commits are not reviewed and the built-in reviewer takes the rest', () => {
  const names = (trigger) => reviewersOn(planOf('dev'), trigger).map(({ name }) => name);
  assert.equal(['commit', 'push', 'handoff'].map(names), [[], ['builtin'], ['builtin']]);
});

test("a script that prints CodeRabbit's format gets the changed files, and may review commits", () => {
  const reviewers = [{ command: ['node', 'mine.js', 'coderabbit'], format: 'coderabbit', on: ['commit'] }];
  assert.is(planOf('dev', { reviewers }).reviewers[0].findsChange, false);
});

test('CodeRabbit is never a commit reviewer', () => {
  assert.equal(planOf('dev', { reviewers: [{ preset: 'coderabbit' }] }).reviewers[0].on, ['handoff']);
  assert.match(reviewerFault({ preset: 'coderabbit-wsl', on: ['commit'] }), 'takes minutes');
  assert.match(reviewerFault({ command: ['cr'], format: 'coderabbit', on: ['commit'] }), 'takes minutes');
  assert.match(reviewerFault({ preset: 'constructor' }), 'is no preset');
});

test("a reviewer's own severity map comes first, in any case", () => {
  const [{ severity }] = planOf('dev', { reviewers: [{ command: ['x'], severity: { WARNING: 'LOW' } }] }).reviewers;
  assert.equal(
    ['Warning', 'ERROR', 'minor', 'constructor'].map((level) => severityOf(level, severity)),
    ['LOW', 'CRITICAL', 'MEDIUM', 'HIGH'],
  );
});

test('a finding counts where its lines meet the change', () => {
  const found = [{ line: 4 }, { line: 5 }, { line: 2, endLine: 5 }, { line: 8 }, {}, { line: 1, anyLine: true }];
  assert.equal(
    found.map((one) => isOnLines(one, [[5, 7]])),
    [false, true, true, false, true, true],
  );
});

test("a finding's id follows its text, not its line", () => {
  const id = (line, text) => findingId('lint', { rule: 'r', path: 'a.js', line, message: `see line ${line}` }, text);
  assert.is(id(1, 'eval(a)'), id(9, '  eval(a)\r'));
  assert.is.not(id(1, 'eval(a)'), id(1, 'eval(b)'));
});

test('behaviours sort the findings, and only auto_fix reaches a fixer', () => {
  const behavior = { CRITICAL: 'auto_fix', HIGH: 'block', MEDIUM: 'document_only', LOW: 'ignore' };
  const all = [finding('d', 'LOW'), finding('c', 'MEDIUM'), finding('b', 'HIGH'), finding('a'), finding('w')];
  const found = triage(all, behavior, new Set(['w']));
  assert.equal([found.remaining, found.fixable, found.documented, found.waived].map(ids), [
    ['a', 'b'],
    ['a'],
    ['c'],
    ['w'],
  ]);
});

test("a linter's own fixing is free, and any other fixer's turns are attempts", () => {
  const [none, linter, model] = [undefined, { preset: 'eslint' }, { preset: 'claude' }].map((fixer) =>
    planOf('dev', { fixer }),
  );
  const turns = (isHalted) => [none, linter, model].map((plan) => fixerTurns(plan, isHalted));
  assert.equal([...turns(false), ...turns(true)], [0, 1, 2, 0, 1, 0]);
  const left = { fixable: [finding('a')] };
  assert.equal(
    [attemptsSpent(linter, 1, left), attemptsSpent(model, 2, left), attemptsSpent(model, 2, { fixable: [] })],
    [0, 2, 0],
  );
});

const failed = {
  agentId: 'dev',
  branch: 'b',
  findings: [finding('a')],
  wholeBranch: false,
  spent: 0,
  maxIterations: 2,
  at: 'now',
};

test('two fixes by the agent take three reviews', () => {
  const second = afterFailure(afterFailure(undefined, failed), failed);
  assert.is(second.haltedAt, undefined);
  assert.is(afterFailure(second, failed).haltedAt, 'now');
  assert.is(afterFailure(undefined, { ...failed, spent: 1 }).haltedAt, undefined);
  assert.is(afterFailure(undefined, { ...failed, spent: 2 }).haltedAt, 'now');
});

test('only a review that could have seen the findings ends the count', () => {
  const clean = {
    reviewers: ['lint'],
    configured: ['lint', 'other'],
    ofWholeProject: [],
    paths: ['z.js'],
    wholeBranch: false,
  };
  const counted = afterFailure(undefined, failed);
  const halted = { ...counted, haltedAt: 'now' };
  assert.ok(isSettledBy(counted, clean));
  assert.not.ok(isSettledBy(counted, { ...clean, reviewers: ['other'] }));
  assert.not.ok(isSettledBy({ ...counted, wholeBranch: true }, clean));
  assert.not.ok(isSettledBy(halted, clean));
  assert.ok(isSettledBy(halted, { ...clean, paths: ['a.js'] }));
  assert.ok(isSettledBy(halted, { ...clean, ofWholeProject: ['lint'] }));
});

test('a halt ends when its last finding is waived', () => {
  const attempts = [afterFailure(undefined, { ...failed, findings: [finding('a'), finding('b')], spent: 2 })];
  const one = withWaiver({ attempts, waivers: [] }, { finding: finding('a') });
  assert.equal(ids(one.attempts[0].findings), ['b']);
  assert.equal(withWaiver(one, { finding: finding('b') }).attempts, []);
});

test.run();
