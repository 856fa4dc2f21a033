import { operation } from '../team/operation.js';

/** Node's timers hold about 24 days. */
const MOST_MINUTES = 7 * 24 * 60;

export const work = operation('work', 'admin', {
  input: (z) => ({
    command: z.array(z.string()),
    agents: z.int().min(1).optional(),
    attempts: z.int().min(1).optional(),
    taskMinutes: z.number().positive().max(MOST_MINUTES).optional(),
    quietMinutes: z.number().positive().max(MOST_MINUTES).optional(),
    budget: z.number().positive().optional(),
    watch: z.flag,
    allowRedBase: z.flag,
  }),
  run: async (workspace, options, controls) => (await import('./work.js')).work(workspace, options, controls),
});

export const report = operation('report', 'anyone', {
  input: (z) => ({ since: z.text }),
  showsState: true,
  run: async (workspace, { since }) => (await import('./report.js')).readReport(workspace, since),
});
