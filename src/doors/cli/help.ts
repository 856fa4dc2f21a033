// The first screen of `comunicate --help`: the everyday commands, then the others by topic.
import { type Command, Help } from 'commander';

const GROUPS = {
  'Every day:': 'setup run status land doctor',
  "An agent's work:": 'start claim can-edit renew release sync conflicts review handoff ship',
  'Messages, tasks and notes:': 'send inbox task context',
  'Looking on:': 'serve whoami list-agents list-claims check-health log adr',
  'Running the team (a person or the admin token):':
    'apply allow approve create-agent update-agent remove-agent rotate-token generate-token bind unbind',
  'Set-up step by step, and ways out:': 'demo init install-hooks connect store disconnect uninstall-hooks uninstall',
  'Started by agent clients:': 'mcp guard',
};

/** Call it once every command is added. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(GROUPS).join(' ').split(' ');
  const groupOf = (name: string): string | undefined =>
    Object.entries(GROUPS).find(([, names]) => names.split(' ').includes(name))?.[0];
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
