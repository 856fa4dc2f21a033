import { record } from '../test/support/decisions.js';
import { guarded, ok } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';

const ROUNDS = 40;

function side(folder) {
  const records = Array.from({ length: 1000 }, (_, n) => [
    `${folder}/${String(n).padStart(4, '0')}-module.md`,
    record({ governs: `modules/m${n}/**/*.ts` }),
  ]);
  const backend = guarded({ files: Object.fromEntries(records) }).as('backend');
  return {
    before: (round) =>
      backend.stage(Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`src/api/${n}.ts`, `// ${round}\n`]))),
    run: () => ok(backend.git('commit', '-q', '-m', 'change')),
  };
}

export default async function () {
  // Both repositories hold the same files, so git's own work is the same. In `docs/notes` they are no records.
  const { none, many } = await interleaved({ none: side('docs/notes'), many: side('docs/adr') }, ROUNDS);
  const figure = `${many.toFixed(0)} ms with 1,000 records, ${none.toFixed(0)} ms with none`;
  return [{ work: 'A commit that touches no governed path', figure, ratio: many / none, limit: 1.1 }];
}
