// These open no store, so they work in CI and while a database is down.

import { asFailure, badValue } from '../base/failure.js';
import { repositoryPath } from '../git/typed-path.js';
import { operation } from '../team/operation.js';
import type { Builders } from '../team/operation-input.js';
import { listDecisions, showDecision, validateRecords } from './browse.js';
import { STATUSES } from './decision.js';
import type { DecisionSite } from './read.js';
import * as impact from './verify.js';
import * as verify from './verify.js';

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
