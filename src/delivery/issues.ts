// The issues from which `task import --github` makes tasks.
import { requireBase } from '../commits/base.js';
import { baseOf } from '../commits/fetch-base.js';
import { pushRemote } from '../git/remotes.js';
import type { GitHub } from '../github/github.js';
import type { Workspace } from '../team/workspace.js';
import { fitted } from './message-rules.js';
import { gitHubOf } from './pull-request.js';

/** Asks the repository that the base is in. Each title and body is cut to what a task can hold. */
export async function labelledIssues(workspace: Workspace, label: string): ReturnType<GitHub['issues']> {
  const base = requireBase(await baseOf(workspace));
  const { issues, strangers } = await gitHubOf(workspace, { base, remote: pushRemote(workspace.repository) }).issues(
    label,
  );
  return {
    issues: issues.map((one) => ({
      ...one,
      title: fitted(one.title, 'titleBytes'),
      body: fitted(one.body, 'textBytes'),
    })),
    strangers,
  };
}
