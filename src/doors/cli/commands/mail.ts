import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import type { Outcome } from '../../../base/refusal.js';
import { counted, pathList } from '../../../base/text.js';
import type { InboxPage } from '../../../mail/inbox.js';
import { clearRead, inbox, inboxOf, send, waitForMessages } from '../../../mail/operations.js';
import { dismiss } from '../../../person/operations.js';
import { MESSAGE_TYPES, PRIORITIES } from '../../../records/messages.js';
import { messageText } from '../../../tasks/wording.js';
import { answer, type Call, defineCommand, textArgument } from '../command.js';

const MESSAGES_SHOWN = 50;

interface InboxOptions {
  peek?: boolean;
  all?: boolean;
  limit?: number;
  search?: string;
  thread?: string;
  wait?: number;
  clear?: boolean;
  dismiss?: string;
  agent?: string;
}

function fetchMail({ options, perform }: Call<InboxOptions>): Promise<Outcome<InboxPage>> {
  const { peek, all, limit = MESSAGES_SHOWN, search, thread, wait, agent } = options;
  if (search === '' || thread === '') throw usage('`--search` and `--thread` need a value');
  const reading = { markAsRead: !peek, limit };
  if (wait === undefined) return agent ? perform(inboxOf, reading) : perform(inbox, reading);
  if (all || search || thread || agent) throw usage('`--wait` goes only with `--peek` and `--limit`');
  return perform(waitForMessages, reading);
}

export function addMailCommands(program: Command): void {
  defineCommand(program, {
    usage: 'send <to> <text>',
    summary: "send a message to an agent, to role:<role>, to '*', or to person; a text of - is read from stdin",
    example: 'send backend "May I have src/types/api.ts?" --type assistance_request --priority high',
    options: [
      ['--type <type>', `${MESSAGE_TYPES.join(', ')} (default text)`],
      ['--priority <priority>', `${PRIORITIES.join(', ')} (default normal)`],
      ['--reply-to <id>', 'the message that this answers'],
    ],
    async run({ args: [, typed = ''], perform }) {
      const outcome = await perform(send, { text: await textArgument(typed) });
      return answer(outcome, 'send', ({ id, recipients, notAllowed }) => ({
        text: `Sent ${id} to ${recipients.join(', ')}.`,
        notices: notAllowed && [
          `a reply does not allow ${pathList(notAllowed)}, so the request stays: \`comunicate status\` shows how to allow or dismiss it`,
        ],
      }));
    },
  });

  defineCommand<InboxOptions>(program, {
    usage: 'inbox',
    summary: 'read your unread messages, most urgent first',
    example: 'inbox --search pagination',
    options: [
      ['--peek', 'leave them unread'],
      ['--all', 'show read ones too, newest first'],
      ['--limit <count>', `how many at most (default ${MESSAGES_SHOWN})`, Number],
      ['--search <text>', 'find text in all your mail, the archive too; marks nothing'],
      ['--thread <id>', 'show one thread, sent and received; marks nothing'],
      ['--wait <seconds>', 'wait this long for a message', Number],
      ['--clear', 'only move read messages to the archive'],
      ['--dismiss <id>', 'only take a request off "Needs you", unanswered, or send an approval back (admin)'],
      ['--agent <id>', "look into this agent's inbox; marks nothing (admin)"],
    ],
    async run(call) {
      const { options, perform } = call;
      const { json: _, ...given } = options;
      const alone = ['clear', 'dismiss'].find((flag) => flag in given);
      if (alone && Object.keys(given).length > 1) throw usage(`\`--${alone}\` goes with no other option`);
      if (options.dismiss !== undefined) {
        return answer(await perform(dismiss), 'dismiss it', ({ id }) => `Dismissed ${id}.`);
      }
      if (options.clear) {
        return answer(await perform(clearRead), 'clear mail', ({ cleared }) => [
          `Moved ${counted(cleared, 'read message')} to the archive.`,
        ]);
      }
      const [outcome, now] = [await fetchMail(call), await call.now()];
      return answer(outcome, 'read mail', ({ messages, unread }) => {
        const left = unread > 0 ? [`${counted(unread, 'message')} still unread.`] : [];
        const shown = messages.length > 0 ? messages.map((one) => messageText(one, now)) : ['No messages.'];
        return { text: [...shown, ...left].join('\n\n') };
      });
    },
  });
}
