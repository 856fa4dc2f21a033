// A fake GitHub for the real `gh`. It answers by GitHub's published schema, keeps its branches in the project's bare
// `origin`, and refuses pushes to main. It runs in the test's own process, so start programs with `started`, or use the
// library. It loads only where the network has nothing but loopback: see test/real-clients/run.js.
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { ok, PROJECT } from './sandbox.js';

const interfaces = readFileSync('/proc/net/dev', 'utf8').match(/\S+(?=:)/g);
assert.equal(interfaces, ['lo'], 'the real gh must have only loopback: use `npm run test:clients`');

const TOOLS = path.join(PROJECT, 'test/tools');
const { buildSchema, graphql, GraphQLError } = createRequire(`${TOOLS}/`)('graphql');
const SDL = readFileSync(path.join(TOOLS, 'node_modules/@octokit/graphql-schema/schema.graphql'), 'utf8');
const schema = buildSchema(SDL, { assumeValid: true });

const SITE = 'http://github.localhost';
const PASSING = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const PROTECTION = `#!/bin/sh
! grep -q ' refs/heads/main$' || { echo 'GH006: Changes must be made through a pull request.'; exit 1; }
`;

function refuse(message, type = 'UNPROCESSABLE') {
  throw new GraphQLError(message, { extensions: { type } });
}

/** A connection, with GitHub's bound on a page. */
function paged(nodes) {
  return ({ first, last, after = 0 }) => {
    if (!((first ?? last) <= 100)) refuse('You must provide a `first` or `last` value of at most 100');
    const [start, end] = last ? [-last] : [Number(after), Number(after) + first];
    return { nodes: nodes.slice(start, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } };
  };
}

const authored = ({ author = 'maria', association = 'MEMBER', body = '' }) => ({
  author: { __typename: 'User', login: author },
  authorAssociation: association,
  body,
});

/** Of the repository `team/app`. A test may change `rules`, `issues` and any of `requests` as it goes. */
class FakeGitHub {
  /** Each call: `{ name, query, variables }`. */
  operations = [];
  requests = [];
  issues = [];
  /** The checks that have started, by commit. */
  checks = new Map();
  logs = [];
  /** Answers that replace the next ones: `{ status, headers, body }`, for the operation `name` if one is given. */
  faults = [];
  /** Called with each operation, before it is answered. */
  onCall = () => {};

  constructor(repo, rules) {
    this.repo = repo;
    this.bare = { team: repo.in('../origin.git') };
    /** `required` names checks, in a ruleset unless `classic`. `strict` demands that a branch is up to date. */
    this.rules = { required: [], approval: false, strict: false, queue: false, classic: false, merges: true, ...rules };
  }

  /** Gives the remote the address of `<owner>/app`. */
  host(remote, owner) {
    const address = `${SITE}/${owner}/app.git`;
    ok(this.repo.git('config', `remote.${remote}.url`, address));
    ok(this.repo.git('config', `url.${this.bare[owner].cwd}.insteadOf`, address));
  }

  /** Makes `origin` a fork, and the repository `upstream`. */
  fork(owner) {
    ok(this.repo.git('clone', '-q', '--bare', '../origin.git', '../fork.git'));
    this.bare[owner] = this.repo.in('../fork.git');
    this.host('origin', owner);
    ok(this.repo.git('remote', 'add', 'upstream', '.'));
    this.host('upstream', 'team');
    ok(this.repo.git('fetch', '-q', 'upstream'));
  }

  calls(name) {
    return this.operations.filter((one) => one.name === name);
  }

  tip(branch, owner = 'team') {
    return this.bare[owner].git('rev-parse', '-q', '--verify', `refs/heads/${branch}`).stdout.trim();
  }

  headOf(request) {
    if (request.state !== 'OPEN') return request.head;
    const head = this.tip(request.branch, request.owner);
    if (head !== request.head && request.owner !== 'team')
      this.bare.team.out(
        'fetch',
        '-q',
        this.bare[request.owner].cwd,
        `+${request.branch}:refs/pull/${request.number}/head`,
      );
    request.head = head;
    return head;
  }

