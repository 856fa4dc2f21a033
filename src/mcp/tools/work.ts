import { z } from 'zod';
import { clipped } from '../../core/answers/arguments.js';
import { firstPage } from '../../core/answers/page.js';
import { VIOLATIONS_SHOWN } from '../../core/answers/violation.js';
import { PAGE_BYTES } from '../paging.js';
import { defineTool } from '../tool.js';

const DIFF_CHARACTERS = 8000;
const on = z.string().optional().describe('A branch to build on instead');

export const WORK_TOOLS = [
  defineTool({
    name: 'start_task',
    description: 'Take a task, or make one from a title, and switch to a fresh branch for it from the base.',
    gives: '`{task, branch, from?, notices}`',
    access: 'agent',
    effect: 'writes',
    idempotent: true,
    needsWorktree: true,
    input: { task: z.string().describe('An id or a title'), on },
    async run({ task, on }, { workspace, signal, progress }) {
      const { startTask } = await import('../../app/work/start.js');
      return startTask(workspace, task, { on, signal, onProgress: progress });
    },
  }),
  defineTool({
    name: 'sync_branch',
    description:
      'Bring your branch up to date with the base; use instead of git pull. With conflicts, do what `next` says.',
    gives: '`{branch, base, conflicts, moved, dropped, notices}`, and at a conflict `otherSide`, `next` and `back`',
    access: 'agent',
    effect: 'writes',
    idempotent: true,
    needsWorktree: true,
    input: { on, squash: z.boolean().optional().describe('First make one commit of yours') },
    async run({ on, squash }, { workspace, signal, progress }) {
      const { syncBranch } = await import('../../app/work/sync.js');
      return syncBranch(workspace, { on, squash, signal, onProgress: progress });
    },
  }),
  defineTool({
    name: 'get_conflicts',
    description: 'Which unlanded work conflicts with other work or the base, and in which files.',
    gives: '`{base, conflicts: [{branches, agents, paths, diffs?}], total, unknown}`',
    access: 'agent',
    effect: 'reads',
    input: { diff: z.boolean().optional().describe("Add each side's change") },
    async run({ diff }, { workspace }) {
      const { findConflicts } = await import('../../app/work/forecast.js');
      const { conflicts, ...rest } = await findConflicts(workspace, { diff });
      const short = conflicts.map(({ paths, diffs, ...one }) => ({
        ...one,
        paths: paths.slice(0, VIOLATIONS_SHOWN),
        diffs: diffs?.map((text) => clipped(text, DIFF_CHARACTERS)),
      }));
      return {
        ok: true,
        ...rest,
        conflicts: firstPage(short, { limit: Infinity, maxBytes: PAGE_BYTES / 2 }),
        total: short.length,
      };
    },
  }),
];
