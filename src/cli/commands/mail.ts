import type { Command } from 'commander';
import { clearRead, type InboxPage, type InboxRequest, readInbox, readInboxOf } from '../../app/mail/inbox.js';
import { sendMessage } from '../../app/mail/send.js';
import { waitForMessages } from '../../app/mail/waiting.js';
import { dismissNeed } from '../../app/person/needs.js';
import type { Workspace } from '../../app/workspace.js';
import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { MESSAGE_TYPES, type MessageType, PRIORITIES, type Priority } from '../../core/mail/messages.js';
import { messageText } from '../../text/teamwork.js';
import { answer, defineCommand, positiveNumber } from '../command.js';
import { textArgument } from '../text-argument.js';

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

function fetchMail(workspace: Workspace, options: InboxOptions): Promise<Outcome<InboxPage>> {
  const { peek, all, limit = MESSAGES_SHOWN, search, thread, wait, agent } = options;
  if (search === '' || thread === '') throw usage('`--search` and `--thread` need a value');
  const request: InboxRequest = { markAsRead: !peek, includeRead: all, limit, search, threadId: thread };
  if (wait === undefined) return agent ? readInboxOf(workspace, agent, request) : readInbox(workspace, request);
  if (all || search || thread || agent) throw usage('`--wait` goes only with `--peek` and `--limit`');
  return waitForMessages(workspace, { timeoutSeconds: wait, limit, markAsRead: !peek });
}

export function addMailCommands(program: Command): void {
  defineCommand<{ type?: MessageType; priority?: Priority; replyTo?: string }>(program, {
    usage: 'send <to> <text>',
    summary: "send a message to an agent, to role:<role>, to '*', or to person; a text of - is read from stdin",
    example: 'send backend "May I have src/types/api.ts?" --type assistance_request --priority high',
    options: [
      ['--type <type>', `${MESSAGE_TYPES.join(', ')} (default text)`],
      ['--priority <priority>', `${PRIORITIES.join(', ')} (default normal)`],
      ['--reply-to <id>', 'the message that this answers'],
    ],
    async run({ args: [to = '', typed = ''], options: { type, priority, replyTo }, workspace }) {
      const text = await textArgument(typed);
      const outcome = await sendMessage(await workspace(), { to, text, type, priority, replyTo });
      return answer(outcome, 'send', ({ id, recipients }) => ({ text: `Sent ${id} to ${recipients.join(', ')}.` }));
    },
  });

  defineCommand<InboxOptions>(program, {
    usage: 'inbox',
    summary: 'read your unread messages, most urgent first',
    example: 'inbox --search pagination',
    options: [
      ['--peek', 'leave them unread'],
      ['--all', 'show read ones too, newest first'],
      ['--limit <count>', `how many at most (default ${MESSAGES_SHOWN})`, positiveNumber],
      ['--search <text>', 'find text in all your mail, the archive too; marks nothing'],
      ['--thread <id>', 'show one thread, sent and received; marks nothing'],
      ['--wait <seconds>', 'wait this long for a message', positiveNumber],
      ['--clear', 'only move read messages to the archive'],
      ['--dismiss <id>', 'only take a request or an approval off "Needs you", unanswered (admin)'],
      ['--agent <id>', "look into this agent's inbox; marks nothing (admin)"],
    ],
    async run({ options, workspace }) {
      const { json: _, ...given } = options;
      const alone = ['clear', 'dismiss'].find((flag) => flag in given);
      if (alone && Object.keys(given).length > 1) throw usage(`\`--${alone}\` goes with no other option`);
      if (options.dismiss !== undefined) {
        return answer(await dismissNeed(await workspace(), options.dismiss), 'dismiss it', ({ id }) => ({
          text: `Dismissed ${id}.`,
        }));
      }
      if (options.clear) {
        return answer(await clearRead(await workspace()), 'clear mail', ({ cleared }) => ({
          text: `Moved ${counted(cleared, 'read message')} to the archive.`,
        }));
      }
      const opened = await workspace();
      const outcome = await fetchMail(opened, options);
      // The mail is marked as read by now, so nothing may keep it from being shown.
      const now = await opened.store.now().catch(Date.now);
      return answer(outcome, 'read mail', ({ messages, unread }) => {
        const left = unread > 0 ? [`${counted(unread, 'message')} still unread.`] : [];
        const shown = messages.length > 0 ? messages.map((one) => messageText(one, now)) : ['No messages.'];
        return { text: [...shown, ...left].join('\n\n') };
      });
    },
  });
}
