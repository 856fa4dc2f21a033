// One working day in which the commands, tools and methods each answer as the manual says.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../dist/index.js';
import { RECORD, record } from '../support/decisions.js';
import { found, read, rowsUnder } from '../support/docs.js';
import { closeSessions, connect } from '../support/mcp.js';
import { ok, repository } from '../support/sandbox.js';
import { serving, stopAll } from '../support/serve.js';

const FILES = { '.comunicaterc': '{}', 'src/domain/a.js': "import pg from 'pg';\n", [RECORD]: record() };

/** Who types what. A line that starts with a digit expects that exit code. */
const by = (who, text) => text.split(/;\s+/).map((typed) => [who, typed]);

const COMMANDS = {
  first: [
    ...by(
      'person',
      `init; apply; install-hooks; create-agent backend --domain src/api --capability sql;
      create-agent frontend; create-agent devops; update-agent frontend --domain src/web; task create First;
      task create Second --depends-on T1 --description more; git switch -qc feature`,
    ),
    ...by(
      'backend',
      `whoami; claim src/domain/a.js --minutes 1 --reason why; renew; can-edit src/api/a; 1 can-edit other;
      send frontend hello; task take T1; task update T1 --title One --note renamed; context set progress key value;
      git mv src/domain/a.js src/api.js; claim src/api.js; git commit -qm move; review; handoff`,
    ),
    ...by('frontend', `1 claim src/api.js; inbox --peek; inbox; inbox --clear; 2 task show T9; send backend hello`),
    ...by(
      'person',
      `list-agents; list-claims; check-health; generate-token; log; status; task list; task show T2;
      context get; context get progress key; adr list; adr show 1; adr validate; adr impact src/domain/a.js;
      adr verify --base main; doctor`,
    ),
  ],
  last: [
    ...by('devops', 'ship --no-pr'),
    ...by('person', 'task done T1'),
    ...by('backend', 'release src/api.js'),
    ...by('person', 'release --force src; review --reset; approve main..feature'),
    ...by(
      'person',
      `store export ../all.jsonl; store import ../all.jsonl --replace; connect claude; disconnect claude;
      rotate-token devops; remove-agent devops; rotate-token --admin; uninstall-hooks; unbind; bind backend`,
    ),
  ],
};

const TOOLS = ({ adminToken }) => [
  ['get_briefing'],
  ['can_edit_file', { filePath: 'other' }],
  ['claim_file', { filePath: 'src/domain/b.js', durationMinutes: 1, reason: 'why' }],
  ['renew_claim', { filePath: 'src/domain/b.js' }],
  ['release_file', { filePath: 'src/domain/b.js' }],
  ['send_agent_message', { recipientId: 'frontend', message: 'hello' }],
  ['get_agent_messages', { markAsRead: false }],
  ['get_unread_count'],
  ['wait_for_messages', { timeoutSeconds: 1 }],
  ['clear_read_messages'],
  ['create_task', { title: 'Third' }],
  ['update_task', { taskId: 'T1', description: 'more' }],
  ['list_tasks'],
  ['set_context', { section: 'progress', key: 'other', value: 'value' }],
  ['get_context'],
  ['run_review'],
  ['handoff'],
  ['list_adrs'],
  ['get_adr', { id: '1' }],
  ['validate_adrs'],
  ['analyze_impact', { paths: ['src/domain/a.js'] }],
  ['verify_architecture'],
  ['create_agent', { adminToken, agentId: 'qa' }],
  ...['list_agents', 'get_all_claims', 'get_inactive_agents'].map((name) => [name, { adminToken }]),
];

const METHODS = [
  ['canEdit', ['other']],
  ['claim', ['lib'], { minutes: 1, reason: 'why' }],
  ['renew', ['lib']],
  ['release', ['lib']],
  ['send', { to: 'backend', text: 'hello' }],
  ['createTask', { title: 'Fourth' }],
  ['updateTask', 'T2', { description: 'other' }],
  ['setContext', { section: 'progress', key: 'third', value: 'value' }],
  ['getAdr', '1'],
  ['analyzeImpact', { paths: ['src/domain/a.js'] }],
  ...'briefing inbox unreadCount clearRead listClaims listTasks getContext listAdrs validateAdrs whoami listAgents log'
    .split(' ')
    .map((name) => [name]),
];

/** Runs each command with `--json`, which must print one document. */
function play(repo, commands) {
  for (const [who, line] of commands) {
    const shell = who === 'person' ? repo : repo.as(who);
    const [, code = 0, typed] = /^(?:(\d) )?(.*)/.exec(line);
    const args = typed.split(' ');
    if (args[0] === 'git') {
      ok(shell.git(...args.slice(1)));
      continue;
    }
    const run = shell.cli(...args, '--json');
    assert.is(run.code, Number(code), `${typed}:\n${run.all}`);
    const printed = JSON.parse(run.stdout);
    if (run.code === 2) assert.is(printed.error.kind, 'usage', typed);
    if (args[0] === 'create-agent') repo.tokens[args[1]] = printed.token;
    repo.adminToken = printed.adminToken ?? repo.adminToken;
  }
}

/** The paths of the keys in a shape such as `{adrs: [{id, excerpt?}], total}`, without the optional ones. */
function keysOf(shape) {
  const [open, keys] = [[], []];
  let last;
  for (const token of found(shape.replace(/".*?"/g, ''), /[\w?]+|[{}]/g)) {
    if (token === '{') open.push(last);
    else if (token === '}') open.pop();
    else {
      last = token;
      keys.push([...open.slice(1), token].join('.'));
    }
  }
  return keys.filter((key) => !key.includes('?'));
}

function hasKey(value, [key, ...rest]) {
  if (Array.isArray(value) && key) return value.every((item) => hasKey(item, [key, ...rest]));
  return key === undefined ? value !== undefined : hasKey(value?.[key], rest);
}

/** Asserts that each answer has the keys which the `Gives` column of the page shows for its call. */
function assertGives(page, answers, atLeast) {
  const keys = rowsUnder(read(page), /Gives \|$/).flatMap((cells) => {
    // A row may hold several calls, with their shapes in the same order.
    const shapes = cells.at(-1).startsWith('`{') ? found(cells.at(-1), /`({.*?})`/g) : [];
    return found(cells[0], /`(\w+)\(/g).flatMap((name, at) =>
      name in answers ? keysOf(shapes[at] ?? '').map((key) => `${name}.${key}`) : [],
    );
  });
  assert.ok(keys.length >= atLeast, `found only ${keys.join(', ')}`);
  assert.equal(
    keys.filter((key) => !hasKey(answers, key.split('.'))),
    [],
  );
}

test.after(closeSessions);
test.after(stopAll);

test('commands print one JSON document, and tools and methods give the keys in the manual', async () => {
  const repo = repository({ files: FILES, remote: true });
  play(repo, COMMANDS.first);

  const { raw } = await connect(repo.as('backend'));
  const results = {};
  for (const [name, args] of TOOLS(repo)) results[name] = (await raw(name, args)).structuredContent;
  assertGives('docs/mcp.md', results, 100);

  const server = await serving(repo);
  for (const key of keysOf(/prints `({.*?})`/.exec(read('docs/serve.md'))[1])) assert.ok(server[key], key);

  const workspace = await openWorkspace({ cwd: repo.cwd, env: repo.env });
  const agent = workspace.as(repo.tokens.frontend);
  const answers = {};
  for (const [name, ...args] of METHODS) answers[name] = await agent[name](...args);
  await workspace.close();
  assertGives('docs/library.md', answers, 15);

  play(repo, COMMANDS.last);
});

test.run();
