// A whole `git commit` under the guard, beside the hook runners doing nothing.
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { ok, PROJECT } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';
import { commitOfTen, ms, plainRepository, teamRepository, withHook } from './repositories.js';

const TOOLS = path.join(PROJECT, 'test/tools/node_modules');

function lefthook() {
  const repo = plainRepository().write({
    'lefthook.yml': 'pre-commit:\n  commands:\n    nothing:\n      run: "true"\n',
  });
  // The native program, as its own hook script finds it, with no Node wrapper in between.
  const program = path.join(TOOLS, `lefthook-${process.platform}-${process.arch}/bin/lefthook`);
  ok(repo.run(program, ['install']));
  return repo.with({ LEFTHOOK_BIN: program });
}

function lintStaged() {
  const repo = plainRepository();
  ok(
    repo.commit({
      'package.json': '{"lint-staged": {"*": "true"}}',
      '.husky/pre-commit': 'lint-staged\n',
      '.gitignore': 'node_modules\n',
    }),
  );
  symlinkSync(TOOLS, repo.path('node_modules'));
  ok(repo.run(process.execPath, [path.join(TOOLS, 'husky/bin.js')]));
  return repo;
}

function preCommit() {
  const repo = plainRepository();
  const hooks = [{ id: 'nothing', name: 'nothing', entry: 'true', language: 'system' }];
  ok(repo.commit({ '.pre-commit-config.yaml': JSON.stringify({ repos: [{ repo: 'local', hooks }] }) }));
  ok(repo.run('pre-commit', ['install']));
  return repo;
}

export default async function () {
  const hasPreCommit = process.env.PATH.split(path.delimiter).some((folder) =>
    existsSync(path.join(folder, 'pre-commit')),
  );
  const repositories = {
    guarded: teamRepository().as('agent-0'),
    none: plainRepository(),
    node: withHook(
      plainRepository().write({ '.git/empty.cjs': '' }),
      'pre-commit',
      `exec "${process.execPath}" .git/empty.cjs`,
    ),
    lefthook: lefthook(),
    lintStaged: lintStaged(),
    ...(hasPreCommit && { preCommit: preCommit() }),
  };
  const times = await interleaved(
    Object.fromEntries(Object.entries(repositories).map(([name, repo]) => [name, commitOfTen(repo)])),
    40,
  );
  const beside = (name, other, limit) => ({
    work: `Guarded commit of 10 files, against ${other}`,
    figure: times[name] ? `${ms(times.guarded)} against ${ms(times[name])}` : 'not installed',
    ratio: times[name] && times.guarded / times[name],
    limit,
  });
  return [
    beside('node', 'an empty Node hook', 1.9),
    beside('lintStaged', 'husky with lint-staged running `true`', 0.35),
    beside('preCommit', 'pre-commit running `true`'),
    beside('lefthook', 'lefthook running `true`'),
    beside('none', 'no hook'),
  ];
}