  /** Reports a check on the request's head, or on a commit. With no conclusion it is running. */
  check(on, name, conclusion, log = '') {
    const commit = typeof on === 'string' ? on : this.headOf(on);
    const databaseId = this.logs.push(log);
    this.checks.set(commit, [...(this.checks.get(commit) ?? []), { name, conclusion, databaseId }]);
  }

  /** `comments` are `{ path, line, body, association, isResolved }`. An approval is dismissed by the next push. */
  review(request, state, { comments = [], ...said } = {}) {
    const id = `V${request.number}-${request.reviews.length}`;
    request.reviews.push({ id, state, commit: this.headOf(request), ...authored(said) });
    for (const { path, line, isResolved = false, ...comment } of comments)
      request.threads.push({ path, line, isResolved, comments: paged([authored({ ...said, ...comment })]) });
  }

  /** The commit that merging would make, or undefined at a conflict. */
  mergeOf(request, method = 'MERGE', message = `Merge pull request #${request.number}`) {
    const [git, base, head] = [this.bare.team, this.tip(request.base), this.headOf(request)];
    const { code, stdout } = git.git('merge-tree', '--write-tree', base, head);
    const parents = method === 'MERGE' ? ['-p', base, '-p', head] : ['-p', base];
    return code === 0 ? git.out('commit-tree', ...parents, '-m', message, stdout.trim()) : undefined;
  }

  /** What the button does, or the merge queue. */
  merge(request, method, message) {
    const mergeCommit = this.mergeOf(request, method, message);
    this.bare.team.out('update-ref', `refs/heads/${request.base}`, mergeCommit);
    Object.assign(request, { state: 'MERGED', mergeCommit, isQueued: false });
  }

  dequeue(request, reason, commit) {
    request.isQueued = false;
    request.removals.push({ id: `Q${request.removals.length}`, reason, commit });
  }

  reviewsOf(request) {
    const latest = new Map(request.reviews.map((one) => [one.author.login, one]));
    return [...latest.values()].filter(({ state, commit }) => state !== 'APPROVED' || commit === request.head);
  }

  decisionOf(request) {
    if (!this.rules.approval || request.base !== 'main') return null;
    const states = this.reviewsOf(request).flatMap((one) => (one.authorAssociation === 'NONE' ? [] : one.state));
    return ['CHANGES_REQUESTED', 'APPROVED'].find((one) => states.includes(one)) ?? 'REVIEW_REQUIRED';
  }

  statusOf(request) {
    if (request.isUnknown || request.state !== 'OPEN') return 'UNKNOWN';
    if (!this.mergeOf(request)) return 'DIRTY';
    if (request.base !== 'main') return 'CLEAN';
    if (this.rules.strict && this.bare.team.git('merge-base', '--is-ancestor', 'main', request.head).code)
      return 'BEHIND';
    const checks = this.checks.get(request.head) ?? [];
    const passes = (name) => PASSING.includes(checks.findLast((one) => one.name === name)?.conclusion);
    if (!this.rules.required.every(passes) || ![null, 'APPROVED'].includes(this.decisionOf(request))) return 'BLOCKED';
    return checks.every(({ name }) => passes(name)) ? 'CLEAN' : 'UNSTABLE';
  }

  rollup(commit, required = []) {
    const runs = (this.checks.get(commit) ?? []).map((run) => ({
      __typename: 'CheckRun',
      ...run,
      status: run.conclusion ? 'COMPLETED' : 'IN_PROGRESS',
      isRequired: required.includes(run.name),
      detailsUrl: `${SITE}/team/app/actions/runs/1/job/${run.databaseId}`,
      checkSuite: { workflowRun: { workflow: { name: 'CI' } } },
    }));
    return runs.length > 0 ? { contexts: paged(runs) } : null;
  }

  ref(branch) {
    const { required, classic, approval } = this.rules;
    if (branch !== 'main') return { rules: paged([]) };
    const protection = {
      requiredStatusCheckContexts: required,
      requiredApprovingReviewCount: Number(approval),
      requiresLinearHistory: false,
    };
    const requiredStatusChecks = required.map((context) => ({ context }));
    const rules = [
      { type: 'PULL_REQUEST' },
      {
        type: 'REQUIRED_STATUS_CHECKS',
        parameters: { __typename: 'RequiredStatusChecksParameters', requiredStatusChecks },
      },
    ];
    return classic ? { refUpdateRule: protection, rules: paged([]) } : { rules: paged(rules) };
  }

