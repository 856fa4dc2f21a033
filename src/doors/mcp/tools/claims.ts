import { z } from 'zod';
import { release, renew } from '../../../claims/operations.js';
import { canEdit, claim } from '../../../gates/operations.js';
import { perform } from '../../perform.js';
import { secondsToWait, whileConnected } from '../long-work.js';
import { partOfPage } from '../results.js';
import { defineTool } from '../tool.js';

const path = z.string();
const some = partOfPage(2);

export const CLAIM_TOOLS = [
  defineTool(canEdit, {
    name: 'can_edit_file',
    description: 'Ask whether you may change a path now. Gives the answer that a commit would get.',
    effect: 'reads',
    names: { paths: 'filePath' },
    without: ['agentId'],
    own: { paths: path },
  }),
  defineTool(claim, {
    name: 'claim_file',
    description:
      'Take an exclusive, expiring hold on files or folders (no globs), all or none. Needed before you edit outside your domains.',
    effect: 'writes',
    idempotent: true,
    names: { paths: 'filePath', minutes: 'durationMinutes' },
    hints: {
      paths: 'From the repository root, or absolute',
      minutes: 'Default {claims.defaultMinutes}, at most {claims.maxMinutes}',
      reason: 'Shown to teammates',
      waitSeconds: 'Wait in turn if it is held',
    },
    without: ['staged'],
    own: { paths: z.union([path, z.array(path).min(1)]), waitSeconds: z.number().min(0).optional() },
    run(args, call) {
      if (!args.waitSeconds) return perform(claim, call.workspace, args, call.options);
      const waitSeconds = secondsToWait(call, args.waitSeconds);
      return perform(claim, call.workspace, { ...args, waitSeconds }, whileConnected(call));
    },
    reply: (granted) => ({ ...granted, claims: some(granted.claims), total: granted.claims.length }),
  }),
  defineTool(renew, {
    name: 'renew_claim',
    description:
      'Extend your claim. Works only in its last {claims.renewWindowMinutes} minutes. Without filePath, renews all that are due.',
    effect: 'writes',
    names: { paths: 'filePath', minutes: 'additionalMinutes' },
    hints: { minutes: 'Default {claims.defaultMinutes}' },
    own: { paths: path.optional() },
    reply: ({ claims }) => ({ claims: some(claims), total: claims.length }),
  }),
  defineTool(release, {
    name: 'release_file',
    description: 'Give up your claim, after you commit. Without filePath, gives up all of yours.',
    effect: 'removes',
    idempotent: true,
    names: { paths: 'filePath' },
    own: { paths: path.optional() },
    reply: ({ claims, uncommitted }) => ({
      claims: some(claims),
      total: claims.length,
      uncommitted: some(uncommitted),
      ...(uncommitted.length > 0 && {
        warnings: ['the `uncommitted` paths have changes, and their commit will need the claim'],
      }),
    }),
  }),
];
