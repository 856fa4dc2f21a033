import { operation } from '../team/operation.js';

export const handoff = operation('hand off', 'by-rule', {
  input: (z) => ({ story: z.text, base: z.text, fresh: z.flag }),
  run: async (workspace, options, controls) =>
    (await import('./handoff.js')).handOff(workspace, { ...options, ...controls }),
});

export const withdraw = operation('withdraw', 'by-rule', {
  input: (z) => ({ branch: z.text }),
  run: async (workspace, { branch }) => (await import('./withdraw.js')).withdrawHandoff(workspace, branch),
});

export const returnTask = operation('task return', 'admin', {
  input: (z) => ({ id: z.string(), note: z.string() }),
  run: async (workspace, { id, note }) => (await import('./return-task.js')).returnTask(workspace, id, note),
});

export const revertTask = operation('task revert', 'admin', {
  input: (z) => ({ id: z.string(), note: z.text }),
  run: async (workspace, { id, note }, controls) =>
    (await import('./revert-task.js')).revertTask(workspace, id, { note, ...controls }),
});

export const ship = operation('ship', 'by-rule', {
  input: (z) => ({ branch: z.text, remote: z.text, pullRequest: z.flag, draft: z.flag, force: z.flag }),
  run: async (workspace, options, { onProgress }) =>
    (await import('./ship.js')).ship(workspace, { ...options, onProgress }),
});

export const land = operation('land', 'by-rule', {
  input: (z) => ({ branches: z.texts, dryRun: z.flag }),
  run: async (workspace, options, controls) => (await import('./land.js')).land(workspace, { ...options, ...controls }),
});

export const importIssues = operation('task import', 'admin', {
  input: (z) => ({ label: z.string().trim().min(1) }),
  run: async (workspace, { label }) => (await import('./issues.js')).importIssues(workspace, label),
});
