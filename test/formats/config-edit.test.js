import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseConfig } from '../../src/policy/config.js';
import { editConfig } from '../../src/policy/config-edit.js';

const FILE = '.comunicaterc';
const API = { role: 'dev', domains: ['src/*.{ts,js}', '**', '2024'] };

test('an agent is added to a config of any layout, and every comment stays', () => {
  const layouts = [
    '',
    '# one',
    '# one\ragents:\r  qa:\r',
    '---\n# one\nopen: [a] # two',
    '# one\nagents: # two\n  # three\n\n# four\nopen: a\n',
    'agents:\n    web:   # one\n        domains:\n        - a # two\n# three\nopen: a\n',
    'agents:\n  qa:\n  # one\n',
    'agents: { qa: {} } # one\n',
    'agents: ~\n# one\n',
    '# one\n{ open: [a] }\n',
    '  open: &all [a] # one\n  protected: *all\n',
    'open: a # one\n...\n',
    '{\n  // one\n  "agents": null,\n}\n',
    '/* one */ { "agents": { "qa": {} } }',
  ];
  for (const text of layouts) {
    const edited = editConfig(
      FILE,
      editConfig(FILE, text, ['agents', '2024'], API),
      ['land', 'checks'],
      [{ command: ['a', '1'] }],
    );
    const before = parseConfig(FILE, text);
    const { land, ...rest } = parseConfig(FILE, edited);
    assert.equal(rest, { ...before, agents: { ...before.agents, 2024: API } }, edited);
    assert.equal(land.checks, [{ command: ['a', '1'] }]);
    for (const comment of text.match(/(#|\/\/|\/\*) \w+/g) ?? []) assert.match(edited, comment);
    assert.equal(
      parseConfig(FILE, editConfig(FILE, edited, ['agents', '2024'])).agents ?? {},
      before.agents ?? {},
      edited,
    );
  }
});

test('adding and removing changes no other line of a config in the usual layout', () => {
  const web = '  web:\n    domains:\n      - a # why\n';
  const text = `open: [ 'a', b ]\nland: { hold: [db] }\nagents:\n${web}\n# last\nbase: main\n`;
  const added = editConfig(FILE, text, ['agents', 'api'], { domains: ['b'] });
  assert.is(added, text.replace('# why\n', '# why\n  api: {domains: [b]}\n'));
  assert.is(editConfig(FILE, added, ['agents', 'api']), text);
  assert.is(editConfig(FILE, text, ['agents', 'web']), text.replace(`\n${web}`, ' {}\n'));
});

test('a value is replaced', () => {
  for (const text of [
    'agents:\n  a: { domains: [x] } # one\n',
    'agents:\n  a:\n    domains: x # one\n',
    'agents:\n  a: # one\n',
  ]) {
    const edited = editConfig(FILE, text, ['agents', 'a', 'domains'], ['y']);
    assert.equal(parseConfig(FILE, edited).agents.a.domains, ['y']);
    assert.match(edited, '# one');
  }
});

test.run();
