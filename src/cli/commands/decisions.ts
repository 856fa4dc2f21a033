import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { listDecisions, showDecision, validateRecords } from '../../app/decisions/browse.js';
import { analyzeImpact } from '../../app/decisions/impact.js';
import type { DecisionSite } from '../../app/decisions/read.js';
import { verifyArchitecture } from '../../app/decisions/verify.js';
import { type DecisionStatus, STATUSES } from '../../core/decisions/decision.js';
import { repositoryPath } from '../../system/typed-path.js';
import {
  detailText,
  impactText,
  listText,
  problemLine,
  validationText,
  verificationText,
} from '../../text/decision-reports.js';
import { type Call, defineCommand, EXIT } from '../command.js';

interface Folder {
  adrDirectory?: string;
}

interface Subject extends Folder {
  base?: string;
  staged?: boolean;
}

const FOLDER: [string, string] = ['--adr-directory <path>', "the records' folder, relative to the root"];
const VERIFY_EXIT = { violation: EXIT.refused, unknown: EXIT.undecided, pass: EXIT.done, 'not-applicable': EXIT.done };

/** Opens no store, so these commands work in CI and while a database is down. */
async function siteOf({ visit, options }: Call<Folder>): Promise<DecisionSite> {
  const { repository, clone, shell } = visit();
  // In a fresh clone no policy is in force, and `verify` must not pass for want of the folder that the config names.
  const { policy } = clone.hasPolicy()
    ? clone.policy()
    : await (await import('../../app/setup/policy.js')).compileSources(repository);
  return { repository, policy, shell, adrDirectory: options.adrDirectory };
}

function fromRoot({ visit }: Call<Folder>, typed: string): string {
  return repositoryPath(visit().repository, visit().cwd, typed);
}

function knownStatus(typed: string): DecisionStatus {
  const status = STATUSES.find((known) => known === typed.toLowerCase());
  if (!status) throw new InvalidArgumentError(`Give one of ${STATUSES.join(', ')}.`);
  return status;
}

export function addDecisionCommands(program: Command): void {
  const adr = program
    .command('adr')
    .description('read, validate and check architecture decision records')
    .addHelpText('after', '\nExample:\n  comunicate adr impact --staged');

  defineCommand<Folder & { status?: DecisionStatus }>(adr, {
    usage: 'list [word...]',
    summary: 'list the records, or those that hold every word',
    example: 'adr list database --status accepted',
    options: [['--status <status>', `only ${STATUSES.join(', ')}`, knownStatus], FOLDER],
    async run(call) {
      const json = await listDecisions(await siteOf(call), { query: call.args.join(' '), status: call.options.status });
      return { json, text: listText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'show <record>',
    summary: 'print a record, by id, number or path, with its rules and relationships',
    example: 'adr show 7',
    options: [FOLDER],
    async run(call) {
      const [name = ''] = call.args;
      const isPath = /[\\/]/.test(name) && existsSync(name);
      const json = await showDecision(await siteOf(call), isPath ? fromRoot(call, name) : name);
      return { json, text: detailText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'validate',
    summary: 'find unreadable records and rules, duplicate numbers, broken links and supersession faults',
    example: 'adr validate',
    options: [FOLDER],
    async run(call) {
      const json = await validateRecords(await siteOf(call));
      return { json, text: validationText(json), code: json.valid ? EXIT.done : EXIT.refused };
    },
  });

  defineCommand<Subject>(adr, {
    usage: 'impact [path...]',
    summary: 'name the records that govern some paths; with none, all that is not committed',
    example: 'adr impact --base origin/main',
    options: [
      ['--base <ref>', 'all that changed since this branch left <ref>, committed or not'],
      ['--staged', 'the staged change'],
      FOLDER,
    ],
    async run(call) {
      const paths = call.args.length > 0 ? call.args.map((typed) => fromRoot(call, typed)) : undefined;
      const json = await analyzeImpact(await siteOf(call), { ...call.options, paths });
      return { json, text: impactText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Subject>(adr, {
    usage: 'verify',
    summary: "check every governed file of HEAD for text that HEAD's accepted records forbid",
    example: 'adr verify --base origin/main',
    options: [
      ['--base <ref>', 'only the lines committed since this branch left <ref>'],
      ['--staged', 'only the lines that the staged change adds'],
      FOLDER,
    ],
    async run(call) {
      const json = await verifyArchitecture(await siteOf(call), call.options);
      const notices = [...json.warnings, ...json.problems.map(problemLine)];
      return { json, text: verificationText(json), notices, code: VERIFY_EXIT[json.outcome] };
    },
  });
}
