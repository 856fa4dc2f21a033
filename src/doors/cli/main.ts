import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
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
import { arrangeHelp } from './help.js';

const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));

const program = new Command('comunicate')
  .description(description)
  .version(version)
  .option('--json', 'print one JSON document')
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .addHelpText('after', '\nExit codes: 0 done or allowed, 1 refused, 2 bad usage or config, 3 could not decide.');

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
];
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
