import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseConfig } from '../../src/policy/config.js';
import { compilePolicy } from '../../src/policy/policy-rules.js';

const parse = (text) => parseConfig('.comunicaterc', text);
const compile = (text) => compilePolicy(parse(text), { remotes: [] });

test('an empty file, or keys with nothing after them, mean the defaults', () => {
  for (const text of ['', '# nothing\n', '{}', '// nothing\n{}', 'open:\nclaims:\n  maxMinutes:\nagents:\n']) {
    assert.equal(compile(text), compile(''), text);
  }
  assert.equal(compile('agents:\n  qa:\n').agents, { qa: { domains: [], capabilities: [] } });
});

test('one value stands for a list, and paths are tidied', () => {
  assert.equal(parse("open: ./docs/\nprotected: [/a//b, 'c\\d']"), { open: ['docs'], protected: ['a/b', 'c/d'] });
  assert.equal(parse('protectedBranches: [refs/heads/main]').protectedBranches, ['main']);
  assert.equal(parse('roles: { r: { block: "git  reset   --hard" } }').roles.r.block, ['git reset --hard']);
});

const FAULTS = {
  'open: ["src\\api"]': /`open.0`: it holds a control character/,
  'open: ["src\\models"]': /line 1: unknown escape/,
  'open: [*.md]': /alias/,
  'open: src, docs': /`open`: write several values as a list/,
  'open: ["!src"]': /cannot be negated/,
  'open: [../x]': /inside the repository/,
  'open: [a]\nopen: [b]': /line 2: duplicated mapping key/,
  '{"open": [], "open": ["**"]}': /duplicated mapping key/,
  'roles: { dev: { domain: [a] } }': /`roles.dev.domain`: unknown key; the nearest is `domains`/,
  'agents: { Backend: {} }': /`agents.Backend`: use lowercase/,
  'roles: { r: { grant: [push] } }': /`roles.r.grant.0`: an operation starts with/,
  'identity: { trustNames: "no" }': /`identity.trustNames`/,
  'claims: { defaultMinutes: 60, maxMinutes: 10 }': /`claims.defaultMinutes`/,
  'store: { postgres: true }': /go together/,
  '```yaml\nopen: [a]\n```': /Markdown/,
  'claims:\n  maxMinutes:\u00a05\n  defaultMinutes: 1': /line 2 holds a no-break space/,
  'just words': /must hold keys with values/,
  'open: &a [*a]': /over the limit/,
};
for (const [text, message] of Object.entries(FAULTS)) {
  test(`names the fault in ${JSON.stringify(text)}`, () => {
    assert.throws(
      () => compile(text),
      (error) => error.kind === 'usage' && message.test(`${error.message} ${error.help}`),
    );
  });
}

test('a role keeps what the config does not set', () => {
  const { roles } = compile('roles: { devops: { domains: [deploy] }, constructor: {} }');
  assert.is(roles.devops.grant.length, 4);
  assert.equal(roles.constructor, { domains: [], grant: [], block: [], tools: [] });
});

test('any text gives a config or a usage failure', () => {
  const pieces = [
    'open',
    'roles',
    'agents',
    ': ',
    '[',
    ']',
    '{',
    '}',
    '"',
    "'",
    '\n',
    '  ',
    '- ',
    '&a ',
    '*a',
    '\\',
    '#',
    '//',
    ',',
    '__proto__',
    '1',
    '<<',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => parts.join(''));
  const check = (typed) => {
    try {
      assert.ok(compile(typed).roles.dev);
    } catch (error) {
      assert.is(error.kind, 'usage', error.stack);
    }
  };
  fc.assert(fc.property(text, check), { seed: 3, numRuns: 3000 });
});

test.run();
