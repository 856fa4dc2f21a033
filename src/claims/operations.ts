import { operation } from '../team/operation.js';
import * as claims from './claims.js';

export const renew = operation('renew', 'agent', {
  input: (z) => ({ paths: z.paths().default([]), minutes: z.number().positive().optional() }),
  run: (workspace, { paths, minutes }, _, actor) => claims.renewPaths(workspace, actor, paths, minutes),
});

export const release = operation('release', 'agent', {
  input: (z) => ({ paths: z.paths().default([]) }),
  run: (workspace, { paths }, _, actor) => claims.releasePaths(workspace, actor, paths),
});

export const forceRelease = operation('release --force', 'admin', {
  input: (z) => ({ paths: z.paths(), agentId: z.text }),
  run: (workspace, { paths, agentId }) => claims.forceRelease(workspace, paths, agentId),
});

export const listClaims = operation('list-claims', 'anyone', { run: claims.listClaims });
