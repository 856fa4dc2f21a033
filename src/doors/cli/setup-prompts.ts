// `setup` at a terminal: shows the plan, and lets the person change it before they accept it.
import { intro, isCancel, log, multiselect, note, outro, select, text } from '@clack/prompts';
import { asFailure } from '../../base/failure.js';
import { withProgram } from '../../base/terminal.js';
import { safe } from '../../base/text.js';
import { CLIENTS } from '../../policy/clients/index.js';
import { type Planned, planSetup } from '../../setup/plan.js';
import type { Choices, OptionalPart } from '../../setup/proposal-rules.js';
import { planText } from '../../setup/wording.js';
import { parseAgentFlags } from '../../team/agents.js';
import type { CallContext } from '../../team/workspace.js';

const PARTS: { value: OptionalPart; label: string; key?: string }[] = [
  { value: 'reviewers', label: 'The linters as reviewers', key: 'review.reviewers' },
  { value: 'checks', label: 'The tests as checks', key: 'land.checks' },
  { value: 'install', label: 'Installing in new worktrees', key: 'worktrees.setup' },
  { value: 'regenerate', label: 'Regenerating lockfiles', key: 'land.regenerate' },
  { value: 'open', label: 'Opening shared files to every agent', key: 'open' },
  { value: 'union', label: '`merge=union` for the changelog' },
];

/** stdout is kept for the result. */
const ON_STDERR = { output: process.stderr };

/** A question that is cancelled changes nothing. */
async function changed(what: string, planned: Planned, choices: Choices): Promise<Choices> {
  if (what === 'team') {
    const line = await text({
      ...ON_STDERR,
      message: 'The team, as <id>=<path>[,<path>], with a space between agents',
      initialValue: planned.plan.agents.map(({ id, domains }) => `${id}=${safe(domains.join(','))}`).join(' '),
    });
    // A path may hold spaces, so an agent starts only where a word has an `=`.
    return isCancel(line) ? choices : { ...choices, agents: parseAgentFlags(line.split(/(?<!,\s*)\s+(?=[^\s,]*=)/)) };
  }
  if (what === 'clients') {
    const options = CLIENTS.map(({ id, title }) => ({ value: id, label: title }));
    const clients = await multiselect({
      ...ON_STDERR,
      message: 'Clients to connect',
      options,
      initialValues: planned.plan.clients,
      required: false,
    });
    return isCancel(clients) ? choices : { ...choices, clients };
  }
  const options = optionalParts(planned, choices);
  const initialValues = options.map(({ value }) => value).filter((part) => !choices.without?.includes(part));
  const kept = await multiselect({ ...ON_STDERR, message: 'What to keep', options, initialValues, required: false });
  return isCancel(kept)
    ? choices
    : { ...choices, without: options.map(({ value }) => value).filter((part) => !kept.includes(part)) };
}

function optionalParts({ plan }: Planned, { without = [] }: Choices): typeof PARTS {
  const { adds } = plan.config;
  const isProposed = (key?: string): boolean => (key ? adds.includes(key) : adds.length > 0 && plan.union.length > 0);
  return PARTS.filter(({ value, key }) => isProposed(key) || without.includes(value));
}

async function nextStep(planned: Planned, choices: Choices): Promise<string> {
  const message = 'Write the config, install the hooks, connect the clients and commit?';
  const options = [
    { value: 'accept', label: 'Yes' },
    ...(planned.plan.checks.length > 0 ? [{ value: 'rehearse', label: 'Yes, and then rehearse the checks' }] : []),
    { value: 'team', label: 'Change the team' },
    { value: 'clients', label: 'Change the clients' },
    ...(optionalParts(planned, choices).length > 0
      ? [{ value: 'parts', label: 'Leave out linters, tests, installing or sharing' }]
      : []),
    { value: 'stop', label: 'No' },
  ];
  const step = await select({ ...ON_STDERR, message, options });
  return isCancel(step) ? 'stop' : step;
}

/** Returns the plan that was accepted, if one was. */
export async function askForPlan(
  context: CallContext,
  given: Choices,
): Promise<(Planned & { rehearses: boolean }) | undefined> {
  let [choices, planned] = [given, await planSetup(context, given)];
  intro('comunicate setup', ON_STDERR);
  for (let isNew = true; ; ) {
    if (isNew) {
      note(planText(planned.plan), 'The plan', { ...ON_STDERR, format: (line) => line });
      for (const notice of planned.plan.notices) log.warn(safe(withProgram(notice, context.shell)), ON_STDERR);
    }
    const step = await nextStep(planned, choices);
    if (['accept', 'rehearse', 'stop'].includes(step)) {
      outro(step === 'stop' ? 'Nothing was changed.' : 'Setting up', ON_STDERR);
      return step === 'stop' ? undefined : { ...planned, rehearses: step === 'rehearse' };
    }
    try {
      const next = await changed(step, planned, choices);
      isNew = next !== choices;
      [choices, planned] = [next, await planSetup(context, next)];
    } catch (error) {
      isNew = false;
      log.error(safe(asFailure(error).message), ON_STDERR);
    }
  }
}
