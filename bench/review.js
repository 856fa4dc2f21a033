// A whole `git commit` that one reviewer reads, beside the hook runners running the same command.
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { guarded, ok, PROJECT, repository, scratchFolder } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';
import { ms, numbered } from './repositories.js';

const TOOLS = path.join(PROJECT, 'test/tools/node_modules');
const FILES_IN_FOLDER = 20;
const pathOf = (n) => `src/m${Math.floor(n / 1000)}/d${Math.floor(n / FILES_IN_FOLDER)}/f${n}.js`;

/** It reads each file that it is given, and fails on a `debugger`. It is quick, so the times are the runners' own. */
function reviewer() {
  const file = path.join(scratchFolder(), 'review');
  writeFileSync(file, '#!/bin/sh\n! grep debugger "$@"\n');
  chmodSync(file, 0o755);
  return file;
}

/** Commits the project's files, which is quickest before there is a hook. Every side has an ignored node_modules. */
function filled(repo, count, files = {}) {
  repo.write(Object.fromEntries(numbered(count, (n) => [pathOf(n), `export const n = ${n};\n`])));
  symlinkSync(TOOLS, repo.write({ '.gitignore': 'node_modules\n', ...files }).path('node_modules'));
  for (const args of [
    ['add', '-A'],
    ['commit', '-qm', 'fill'],
    ['gc', '-q'],
  ])
    ok(repo.git(...args));
  return repo;
}

/** Native programs are started with no Node wrapper in between. */
const RUNNERS = {
  comunicate(count, command) {
    const review = { reviewers: [{ command: [command], files: ['**/*.js'], on: ['commit'] }] };
    const repo = filled(guarded({ config: { review }, agents: { dev: { domains: ['src'] } }, hooks: false }), count);
    ok(repo.cli('install-hooks'));
    return repo.as('dev');
  },
  'lint-staged'(count, command) {
    const settings = JSON.stringify({ 'lint-staged': { '*.js': command } });
    const repo = filled(repository(), count, { 'package.json': settings, '.husky/pre-commit': 'lint-staged\n' });
    ok(repo.run(process.execPath, [path.join(TOOLS, 'husky/bin.js')]));
    return repo;
  },
  lefthook(count, command) {
    const settings = { 'pre-commit': { commands: { review: { glob: '*.js', run: `${command} {staged_files}` } } } };
    const repo = filled(repository(), count, { 'lefthook.yml': JSON.stringify(settings) });
    const program = path.join(TOOLS, `lefthook-${process.platform}-${process.arch}/bin/lefthook`);
    ok(repo.run(program, ['install']));
    return repo.with({ LEFTHOOK_BIN: program });
  },
  prek(count, command) {
    const hooks = [{ id: 'review', name: 'review', entry: command, language: 'system', files: '\\.js$' }];
    const settings = JSON.stringify({ repos: [{ repo: 'local', hooks }] });
    const repo = filled(repository(), count, { '.pre-commit-config.yaml': settings });
    const programs = readdirSync(path.join(TOOLS, '@j178')).map((name) => path.join(TOOLS, '@j178', name, 'prek'));
    ok(repo.run(programs.find(existsSync), ['install']));
    return repo;
  },
};

let edits = 0;

function commitOfTen(repo, count) {
  const stage = (text) => repo.stage(Object.fromEntries(numbered(10, (n) => [pathOf((n * count) / 10), text])));
  const start = performance.now();
  assert.match(stage('debugger;\n').git('commit', '-qm', 'fault').all, 'debugger;', 'the reviewer must have run');
  return {
    first: performance.now() - start,
    before: () => stage(`export const n = ${++edits};\n`),
    run: () => ok(repo.git('commit', '-qm', 'edit')),
  };
}

async function rowsFor(count, rounds, limit) {
  const command = reviewer();
  const repositories = Object.entries(RUNNERS).map(([name, make]) => [name, make(count, command)]);
  const sides = Object.fromEntries(repositories.map(([name, repo]) => [name, commitOfTen(repo, count)]));
  const { comunicate, ...others } = await interleaved(sides, rounds);
  for (const [, repo] of repositories) rmSync(repo.cwd, { recursive: true });
  const size = `${count.toLocaleString('en')} files`;
  return [
    ...Object.entries(others).map(([name, time]) => ({
      work: `Reviewed commit of 10 files in ${size}, against ${name} running the same command`,
      figure: `${ms(comunicate)} against ${ms(time)}`,
      ratio: comunicate / time,
      limit: name === 'lint-staged' ? limit : undefined,
    })),
    {
      work: `The first review in ${size}, which makes the snapshot`,
      figure: `${ms(sides.comunicate.first)} in one run`,
    },
  ];
}

export default async function () {
  return [...(await rowsFor(20_000, 20, 0.55)), ...(await rowsFor(100_000, 7))];
}
