import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseAgentDefinition } from '../../src/policy/agent-definition.js';
import { definedRoles, RESERVED_OPERATIONS } from '../../src/policy/policy-rules.js';

const page = (yaml) => `# An agent\n\nProse.\n\n\`\`\`yaml\n${yaml}\n\`\`\`\n\nMore prose.\n`;
const define = (yaml, id = 'one') => parseAgentDefinition(page(yaml), `agents/${id}.md`);
const template = (id) => readFileSync(new URL(`../../templates/agents/${id}.md`, import.meta.url), 'utf8');

test('our own four definitions give the four roles', () => {
  const roles = definedRoles(
    ['dev', 'qa', 'architect', 'devops'].map((id) => parseAgentDefinition(template(id), `${id}.md`)),
  );
  assert.equal(roles.devops.grant, RESERVED_OPERATIONS);
  assert.equal([roles.dev.grant, roles.qa.grant, roles.architect.grant], [undefined, undefined, undefined]);
  assert.ok(roles.qa.block.includes('git commit'));
  assert.equal(roles.dev.review, {
    maxIterations: 2,
    timeoutMinutes: 15,
    behavior: { CRITICAL: 'auto_fix', HIGH: 'document_only', MEDIUM: 'ignore', LOW: 'ignore' },
  });
});

test('keys are read at the top level, under `dependencies` and under `persona`', () => {
  const body = 'git_restrictions: { allowed_operations: [git add], blocked_operations: [git  merge] }';
  for (const yaml of [
    body,
    `dependencies:\n  ${body}`,
    `agent: {}\npersona:\n  responsibility_boundaries:\n    ${body.replace('git_restrictions', 'branch_management')}`,
  ]) {
    assert.equal(definedRoles([define(yaml)]).one, { tools: [], block: ['git merge'] });
  }
});

test('`git_permissions` grants by flag, by command or in words', () => {
  const grant = (yaml) => definedRoles([define(`git_permissions: ${yaml}`)]).one.grant;
  assert.equal(grant('{ full_access: true }'), RESERVED_OPERATIONS);
  assert.equal(grant('{ full_access: false }'), undefined);
  assert.equal(grant('{ special_capabilities: [push to remote, gh pr create, admin bypass] }'), [
    'git push',
    'gh pr create',
  ]);
});

test("one agent's exclusive operation is blocked for the others", () => {
  const roles = definedRoles([
    define('git_authority: { exclusive_operations: [git tag, git push] }'),
    define('agent: { id: two }'),
  ]);
  assert.equal(roles, { one: { tools: [], grant: ['git push'] }, two: { tools: [], block: ['git tag'] } });
});

test('severities come from keywords, the filter, then sentences', () => {
  const behavior = (yaml) => define(`coderabbit_integration:\n${yaml}`).review?.behavior;
  const sentences =
    '  severity_handling: { CRITICAL: { action: Block it }, HIGH: Warn, MEDIUM: Document as debt, LOW: Optional }';
  assert.equal(behavior(sentences), {
    CRITICAL: 'block',
    HIGH: 'document_only',
    MEDIUM: 'document_only',
    LOW: 'ignore',
  });
  assert.equal(
    behavior(
      `${sentences}\n  self_healing: { severity_filter: [critical, HIGH], behavior: { LOW: document_as_debt } }`,
    ),
    { CRITICAL: 'auto_fix', HIGH: 'auto_fix', MEDIUM: 'document_only', LOW: 'document_only' },
  );
  assert.equal(behavior('  self_healing: { enabled: false, severity_filter: [CRITICAL] }'), { CRITICAL: 'block' });
  assert.is(behavior(`  enabled: false\n${sentences}`), undefined);
});

test('line ends, other fences and an earlier example change nothing', () => {
  const clean = template('dev');
  for (const text of [
    clean.replaceAll('\n', '\r\n'),
    clean.replaceAll('```', '~~~~'),
    clean.replace('```yaml', '``` YML '),
    `\`\`\`yaml\nexample: 1\n\`\`\`\n${clean}`,
  ]) {
    assert.equal(parseAgentDefinition(text, 'dev.md'), parseAgentDefinition(clean, 'dev.md'));
  }
  assert.is(parseAgentDefinition('# Read me\n', 'README.md'), undefined);
});

test('a fault names the file, and the line or key', () => {
  assert.throws(() => define('agent:\n  id: a\n  id: b'), /agents\/one\.md: .*unique.* line 8/);
  assert.throws(() => define('git_restrictions: [git push]'), /one\.md: `git_restrictions` must be a map/);
  assert.throws(
    () => define('coderabbit_integration: { self_healing: { max_iterations: many } }'),
    /max_iterations` must be a whole number/,
  );
  assert.throws(
    () => define('coderabbit_integration: { self_healing: { behavior: { HIGH: fixit } } }'),
    /HIGH` must be one of/,
  );
  assert.throws(() => define('agent: { id: My Agent }'), /no valid agent id/);
});

test.run();
