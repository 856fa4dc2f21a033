// These open no store, so they work in CI and while a database is down.
import { listDecisions, showDecision, validateRecords } from '../app/decisions/browse.js';
import * as impact from '../app/decisions/impact.js';
import type { DecisionSite } from '../app/decisions/read.js';
import * as verify from '../app/decisions/verify.js';
import { asFailure, badValue } from '../core/answers/failure.js';
import { STATUSES } from '../core/decisions/decision.js';
import { repositoryPath } from '../system/typed-path.js';
import type { Builders } from './input.js';
import { operation } from './operation.js';

type Site = DecisionSite & { cwd: string };

const change = (z: Builders) => ({ staged: z.flag, base: z.text });

function fromRoot({ repository, cwd }: Site, typed: string[]): string[] {
  try {
    return typed.map((path) => repositoryPath(repository, cwd, path));
  } catch (error) {
    const { kind, message, help } = asFailure(error);
    throw kind === 'usage' ? badValue('paths', message, help) : error;
  }
}

export const listAdrs = operation('adr list', 'anyone', {
  input: (z) => ({ query: z.text, status: z.enum(STATUSES).optional() }),
  run: (site: Site, filter) => listDecisions(site, filter),
});

export const getAdr = operation('adr show', 'anyone', {
  input: (z) => ({ name: z.string() }),
  run: (site: Site, { name }) => showDecision(site, name),
});

export const validateAdrs = operation('adr validate', 'anyone', { run: validateRecords });

export const analyzeImpact = operation('adr impact', 'anyone', {
  input: (z) => ({ paths: z.paths().optional(), ...change(z) }),
  run: (site: Site, { paths, ...rest }) =>
    impact.analyzeImpact(site, { ...rest, paths: paths && fromRoot(site, paths) }),
});

export const verifyArchitecture = operation('adr verify', 'anyone', {
  input: change,
  run: (site: Site, subject) => verify.verifyArchitecture(site, subject),
});
