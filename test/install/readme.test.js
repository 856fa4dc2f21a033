// Types the README's commands as they stand there, from the install to a landed change. A script plays the client.
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { NPM_ENV, sourceCopy } from '../support/npm.js';
import { ok, PROJECT, repository } from '../support/sandbox.js';

const README = readFileSync(path.join(PROJECT, 'README.md'), 'utf8');
/** The lines of its shell blocks, then the commands in its sentences. */
const COMMANDS = [
  ...[...README.matchAll(/```sh\n(.*?)```/gs)].flatMap(([, block]) => block.split('\n')),
  ...[...README.replace(/```.*?```/gs, '').matchAll(/`([^`\n]+)`/g)].map(([, command]) => command),
];
// util-linux's `script` gives `setup` its terminal.
const withTerminal = process.platform === 'linux' ? test : test.skip;

function written(start) {
  const command = COMMANDS.find((line) => line.startsWith(start));
  assert.ok(command, `the README has no \`${start}\``);
  return command;
}

const type = (shell, line) => ok(shell.run('sh', ['-ec', line]));

function project() {
  const manifest = { name: 'shop', private: true, scripts: { test: 'node src/api/users.js' } };
  const files = {
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({ name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } }),
    '.gitignore': 'node_modules\n',
    'src/api/users.js': 'const pageSize = 0;\n',
    'src/web/list.js': '\n',
  };
  const repo = repository({ files, remote: true });
  const prefix = repo.path('../global');
  return repo.with({ ...NPM_ENV, npm_config_prefix: prefix, PATH: `${prefix}/bin:${repo.env.PATH}` });
}

async function answerYes({ cwd, env }, line) {
  const child = execa('script', ['-qec', `stty cols 100 rows 50; ${line}`, '/dev/null'], {
    cwd,
    env,
    extendEnv: false,
    timeout: 300_000,
  });
  let shown = '';
  child.stdout.on('data', function untilAsked(chunk) {
    shown += chunk;
    if (!shown.includes('Change the team')) return;
    child.stdout.off('data', untilAsked);
    child.stdin.write('\r');
  });
  return (await child).stdout;
}

/** `start` is what the person types before `comunicate`. */
async function followToLanding(repo, start) {
  const ours = (command) => start + written(`comunicate ${command}`);
  const agent = [
    '#!/bin/sh -e',
    // The second task is the backlog's.
    `if [ -n "$COMUNICATE_TASK" ]; then echo 1 > src/web/pages.js; git add -A; git commit -m Pages; exec comunicate handoff; fi`,
    written('comunicate start'),
    'test -f .claude/settings.json',
    'echo "const pageSize = 20;" > src/api/users.js',
    written('git commit'),
    written('comunicate handoff'),
  ];
  chmodSync(repo.write({ '../global/bin/claude': `${agent.join('\n')}\n` }).path('../global/bin/claude'), 0o755);

  const shown = await answerYes(repo, ours('setup'));
  assert.match(shown, 'No problem found.');
  assert.match(shown, ours('run').replace(/\s+#.*/, ''));
  assert.match(type(repo, ours('run')).stderr, 'npm ci');
  assert.match(type(repo, ours('land')).all, 'tests');

  const origin = repo.in('../origin.git');
  assert.is(origin.out('show', 'main:src/api/users.js'), 'const pageSize = 20;');
  assert.match(origin.out('show', 'main:.comunicaterc'), 'src/api');

  type(repo.write({ 'backlog.md': '- Show the pages\n' }), ours('task import'));
  assert.match(type(repo, ours('work')).stdout, '1 of 1 task landed');
  assert.is(origin.out('show', 'main:src/web/pages.js'), '1');
}

withTerminal('from the packed tarball', async () => {
  const [repo, source] = [project(), sourceCopy()];
  symlinkSync(path.join(PROJECT, 'node_modules'), source.path('node_modules'));
  type(source.with(repo.env), written('npm install --global'));
  await followToLanding(repo, '');
});

withTerminal('from a git URL', async () => {
  const repo = project();
  type(repo, written('npm install --save-dev git+').replace(/<.*>/, pathToFileURL(sourceCopy().cwd)));
  await followToLanding(repo, 'npx ');
});

test.run();
