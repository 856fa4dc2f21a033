import type { Command } from 'commander';
import kleur from 'kleur';
import { safe } from '../../../base/text.js';
import { land } from '../../../delivery/operations.js';
import { landText } from '../../../delivery/wording.js';
import type { DemoEvent } from '../../../setup/demo/stage.js';
import { apply, init, uninstall } from '../../../setup/operations.js';
import type { Planned } from '../../../setup/plan.js';
import { demoText, planText, setUpText, uninstalledText } from '../../../setup/wording.js';
import { parseAgentFlags } from '../../../team/agents.js';
import { perform } from '../../perform.js';
import {
  answer,
  type Call,
  defineCommand,
  EXIT,
  onProgress,
  print,
  type Reply,
  repeated,
  stopSignal,
} from '../command.js';

interface SetupOptions {
  yes?: boolean;
  agent?: string[];
  client?: string[];
}

/** As `land --dry-run`. */
async function rehearse({ context, workspace }: Call<SetupOptions>, signal: AbortSignal): Promise<Reply> {
  const outcome = await perform(land, await workspace(), { dryRun: true }, { signal, onProgress });
  return answer(outcome, 'rehearse the checks', (report) => ({
    text: `\n${landText(report, context().shell)}`,
    code: report.stopped ? EXIT.undecided : EXIT.done,
  }));
}

async function setUp(call: Call<SetupOptions>): Promise<Reply> {
  const { context, options } = call;
  const { shell, evidence } = context();
  const choices = {
    agents: options.agent && parseAgentFlags(options.agent),
    clients: options.client?.flatMap((names) => names.toLowerCase().split(/\s*,\s*/)).filter((name) => name !== 'none'),
  };
  const asks = evidence.atTerminal && !options.yes && !options.json;
  const planned: (Planned & { rehearses?: boolean }) | undefined = asks
    ? await (await import('../setup-prompts.js')).askForPlan(context(), choices)
    : await (await import('../../../setup/plan.js')).planSetup(context(), choices);
  if (!planned) return { code: EXIT.refused };
  const { plan } = planned;
  if (!asks && !options.yes) {
    const text = `${planText(plan)}\n\nNothing was changed. To take this plan, add --yes.`;
    return { json: { ...plan, applied: false }, text, notices: plan.notices };
  }
  const { acceptPlan } = await import('../../../setup/accept.js');
  const signal = stopSignal();
  const reply = answer(await acceptPlan(context(), planned, signal), 'set up the project', (done) => ({
    notices: done.notices.filter((notice) => !asks || !plan.notices.includes(notice)),
    text: `${asks ? '' : `${planText(done)}\n\n`}${setUpText(done, shell)}`,
    code: done.doctor.healthy ? EXIT.done : EXIT.refused,
  }));
  if (!planned.rehearses || reply.code !== EXIT.done || signal.aborted) return reply;
  print(reply, false, context());
  return rehearse(call, signal);
}

export function addSetupCommands(program: Command): void {
  defineCommand<SetupOptions>(program, {
    usage: 'setup',
    summary: 'propose a team for this project, then write the config, install, connect and commit',
    example: 'setup --yes --client claude --agent api=src/api,src/models --agent web=src/web',
    options: [
      ['-y, --yes', 'take the plan without asking'],
      ['--agent <id=paths>', 'an agent and its domains, in place of the proposed team; repeat for more', repeated],
      ['--client <client>', 'a client to connect, or `none`, in place of those found; repeat for more', repeated],
    ],
    run: setUp,
  });

  defineCommand(program, {
    usage: 'uninstall',
    summary: 'take the hooks, client files and bindings out of every worktree',
    example: 'uninstall',
    async run({ context }) {
      return answer(await perform(uninstall, context()), 'uninstall', (done) => ({
        text: uninstalledText(done),
        code: done.complete ? EXIT.done : EXIT.undecided,
      }));
    },
  });

  defineCommand(program, {
    usage: 'init',
    summary: 'make the store, a starter config and the admin token',
    example: 'init',
    async run({ context }) {
      const outcome = await perform(init, context());
      const start = context().shell.program;
      return answer(outcome, 'run `init` again', ({ adminToken, created, store }) => [
        created && `Wrote ${created}.`,
        `The store is ${adminToken ? '' : 'already '}at ${safe(store)}.`,
        adminToken && `Admin token, shown only now: ${kleur.bold(adminToken)}`,
        adminToken && `\nNext:\n  ${start} install-hooks\n  ${start} create-agent backend --domain src/api`,
      ]);
    },
  });

  defineCommand(program, {
    usage: 'apply',
    summary: 'check the config and put it in force',
    example: 'apply',
    run: async ({ context }) =>
      answer(await perform(apply, context()), 'apply the config', ({ sources }) => [
        `In force: ${safe(sources.join(', ')) || 'the defaults, since there is no config'}.`,
      ]),
  });

  defineCommand(program, {
    usage: 'demo',
    summary: 'watch the guard at work in a temporary repository',
    example: 'demo',
    async run({ options }) {
      const { playDemo } = await import('../../../setup/demo/scenes.js');
      const events: DemoEvent[] = [];
      await playDemo(process.env, (event) => (options.json ? events.push(event) : console.log(demoText(event))));
      return {
        json: { events },
        text: '\nThat was real git with the real hooks. The temporary repository is gone again.',
      };
    },
  });
}
