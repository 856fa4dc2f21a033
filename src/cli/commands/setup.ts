import type { Command } from 'commander';
import kleur from 'kleur';
import type { DemoEvent } from '../../app/demo/stage.js';
import { demoText } from '../../text/demo.js';
import { safe } from '../../text/terminal.js';
import { answer, defineCommand } from '../command.js';

export function addSetupCommands(program: Command): void {
  defineCommand(program, {
    usage: 'init',
    summary: 'make the store, a starter config and the admin token',
    example: 'init',
    async run({ visit }) {
      const { initialise } = await import('../../app/setup/setup.js');
      const outcome = await initialise(visit());
      const start = visit().shell.program;
      return answer(outcome, 'run `init` again', ({ adminToken, created, store, notices }) => ({
        notices,
        text: [
          created && `Wrote ${created}.`,
          `The store is ${adminToken ? '' : 'already '}at ${safe(store)}.`,
          adminToken && `Admin token, shown only now: ${kleur.bold(adminToken)}`,
          adminToken && `\nNext:\n  ${start} install-hooks\n  ${start} create-agent backend --domain src/api`,
        ]
          .filter(Boolean)
          .join('\n'),
      }));
    },
  });

  defineCommand(program, {
    usage: 'apply',
    summary: 'check the config and put it in force',
    example: 'apply',
    async run({ visit }) {
      const { applyPolicy } = await import('../../app/setup/setup.js');
      return answer(await applyPolicy(visit()), 'apply the config', ({ sources, notices }) => ({
        notices,
        text: `In force: ${sources.length > 0 ? safe(sources.join(', ')) : 'the defaults, since there is no config'}.`,
      }));
    },
  });

  defineCommand(program, {
    usage: 'demo',
    summary: 'watch the guard at work in a temporary repository',
    example: 'demo',
    async run({ options }) {
      const { playDemo } = await import('../../app/demo/index.js');
      const events: DemoEvent[] = [];
      await playDemo(process.env, (event) => (options.json ? events.push(event) : console.log(demoText(event))));
      return {
        json: { events },
        text: '\nThat was real git with the real hooks. The temporary repository is gone again.',
      };
    },
  });
}
