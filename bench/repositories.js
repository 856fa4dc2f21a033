// The repositories that the commit benchmarks work in.
import { chmodSync } from 'node:fs';
import { guarded, ok, repository } from '../test/support/sandbox.js';

export const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n));
export const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

const AGENTS = 20;
/** 1,000 files, 50 in each agent's domain. */
const FILES = Object.fromEntries(numbered(1000, (n) => [`src/m${n % AGENTS}/f${n}.js`, `export const n = ${n};\n`]));

export function plainRepository() {
  return repository({ files: FILES });
}

export function withHook(repo, name, script) {
  chmodSync(repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }).path('.git/hooks', name), 0o755);
  return repo;
}

/** 20 agents with tokens, who hold `claims` claims between them. `agent-0` may push. */
export function teamRepository(claims = 200) {
  const agents = Object.fromEntries(
    numbered(AGENTS, (n) => [`agent-${n}`, { domains: [`src/m${n}`], role: n ? 'dev' : 'devops' }]),
  );
  const repo = guarded({ files: FILES, agents, remote: true });
  for (const [n, id] of Object.keys(agents).entries()) {
    ok(repo.as(id).cli('claim', '--minutes', '480', ...numbered(claims / AGENTS, (at) => `lib/a${n}/c${at}`)));
  }
  return repo;
}

let edits = 0;

/** Stages an edit of 10 files in `agent-0`'s domain. */
export function stageTen(repo) {
  return repo.stage(
    Object.fromEntries(numbered(10, (n) => [`src/m0/f${n * AGENTS}.js`, `export const n = ${++edits};\n`])),
  );
}

/** A side for `interleaved`: a whole `git commit` of 10 files. */
export function commitOfTen(repo) {
  return { before: () => stageTen(repo), run: () => ok(repo.git('commit', '-qm', 'edit')) };
}
