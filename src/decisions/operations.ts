// These operations open no store, so they work in CI and while a database is down.
import { operation } from '../team/operation.js';
import type { Builders } from '../team/operation-input.js';
import { resolvePaths } from '../team/workspace.js';
import { listDecisions, showDecision, validateRecords } from './browse.js';
import { STATUSES } from './decision.js';
import type { DecisionSite } from './read.js';
import * as verify from './verify.js';

type CallSite = DecisionSite & { cwd: string };

const change = (z: Builders) => ({ staged: z.flag, base: z.text });

export const listAdrs = operation('adr list', 'anyone', {
  input: (z) => ({ query: z.text, status: z.enum(STATUSES).optional() }),
  run: (site: CallSite, filter) => listDecisions(site, filter),
});

export const getAdr = operation('adr show', 'anyone', {
  input: (z) => ({ name: z.string() }),
  run: (site: CallSite, { name }) => showDecision(site, name),
});

export const validateAdrs = operation('adr validate', 'anyone', { run: validateRecords });

export const analyzeImpact = operation('adr impact', 'anyone', {
  input: (z) => ({ paths: z.paths().optional(), ...change(z) }),
  run: (site: CallSite, { paths, ...rest }) =>
    verify.analyzeImpact(site, { ...rest, paths: paths && resolvePaths(site, paths) }),
});

export const verifyArchitecture = operation('adr verify', 'anyone', {
  input: change,
  run: (site: CallSite, subject) => verify.verifyArchitecture(site, subject),
});
