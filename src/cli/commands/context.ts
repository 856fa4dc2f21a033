import { type Command, InvalidArgumentError } from 'commander';
import { getContext, setContext } from '../../app/teamwork/context.js';
import { quoted } from '../../core/answers/arguments.js';
import { usage } from '../../core/answers/failure.js';
import { CONTEXT_SECTIONS, type ContextSection } from '../../core/teamwork/context.js';
import { contextTable, entryText } from '../../text/teamwork.js';
import { safe } from '../../text/terminal.js';
import { answer, defineCommand, refused } from '../command.js';
import { defineGroup } from '../group.js';
import { textArgument } from '../text-argument.js';

function version(value: string): number {
  if (!/^\s*\d+\s*$/.test(value)) throw new InvalidArgumentError('Give a whole number.');
  return Number(value);
}

export function addContextCommands(program: Command): void {
  const summary = `read and write the team's shared notes, in ${CONTEXT_SECTIONS.join(', ')}`;
  const about = { name: 'context', summary, example: 'context get api-contracts' };
  const context = defineGroup(program, about, {
    usage: 'get [section] [key]',
    summary: 'list the entries, or show one in full',
    example: 'context get api-contracts "GET /users"',
    async run({ args: [section, key], workspace }) {
      const outcome = await getContext(await workspace(), { section: section as ContextSection, key });
      return answer(outcome, 'read the context', ({ entries }) => {
        if (key && entries.length === 0) throw usage(`there is no ${quoted(key)} in ${section}`);
        if (key) return { text: entries.map(entryText).join('') };
        return { text: entries.length > 0 ? contextTable(entries) : 'No entries.' };
      });
    },
  });

  defineCommand<{ baseVersion?: number }>(context, {
    usage: 'set <section> <key> <value>',
    summary: "write an entry; a value of - is read from stdin, and '' removes the entry",
    example: 'context set api-contracts "GET /users" "gives {users, nextCursor}" --base-version 2',
    options: [['--base-version <version>', 'the version that you read; leave it out for a new key', version]],
    async run({ args: [name, key = '', typed = ''], options: { baseVersion }, workspace }) {
      const section = name as ContextSection;
      const value = await textArgument(typed);
      // A pipe from a command that failed must not remove an entry.
      if (typed === '-' && value === '') throw usage('there is no text on stdin');
      const outcome = await setContext(await workspace(), { section, key, value, baseVersion });
      if (outcome.ok) {
        const { entry } = outcome;
        const state = entry.value ? `at version ${entry.version}` : 'removed';
        return { json: { entry }, text: safe(`${section} ${entry.key} is ${state}.`) };
      }
      const { violations, current } = outcome;
      const reply = refused('cannot set the context', violations);
      if (!current) return reply;
      const complaint = `${reply.complaint}\n${entryText({ section, ...current })}`;
      return { ...reply, json: { violations, current }, complaint };
    },
  });
}
