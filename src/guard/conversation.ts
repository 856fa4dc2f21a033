// What an agent is told without asking.

import { announceMail } from '../app/mail/messages.js';
import { whoIsActing } from '../app/team/caller.js';
import { watchBase } from '../app/work/base-watch.js';
import type { Workspace } from '../app/workspace.js';
import { identityViolation } from '../core/team/identity.js';
import { briefingText } from '../text/briefing.js';
import { refusalText } from '../text/refusal.js';
import { withProgram } from '../text/terminal.js';

export async function conversationStart(workspace: Workspace): Promise<string | undefined> {
  const { shell } = workspace;
  const actor = await whoIsActing(workspace);
  // Until there is a team, a person's own assistant has no need to hear of us.
  if (actor.kind === 'review-child' || (actor.kind === 'unidentified' && !actor.teamExists)) return undefined;
  if (actor.kind !== 'agent') {
    return refusalText('this conversation has no identity here', [identityViolation(actor, 'commit or push', shell)]);
  }
  await watchBase(workspace);
  const { briefingFor } = await import('../app/status/briefing.js');
  // The briefing shows the mail that is there already.
  await announceMail(workspace, actor.agent.id);
  return withProgram(briefingText(await briefingFor(workspace, actor.agent)), shell);
}

export async function newMail(workspace: Workspace): Promise<string | undefined> {
  const actor = await whoIsActing(workspace);
  await watchBase(workspace);
  return actor.kind === 'agent' ? announceMail(workspace, actor.agent.id) : undefined;
}
