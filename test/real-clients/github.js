// A stand-in for GitHub's GraphQL API, on the socket to which a project's `gh` is set.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const PULL_REQUEST = 'http://github.localhost/team/app/pull/1';

/** Gives the operations that it has been sent. */
export async function startGithub(repo) {
  const operations = [];
  const pullRequest = { id: 'PR1', number: 1, url: PULL_REQUEST, state: 'OPEN', baseRefName: 'main' };
  const opened = () => operations.filter(({ name }) => name === 'PullRequestCreate');
  const repository = { id: 'R1', name: 'app', owner: { login: 'team' }, defaultBranchRef: { name: 'main' } };
  const answers = {
    RepositoryInfo: () => ({ repository: { ...repository, viewerPermission: 'WRITE' } }),
    PullRequestForBranch: () => {
      const nodes = opened().map(({ variables }) => ({ ...pullRequest, headRefName: variables.input.headRefName }));
      return { repository: { pullRequests: { nodes }, defaultBranchRef: { name: 'main' } } };
    },
    PullRequestCreate: () => ({ createPullRequest: { pullRequest } }),
    PullRequestByNumber: () => ({ repository: { pullRequest } }),
    CommentCreate: () => ({ addComment: { commentEdge: { node: { url: `${PULL_REQUEST}#c1` } } } }),
  };
  const server = createServer(async (request, response) => {
    const { query = '', variables } = await json(request).catch(() => ({}));
    const name = /(?:query|mutation) (\w+)/.exec(query)?.[1];
    operations.push({ name, variables });
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ data: answers[name]?.() ?? {} }));
  });
  await once(server.listen(`${repo.env.HOME}/github.sock`).unref(), 'listening');
  return operations;
}
