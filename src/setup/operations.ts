// These start before there is a store, or while it is damaged. So each checks for an admin itself, once it can.

import { operation } from '../team/operation.js';
import type { CallContext } from '../team/workspace.js';
import { OPTIONAL_PARTS } from './proposal-rules.js';

const policy = () => import('../team/init.js');
const hooks = () => import('../hooks/install-guard.js');

export const setup = operation('setup', 'by-rule', {
  input: (z) => ({
    yes: z.flag,
    agents: z.record(z.string(), z.array(z.string())).optional(),
    clients: z.texts,
    without: z.array(z.enum(OPTIONAL_PARTS)).optional(),
  }),
  strict: true,
  run: async (context: CallContext, choices) => (await import('./accept.js')).setUpProject(context, choices),
});

export const uninstall = operation('uninstall', 'by-rule', {
  run: async (context: CallContext) => (await import('./uninstall.js')).uninstall(context),
});

export const init = operation('init', 'by-rule', {
  run: async (context: CallContext) => (await policy()).initialise(context),
});

export const apply = operation('apply', 'by-rule', {
  run: async (context: CallContext) => (await policy()).applyPolicy(context),
});

export const installHooks = operation('install-hooks', 'anyone', {
  run: async (context: CallContext) => (await hooks()).installGuard(context),
});

export const uninstallHooks = operation('uninstall-hooks', 'by-rule', {
  run: async (context: CallContext) => (await hooks()).uninstallGuard(context),
});

export const doctor = operation('doctor', 'anyone', {
  input: (z) => ({ fix: z.flag }),
  run: async (context: CallContext, options) => (await import('./doctor/index.js')).diagnose(context, options),
});

/** Not among the team's operations, since it also edits the config, and frees the agent's claims, tasks and worktree. */
export const removeAgent = operation('remove-agent', 'admin', {
  input: (z) => ({ id: z.string() }),
  run: async (workspace, { id }) => (await import('./remove-agent.js')).removeAgent(workspace, id),
});
