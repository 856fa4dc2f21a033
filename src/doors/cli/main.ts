// The door for the command line.
import { readFileSync } from 'node:fs';
import { Command, CommanderError, Help } from 'commander';
import { errorCode, usage } from '../../base/failure.js';
import { chooseColour } from '../../base/terminal.js';
import { packageFile } from '../../git/program.js';
import { EXIT, failed, print } from './command.js';
import { addBranchCommands } from './commands/branches.js';
import { addClaimCommands } from './commands/claims.js';
import { addClientCommands } from './commands/clients.js';
import { addDecisionCommands } from './commands/decisions.js';
import { addInstallCommands } from './commands/install.js';
import { addMailCommands } from './commands/mail.js';
import { addPersonCommands } from './commands/person.js';
import { addReviewCommands } from './commands/review.js';
import { addSetupCommands } from './commands/setup.js';
import { addContextCommands, addTaskCommands } from './commands/tasks.js';
import { addTeamCommands } from './commands/team.js';
import { addWorkCommands } from './commands/work.js';

/** The first screen of `comunicate --help`: the everyday commands, then the others by topic. */
const HELP_GROUPS = {
  'Every day:': 'setup work report run status land doctor',
  "An agent's work:": 'start claim can-edit renew release sync conflicts review handoff ship',
  'Messages, tasks and notes:': 'send inbox task context',
  'Looking on:': 'serve whoami list-agents list-claims check-health log adr',
  'Running the team (a person or the admin token):':
    'apply allow approve create-agent update-agent remove-agent rotate-token generate-token bind unbind',
  'Set-up step by step, and ways out:': 'demo init install-hooks connect store disconnect uninstall-hooks uninstall',
  'Started by agent clients:': 'mcp guard',
};

const ADDERS = [
  addSetupCommands,
  addInstallCommands,
  addTeamCommands,
  addPersonCommands,
  addDecisionCommands,
  addBranchCommands,
  addClaimCommands,
  addMailCommands,
  addTaskCommands,
  addContextCommands,
  addReviewCommands,
  addClientCommands,
  addWorkCommands,
];

/** Call this once every command is added. */
function arrangeHelp(program: Command): void {
  const order = Object.values(HELP_GROUPS).join(' ').split(' ');
  const groupOf = (name: string): string | undefined =>
    Object.entries(HELP_GROUPS).find(([, names]) => names.split(' ').includes(name))?.[0];
  const rank = (command: Command): number => order.indexOf(command.name()) + 1 || order.length + 1;
  for (const command of program.commands) command.helpGroup(groupOf(command.name()) ?? 'More:');
  program.commandsGroup('More:').helpCommand(true);
  program.configureHelp({
    visibleCommands: (parent) => new Help().visibleCommands(parent).sort((a, b) => rank(a) - rank(b)),
    // Commander would order the groups by when their first commands were added.
    groupItems: (_added, visible, group) => new Help().groupItems(visible, visible, group),
    subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', ''),
  });
}

const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));

const program = new Command('comunicate')
  .description(description)
  .version(version)
  .option('--json', 'print one JSON document')
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .addHelpText('after', '\nExit codes: 0 done or allowed, 1 refused, 2 bad usage or config, 3 could not decide.');
for (const add of ADDERS) add(program);
arrangeHelp(program);

chooseColour(process.env, process.stdout.isTTY && process.stderr.isTTY);
// A reader such as `head` may leave early.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? undefined : EXIT.undecided));

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) print(failed(error), false);
  else if (error.code === 'commander.help' && error.exitCode !== 0) process.exitCode = EXIT.usage;
  else if (error.exitCode !== 0) {
    const named = program.commands.find((command) => command.name() === process.argv[2])?.name();
    const message = error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    print(
      failed(usage(message, `see \`comunicate ${named ? `${named} ` : ''}--help\``)),
      process.argv.includes('--json'),
    );
  }
});