  /** `staleHead` and `isUnknown` stand for what GitHub has not worked out yet. */
  node(request) {
    const { base, mergeCommit, staleHead, removals } = request;
    const head = staleHead ?? this.headOf(request);
    let status;
    const statusOf = () => (status ??= this.statusOf(request));
    return {
      ...request,
      headRefOid: head,
      headRepository: { id: `R-${request.owner}` },
      baseRefName: base,
      baseRef: {
        ...this.ref(base),
        target: () => ({ __typename: 'Commit', statusCheckRollup: this.rollup(this.tip(base)) }),
      },
      mergeCommit: mergeCommit && { oid: mergeCommit },
      mergeStateStatus: statusOf,
      mergeable: () => ({ UNKNOWN: 'UNKNOWN', DIRTY: 'CONFLICTING' })[statusOf()] ?? 'MERGEABLE',
      reviewDecision: this.decisionOf(request),
      autoMergeRequest: request.hasAutoMerge ? { enabledAt: new Date().toISOString() } : null,
      isMergeQueueEnabled: this.rules.queue && base === 'main',
      isInMergeQueue: request.isQueued,
      latestOpinionatedReviews: paged(this.reviewsOf(request)),
      reviewThreads: paged(request.threads),
      statusCheckRollup: this.rollup(head, base === 'main' ? this.rules.required : []),
      timelineItems: paged(
        removals.map((one) => ({
          __typename: 'RemovedFromMergeQueueEvent',
          ...one,
          beforeCommit: one.commit && { statusCheckRollup: this.rollup(one.commit) },
        })),
      ),
    };
  }

  repository({ owner, name }) {
    if (!this.bare[owner] || name !== 'app')
      refuse(`Could not resolve to a Repository '${owner}/${name}'.`, 'NOT_FOUND');
    const labelled = (label) => this.issues.filter(({ labels }) => labels.includes(label));
    return {
      id: `R-${owner}`,
      mergeCommitAllowed: this.rules.merges,
      squashMergeAllowed: true,
      ref: ({ qualifiedName }) => this.ref(qualifiedName.replace('refs/heads/', '')),
      pullRequest: ({ number }) =>
        this.node(this.requests[number - 1] ?? refuse('Could not resolve to a PullRequest.', 'NOT_FOUND')),
      pullRequests: ({ headRefName, states, ...page }) =>
        paged(
          this.requests
            .filter((one) => one.branch === headRefName && states.includes(one.state))
            .map((one) => this.node(one)),
        )(page),
      label: ({ name }) =>
        labelled(name).length === 0
          ? null
          : {
              issues: ({ states, ...page }) =>
                paged(
                  labelled(name)
                    .filter(({ state = 'OPEN' }) => states.includes(state))
                    .map((one) => ({ ...one, ...authored(one), url: `${SITE}/team/app/issues/${one.number}` })),
                )(page),
            },
    };
  }

  create({ repositoryId, headRepositoryId = repositoryId, headRefName, baseRefName: base, title, body, draft }) {
    const [owner, branch] = [headRepositoryId.slice(2), headRefName.split(':').at(-1)];
    if (repositoryId !== 'R-team') refuse('This fake takes pull requests only in team/app');
    if (!this.tip(branch, owner) || !this.tip(base)) refuse("Head sha can't be blank, Base sha can't be blank");
    if (this.requests.some((one) => one.state === 'OPEN' && one.owner === owner && one.branch === branch))
      refuse(`A pull request already exists for ${owner}:${branch}.`);
    const number = this.requests.length + 1;
    const named = {
      id: `PR${number}`,
      number,
      url: `${SITE}/team/app/pull/${number}`,
      owner,
      branch,
      base,
      title,
      body,
    };
    this.requests.push({
      ...named,
      state: 'OPEN',
      isDraft: draft,
      isQueued: false,
      reviews: [],
      threads: [],
      removals: [],
    });
    return { pullRequest: this.node(this.requests.at(-1)) };
  }

