import { z } from 'zod';
import { releasePaths, renewPaths } from '../../app/claims/claims.js';
import { canEdit, claimPaths } from '../../app/gates/edit.js';
import { firstPage } from '../../core/answers/page.js';
import { PAGE_BYTES } from '../paging.js';
import { defineTool } from '../tool.js';
import { endOfWait, secondsToWait } from '../waiting.js';

const filePath = z.string();
const minutes = z.number().positive().optional();

const some = <T>(items: T[]): T[] => firstPage(items, { limit: Infinity, maxBytes: PAGE_BYTES / 2 });
const listed = (path: string | undefined): string[] => (path === undefined ? [] : [path]);

export const CLAIM_TOOLS = [
  defineTool({
    name: 'can_edit_file',
    description: 'Ask whether you may change a path now. Gives the answer that a commit would get.',
    gives: '`{allowed, violations, warnings?}`. "No" is an answer, not an error',
    access: 'agent',
    effect: 'reads',
    names: { paths: 'filePath' },
    input: { filePath },
    run: async (args, { workspace, actor }) => ({ ok: true, ...(await canEdit(workspace, [args.filePath], actor)) }),
  }),
  defineTool({
    name: 'claim_file',
    description:
      'Take an exclusive, expiring hold on files or folders (no globs), all or none. Needed before you edit outside your domains.',
    gives: '`{claims: [{path, agentId, reason, claimedAt, expiresAt, sequence}], total, decisions}`',
    access: 'agent',
    effect: 'writes',
    idempotent: true,
    names: { paths: 'filePath', minutes: 'durationMinutes' },
    input: {
      filePath: z.union([filePath, z.array(filePath).min(1)]).describe('From the repository root, or absolute'),
      durationMinutes: minutes.describe('Default {claims.defaultMinutes}, at most {claims.maxMinutes}'),
      reason: z.string().optional().describe('Shown to teammates'),
      waitSeconds: z.number().min(0).optional().describe('Wait in turn if it is held'),
    },
    async run({ filePath, durationMinutes: minutes, reason, waitSeconds }, call) {
      const waiting = waitSeconds ? { waitSeconds: secondsToWait(call, waitSeconds), signal: endOfWait(call) } : {};
      const outcome = await claimPaths(call.workspace, [filePath].flat(), { minutes, reason, ...waiting });
      return outcome.ok ? { ...outcome, claims: some(outcome.claims), total: outcome.claims.length } : outcome;
    },
  }),
  defineTool({
    name: 'renew_claim',
    description:
      'Extend your claim. Works only in its last {claims.renewWindowMinutes} minutes. Without filePath, renews all that are due.',
    gives: '`{claims, total}`, those renewed',
    access: 'agent',
    effect: 'writes',
    names: { paths: 'filePath', minutes: 'additionalMinutes' },
    input: { filePath: filePath.optional(), additionalMinutes: minutes.describe('Default {claims.defaultMinutes}') },
    async run({ filePath, additionalMinutes }, { workspace }) {
      const outcome = await renewPaths(workspace, listed(filePath), additionalMinutes);
      return outcome.ok ? { ok: true, claims: some(outcome.claims), total: outcome.claims.length } : outcome;
    },
  }),
  defineTool({
    name: 'release_file',
    description: 'Give up your claim, after you commit. Without filePath, gives up all of yours.',
    gives: '`{claims, total, uncommitted}`, those released; and `warnings` if a commit will need one again',
    access: 'agent',
    effect: 'removes',
    idempotent: true,
    names: { paths: 'filePath' },
    input: { filePath: filePath.optional() },
    async run({ filePath }, { workspace }) {
      const outcome = await releasePaths(workspace, listed(filePath));
      if (!outcome.ok) return outcome;
      const { claims, uncommitted } = outcome;
      const warnings = ['the `uncommitted` paths have changes, and their commit will need the claim'];
      return {
        ok: true,
        claims: some(claims),
        total: claims.length,
        uncommitted: some(uncommitted),
        ...(uncommitted.length > 0 && { warnings }),
      };
    },
  }),
];
