import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { JsonSettings } from '../../src/base/json-settings.js';
import { connectEdits, disconnectEdits } from '../../src/clients/settings.js';
import { CLIENTS, clientNamed } from '../../src/policy/clients/index.js';

function apply(edits, files) {
  const next = { ...files };
  for (const { file, edit } of edits) next[file] = edit(next[file] ?? '');
  return Object.fromEntries(Object.entries(next).filter(([, text]) => text));
}
const connect = (client, files = {}) =>
  apply(connectEdits(clientNamed(client), { launcher: 'code\n', instructions: 'Claim first.', onPath: true }), files);
const disconnect = (client, files) => apply(disconnectEdits(clientNamed(client)), files);

const USERS_FILES = {
  '.claude/settings.json': `{
    // why we lint
    "permissions": { "allow": ["Bash(ls)"] },
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] } // theirs
        ],
    }, /* the end */
}
`,
  '.mcp.json': '{"mcpServers":{"other":{"command":"x"}}}\n',
  '.gemini/settings.json': '// top\n{\n\t"theme": "dark" // mine\n}\n',
  '.cursor/hooks.json': '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "x" }]\n  }\n}\n',
  '.vscode/mcp.json': '{\n  "servers": {\n    // none yet\n  }\n}\n',
  '.codex/config.toml': '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # why\n',
  'CLAUDE.md': '# Rules\n\nBe brief.\n',
  'AGENTS.md': '# Rules\n\n',
};

for (const { id: client } of CLIENTS) {
  test(`${client}: connecting twice changes nothing, and disconnecting gives back the user's text`, () => {
    for (const files of [{}, USERS_FILES]) {
      const once = connect(client, files);
      assert.not.equal(once, files);
      assert.equal(connect(client, once), once);
      assert.equal(disconnect(client, once), files);
      assert.equal(disconnect(client, files), files);
    }
  });
}

test("keeps the user's hooks first, and each comment on its own line", () => {
  const text = connect('claude', USERS_FILES)['.claude/settings.json'];
  assert.match(text, '"command": "lint" }] }, // theirs\n            {\n                "matcher": ".*"');
  assert.equal(
    parseJsonc(text).hooks.PreToolUse.map(({ matcher }) => matcher),
    ['Bash', '.*'],
  );
});

test('leaves a hook that the user put beside ours, and tables that follow ours', () => {
  const settings = JSON.parse(connect('claude')['.claude/settings.json']);
  settings.hooks.PreToolUse[0].hooks.push({ command: 'mine' });
  const left = disconnect('claude', { '.claude/settings.json': JSON.stringify(settings) });
  assert.equal(JSON.parse(left['.claude/settings.json']), {
    hooks: { PreToolUse: [{ matcher: '.*', hooks: [{ command: 'mine' }] }] },
  });

  const toml = `${connect('codex')['.codex/config.toml']}\n[mcp_servers.comunicate.env]\nA = "1"\n\n# later\n[tui]\nx = 1\n`;
  assert.ok(parseToml(toml).mcp_servers.comunicate.env_vars.includes('COMUNICATE_TOKEN'));
  assert.is(disconnect('codex', { '.codex/config.toml': toml })['.codex/config.toml'].trim(), '# later\n[tui]\nx = 1');
});

test('a file that cannot be understood is an error that names it', () => {
  assert.throws(
    () => connect('claude', { '.mcp.json': '{\n"a": 1\n"b": 2}' }),
    /\.mcp\.json is not valid JSON: CommaExpected on line 3/,
  );
  assert.throws(() => connect('claude', { '.mcp.json': '[]' }), /must hold a JSON object/);
  assert.throws(
    () => connect('claude', { '.claude/settings.json': '{"hooks":{"PreToolUse":{}}}' }),
    /`hooks.PreToolUse` must be a list/,
  );
  assert.throws(() => connect('codex', { '.codex/config.toml': 'a = \n' }), /config\.toml, line 1/);
  assert.throws(() => connect('claude', { 'CLAUDE.md': '<!-- comunicate:start -->\nmine\n' }), /only one of the lines/);
});

test('any settings keep their values through connect and disconnect', () => {
  const others = fc.dictionary(fc.stringMatching(/^[a-z]{1,5}x$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
  fc.assert(
    fc.property(others, fc.constantFrom(0, 2, '\t'), (value, indent) => {
      const files = { '.gemini/settings.json': `${JSON.stringify(value, null, indent)}\n` };
      const connected = connect('gemini', files);
      const { hooks, mcpServers, ...rest } = JSON.parse(connected['.gemini/settings.json']);
      assert.ok(hooks.BeforeTool && mcpServers.comunicate);
      assert.is(JSON.stringify(rest), JSON.stringify(value));
      assert.equal(disconnect('gemini', connected), files);
    }),
    { seed: 7, numRuns: 100 },
  );
});

test('a list stays on one line while that fits in 80 columns, when it is added and when it is replaced', () => {
  for (const [unit, longest] of [
    ['  ', 64],
    ['\t', 64],
    ['    ', 60],
  ]) {
    for (const before of ['{}', JSON.stringify({ outer: { list: ['old'] } }, null, unit)]) {
      const lines = [longest, longest + 1].map((length) => {
        const settings = new JsonSettings(before, 'settings.json', unit);
        settings.set(['outer', 'list'], ['x'.repeat(length)]);
        return settings.text.trim().split('\n').length;
      });
      assert.equal(lines, [5, 7], JSON.stringify([unit, before]));
    }
  }
});

test.run();
