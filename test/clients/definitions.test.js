import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, passes } from '../support/clients.js';
import { ok, PROJECT, repository } from '../support/sandbox.js';

const FOLDER = '.aiox-core/development/agents';
const template = (id) => readFileSync(path.join(PROJECT, 'templates', 'agents', `${id}.md`), 'utf8');
const analyst =
  '```yaml\ndependencies:\n  tools: [git, no-such-tool, context7]\n  tasks: [here.md, absent.md]\n  checklists: [done.md]\n```\n';
const files = {
  ...Object.fromEntries(['dev', 'qa', 'devops'].map((id) => [`${FOLDER}/${id}.md`, template(id)])),
  [`${FOLDER}/analyst.md`]: `\ufeff${analyst.replaceAll('\n', '\r\n')}`,
  [`${FOLDER}/dev/MEMORY.md`]: '```yaml\nagent: [\n```\n',
  '.aiox-core/development/tasks/here.md': '',
  '.aiox-core/product/checklists/done.md': '',
  '.mcp.json': '{"mcpServers":{"context7":{}}}',
};
let repo;
let initNotices;
test.before.each(() => {
  repo = repository({ files });
  initNotices = ok(repo.cli('init')).stderr;
  for (const id of ['qa', 'dev']) repo.tokens[id] = repo.json('create-agent', id).token;
});
const roles = () => JSON.parse(repo.read('.git/comunicate/policy.json')).policy.roles;

test('init makes an agent of each definition, and says that CodeRabbit is left out', () => {
  assert.match(initNotices, 'CodeRabbit is not installed');
  assert.match(repo.read('.comunicaterc'), '\n  analyst: { domains: [] }\n  dev: { domains: [] }\n');
  denied(client(repo.as('qa')).shell('git commit -m x'), 'operation-not-allowed');
  passes(client(repo.as('dev')).shell('git stash && git commit -m x'));
  assert.equal([roles().qa.review.maxIterations, roles().qa.review.reviewers], [3, undefined]);
});

test('doctor names missing tools and files, and CodeRabbit', () => {
  const { all } = repo.cli('doctor');
  for (const text of ['`no-such-tool` (analyst)', 'absent.md', 'CodeRabbit']) assert.match(all, text);
  assert.not.match(all, /context7|here\.md|done\.md|`git`/);
});

test("an installed CodeRabbit joins the project's reviewers at handoff, and the config overrides a definition", () => {
  const config = {
    agents: { qa: {}, dev: {} },
    review: { reviewers: [{ preset: 'eslint' }] },
    roles: { qa: { block: [], review: { maxIterations: 1 } }, dev: { grant: ['git push'] } },
  };
  repo.write({ '../bin/coderabbit': '#!/bin/sh\n', '.comunicaterc': JSON.stringify(config) });
  chmodSync(repo.path('../bin/coderabbit'), 0o755);
  assert.not.match(
    ok(repo.with({ PATH: repo.path('../bin') + path.delimiter + repo.env.PATH }).cli('apply')).all,
    'CodeRabbit',
  );
  const { maxIterations, timeoutMinutes, reviewers } = roles().qa.review;
  assert.equal(
    [maxIterations, timeoutMinutes, reviewers],
    [1, 30, [{ preset: 'eslint' }, { preset: 'coderabbit', on: ['handoff'] }]],
  );
  passes(client(repo.as('qa')).shell('git commit -m x'));
  passes(client(repo.as('dev')).shell('git push'));
});

test('a broken definition is named, and leaves the old policy in force', () => {
  const before = roles();
  for (const [text, fault] of [
    ['```yaml\nagent: [\n```\n', 'agents/new.md'],
    [template('qa'), 'both define `qa`'],
  ]) {
    const { code, stderr } = repo.write({ [`${FOLDER}/new.md`]: text }).cli('apply');
    assert.is(code, 2);
    assert.match(stderr, fault);
  }
  assert.equal(roles(), before);
});

test.run();
