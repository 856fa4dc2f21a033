import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { STATUSES } from '../../../decisions/decision.js';
import { analyzeImpact, getAdr, listAdrs, validateAdrs, verifyArchitecture } from '../../../decisions/operations.js';
import type { DecisionSite } from '../../../decisions/read.js';
import {
  detailText,
  impactText,
  listText,
  problemLine,
  validationText,
  verificationText,
} from '../../../decisions/wording.js';
import { repositoryPath } from '../../../git/typed-path.js';
import { type Call, defineCommand, defineGroup, EXIT } from '../command.js';

interface Folder {
  adrDirectory?: string;
}

const FOLDER: [string, string] = ['--adr-directory <path>', "the records' folder, relative to the root"];
const VERIFY_EXIT = { violation: EXIT.refused, unknown: EXIT.undecided, pass: EXIT.done, 'not-applicable': EXIT.done };

/** Opens no store, so these commands work in CI and while a database is down. */
async function siteOf({ context, options }: Call<Folder>): Promise<DecisionSite & { cwd: string }> {
  const { repository, clone, shell, cwd } = context();
  // In a fresh clone no policy is in force, and `verify` must not pass for want of the folder that the config names.
  const { policy } = clone.hasPolicy()
    ? clone.policy()
    : await (await import('../../../team/definitions.js')).compileSources(repository);
  return { repository, policy, shell, cwd, adrDirectory: options.adrDirectory };
}

export function addDecisionCommands(program: Command): void {
  const summary = 'read, validate and check architecture decision records';
  const adr = defineGroup(program, { name: 'adr', summary, example: 'adr impact --staged' });

  defineCommand<Folder>(adr, {
    usage: 'list [word...]',
    summary: 'list the records, or those that hold every word',
    example: 'adr list database --status accepted',
    options: [['--status <status>', `only ${STATUSES.join(', ')}`, (typed) => typed.toLowerCase()], FOLDER],
    async run(call) {
      const json = await call.perform(listAdrs, { query: call.args.join(' ') }, await siteOf(call));
      return { json, text: listText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'show <record>',
    summary: 'print a record, by id, number or path, with its rules and relationships',
    example: 'adr show 7',
    options: [FOLDER],
    async run(call) {
      const [[typed = ''], site] = [call.args, await siteOf(call)];
      const name = /[\\/]/.test(typed) && existsSync(typed) ? repositoryPath(site.repository, site.cwd, typed) : typed;
      const json = await call.perform(getAdr, { name }, site);
      return { json, text: detailText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'validate',
    summary: 'find unreadable records and rules, duplicate numbers, broken links and supersession faults',
    example: 'adr validate',
    options: [FOLDER],
    async run(call) {
      const json = await call.perform(validateAdrs, {}, await siteOf(call));
      return { json, text: validationText(json), code: json.valid ? EXIT.done : EXIT.refused };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'impact [path...]',
    summary: 'name the records that govern some paths; with none, all that is not committed',
    example: 'adr impact --base origin/main',
    options: [
      ['--base <ref>', 'all that changed since this branch left <ref>, committed or not'],
      ['--staged', 'the staged change'],
      FOLDER,
    ],
    async run(call) {
      const paths = call.args.length > 0 ? call.args : undefined;
      const json = await call.perform(analyzeImpact, { paths }, await siteOf(call));
      return { json, text: impactText(json), notices: json.problems.map(problemLine) };
    },
  });

  defineCommand<Folder>(adr, {
    usage: 'verify',
    summary: "check every governed file of HEAD for text that HEAD's accepted records forbid",
    example: 'adr verify --base origin/main',
    options: [
      ['--base <ref>', 'only the lines committed since this branch left <ref>'],
      ['--staged', 'only the lines that the staged change adds'],
      FOLDER,
    ],
    async run(call) {
      const json = await call.perform(verifyArchitecture, {}, await siteOf(call));
      const notices = [...json.warnings, ...json.problems.map(problemLine)];
      return { json, text: verificationText(json), notices, code: VERIFY_EXIT[json.outcome] };
    },
  });
}
