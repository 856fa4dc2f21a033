// `task import --github`: a task for each open issue with a label.
import type { Outcome } from '../base/refusal.js';
import { quoted, shortList } from '../base/text.js';
import { requireBase } from '../commits/base.js';
import { baseOf } from '../commits/fetch-base.js';
import { pushRemote } from '../git/remotes.js';
import { importTasks } from '../tasks/import.js';
import type { Imported } from '../tasks/import-rules.js';
import type { Workspace } from '../team/workspace.js';
import { gitHubOf } from './pull-request.js';

const NAMED = 20;

/** Asks the repository that the base is in. */
export async function importIssues(workspace: Workspace, label: string): Promise<Outcome<Imported>> {
  const base = requireBase(await baseOf(workspace));
  const gitHub = gitHubOf(workspace, { base, remote: pushRemote(workspace.repository) });
  const { issues, strangers } = await gitHub.issues(label);
  const items = issues.map(({ number, url, title, body }) => ({ title, description: body, issue: { number, url } }));
  const outcome = await importTasks(workspace, items);
  if (!outcome.ok) return outcome;
  const left = shortList(
    strangers.map(({ number }) => `#${number}`),
    NAMED,
  );
  if (left) outcome.notices.push(`left out, since no member or collaborator wrote them: ${left}`);
  if (!left && issues.length === 0) outcome.notices.push(`no open issue has the label ${quoted(label)}`);
  return outcome;
}