  requireMergeable(request, expectedHeadOid) {
    if (expectedHeadOid && expectedHeadOid !== this.headOf(request))
      refuse('Head branch was modified. Review and try the merge again.');
    if (request.isDraft || !['CLEAN', 'UNSTABLE'].includes(this.statusOf(request)))
      refuse('Pull Request is not mergeable');
  }

  root() {
    const on =
      (change) =>
      ({ input }) => {
        const request = this.requests.find(({ id }) => id === (input.pullRequestId ?? input.id));
        if (request?.state !== 'OPEN') refuse('The pull request is not open');
        change(request, input);
        return { pullRequest: this.node(request) };
      };
    const set = (fields) => on((request) => Object.assign(request, fields));
    return {
      repository: (name) => this.repository(name),
      createPullRequest: ({ input }) => this.create(input),
      updatePullRequest: on((request, { body = request.body, baseRefName: base = request.base }) =>
        Object.assign(request, { body, base }),
      ),
      closePullRequest: set({ state: 'CLOSED', isQueued: false }),
      convertPullRequestToDraft: set({ isDraft: true }),
      markPullRequestReadyForReview: set({ isDraft: false }),
      disablePullRequestAutoMerge: set({ hasAutoMerge: false }),
      dequeuePullRequest: on((request) =>
        request.isQueued ? this.dequeue(request, 'manual') : refuse('It is not queued'),
      ),
      enqueuePullRequest: on((request, { expectedHeadOid }) => {
        this.requireMergeable(request, expectedHeadOid);
        request.isQueued = true;
      }),
      mergePullRequest: on((request, { expectedHeadOid, mergeMethod, commitHeadline, commitBody }) => {
        this.requireMergeable(request, expectedHeadOid);
        if (this.rules.queue) refuse('Changes must be made through the merge queue');
        if (mergeMethod === 'MERGE' && !this.rules.merges) refuse('Merge commits are not allowed on this repository.');
        this.merge(request, mergeMethod, `${commitHeadline}\n\n${commitBody}`);
      }),
    };
  }

  async answer(request) {
    const { query = '', variables } = request.method === 'POST' ? await json(request) : {};
    const operation = { name: /^(?:query|mutation) (\w+)/.exec(query)?.[1] ?? request.url, query, variables };
    this.operations.push(operation);
    await this.onCall(operation);
    const fault = this.faults.findIndex(({ name = operation.name }) => name === operation.name);
    if (fault >= 0) return this.faults.splice(fault, 1)[0];
    const [, job] = /\/repos\/team\/app\/actions\/jobs\/(\d+)\/logs$/.exec(request.url) ?? [];
    if (job) return { status: 302, headers: { location: `/logs/${job}` } };
    const log = this.logs[/^\/logs\/(\d+)$/.exec(request.url)?.[1] - 1];
    if (log) return { headers: { 'content-type': 'text/plain' }, body: log };
    if (!query) return { status: 404, body: { message: 'Not Found' } };
    const { data, errors } = await graphql({
      schema,
      source: query,
      rootValue: this.root(),
      variableValues: variables,
    });
    return { body: { data, errors: errors?.map(({ message, extensions }) => ({ message, type: extensions.type })) } };
  }
}

/** Hosts the project of `repo`, a person's shell with a remote. A shell reaches it `with(github.env)`. */
export async function fakeGitHub(repo, rules) {
  const github = new FakeGitHub(repo, rules);
  const { HOME, PATH } = repo.env;
  github.host('origin', 'team');
  const hook = 'hooks/pre-receive';
  chmodSync(github.bare.team.write({ [hook]: PROTECTION }).path(hook), 0o755);
  repo.in(HOME).write({ '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${HOME}/github.sock\n` });
  mkdirSync(`${HOME}/gh-bin`);
  symlinkSync(path.join(PROJECT, 'test/real-clients/tools/conda/bin/gh'), `${HOME}/gh-bin/gh`);
  github.env = {
    PATH: `${HOME}/gh-bin:${PATH}`,
    GH_HOST: 'github.localhost',
    GH_TOKEN: 'fake',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
  };
  const server = createServer(async (request, response) => {
    const { status = 200, headers, body = '' } = await github.answer(request);
    response.writeHead(status, { 'content-type': 'application/json', connection: 'close', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(`${HOME}/github.sock`).unref(), 'listening');
  return github;
}
