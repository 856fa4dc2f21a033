import { z } from 'zod';
import type { LandReport } from '../../app/land/landing.js';
import { firstPage } from '../../core/answers/page.js';
import type { Outcome } from '../../core/answers/violation.js';
import { LongWork } from '../long-work.js';
import { PAGE_BYTES } from '../paging.js';
import { defineTool } from '../tool.js';

const landings = new LongWork<Outcome<LandReport>>();

const some = <Item>(items: Item[]): Item[] => firstPage(items, { limit: 500, maxBytes: PAGE_BYTES / 4 });

export const LAND_TOOL = defineTool({
  name: 'land',
  listedFor: 'pushers',
  description:
    'If you may push: merge the waiting handoffs into the base, run the checks, and push. What fails goes back to its author. State "running": call again to wait.',
  gives:
    '`{state: "done", base, landed, returned, held, waiting, stopped?, checks, runs, flakes, notices}`, or `{state: "running", step}`. The output of a failed check is in its `log`, and in the message to its author',
  access: 'agent',
  effect: 'writes',
  idempotent: true,
  openWorld: true,
  needsWorktree: true,
  input: { branches: z.array(z.string()).optional().describe('Default: all'), dryRun: z.boolean().optional() },
  async run({ branches, dryRun }, call) {
    const { land } = await import('../../app/land/land.js');
    const joined = await landings.join(call, [branches, dryRun], (controls) =>
      land(call.workspace, { branches, dryRun, ...controls }),
    );
    if ('step' in joined) {
      return {
        ok: true,
        state: 'running',
        step: joined.step,
        next: 'not finished: call land again with the same arguments',
      };
    }
    const { result, isLate } = joined;
    if (!result.ok) return result;
    return {
      ...result,
      state: 'done',
      landed: some(result.landed),
      held: some(result.held.map((one) => ({ ...one, paths: one.paths.slice(0, 20) }))),
      returned: some(result.returned.map(({ output, paths, ...rest }) => ({ ...rest, paths: paths?.slice(0, 20) }))),
      waiting: some(result.waiting),
      notices: some(result.notices),
      ...(isLate && { next: 'this is the result of your earlier call: call again for handoffs that came since' }),
    };
  },
});
