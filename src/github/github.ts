// All that comunicate asks of GitHub, and does there. It never approves, arms auto-merge, or overrides a rule.
import { badValue } from '../base/failure.js';
import { quoted } from '../base/text.js';
import { addressesOf } from '../git/remotes.js';
import type { GitPlace } from '../git/run.js';
import { type HostedRepository, hostedRepository, isSameRepository, type RequestAddress } from './address-rules.js';
import type { Authored, CheckNode, Page, RequestNode, RequestState, RulesNode } from './answer-rules.js';
import { branchRules, isByMember, jobOutput, requestState } from './answer-rules.js';
import { Gh, notGitHub, type Variables } from './gh.js';

/** More would not fit on a command line in Windows. */
const REQUESTS_IN_A_QUERY = 100;

const MORE = 'pageInfo { hasNextPage endCursor }';
const AUTHORED = 'author { login } authorAssociation body';
const REVIEWS = `${MORE} nodes { id state ${AUTHORED} }`;
const RULES = `refUpdateRule { requiredStatusCheckContexts requiredApprovingReviewCount requiresLinearHistory }
  rules(first: 100) { nodes { type parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } }`;
const CHECK = `fragment Check on StatusCheckRollupContext {
  ... on CheckRun { name status conclusion databaseId link: detailsUrl summary checkSuite { workflowRun { workflow { name } } } }
  ... on StatusContext { name: context state link: targetUrl summary: description } }`;
const ROLLUP = 'statusCheckRollup { contexts(first: 100) { nodes { ...Check } } }';
const ARMED = 'isQueued: isInMergeQueue autoMerge: autoMergeRequest { enabledAt }';
const REQUEST = `fragment Request on PullRequest {
  id state isDraft headRefOid baseRefName mergeCommit { oid } mergeable mergeStateStatus
  baseRef { ${RULES} target { ... on Commit { ${ROLLUP} } } }
  reviewDecision autoMergeRequest { enabledAt } isMergeQueueEnabled isInMergeQueue
  latestOpinionatedReviews(first: 100) { ${REVIEWS} }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) { nodes { ... on RemovedFromMergeQueueEvent {
    id reason beforeCommit { ${ROLLUP} } } } } }`;

const checksOf = (number: number, after = ''): string =>
  `statusCheckRollup { contexts(first: 100${after}) { ${MORE} nodes { ...Check
    ... on RequirableByPullRequest { isRequired(pullRequestNumber: ${number}) } } } }`;
const repositoryField = ({ owner, name }: HostedRepository): string =>
  `repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)})`;

/** The changes that need only the request's id: the mutation, and what it calls that id. */
const CHANGES = {
  close: ['closePullRequest', 'pullRequestId'],
  draft: ['convertPullRequestToDraft', 'pullRequestId'],
  undraft: ['markPullRequestReadyForReview', 'pullRequestId'],
  disarm: ['disablePullRequestAutoMerge', 'pullRequestId'],
  dequeue: ['dequeuePullRequest', 'id'],
};

export interface OpenRequest {
  id: string;
  url: string;
  body: string;
  base: string;
  isDraft: boolean;
  isQueued: boolean;
  hasAutoMerge: boolean;
}

type Armed = Pick<OpenRequest, 'id' | 'isQueued'> & { autoMerge: object | null };

export interface LineComment {
  path: string;
  line?: number;
  author: string;
  body: string;
}

export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
}

export function hostedAt(place: GitPlace, remote: string, forPush = false): HostedRepository {
  const hosted = addressesOf(place, remote, { forPush }).map(hostedRepository).find(Boolean);
  if (!hosted) throw notGitHub(`the remote \`${remote}\` is not there`);
  return hosted;
}

async function allNodes<Node>(
  next: (after?: string) => Promise<Page<Node> | null | undefined>,
  first?: Page<Node>,
): Promise<Node[]> {
  const nodes: Node[] = [];
  for (let page = first ?? (await next()); page; page = await next(page.pageInfo.endCursor)) {
    nodes.push(...page.nodes);
    if (!page.pageInfo?.hasNextPage) break;
  }
  return nodes;
}

/** One repository. Each method throws a `GitHubFailure`. */
export class GitHub {
  private readonly gh: Gh;

  constructor(
    place: GitPlace,
    readonly repository: HostedRepository,
    signal?: AbortSignal,
  ) {
    this.gh = new Gh(place, repository.host, signal);
  }

  private async read<Data>(head: string, fields: string, variables?: Variables, of = this.repository): Promise<Data> {
    const query = `query ${head} { ${repositoryField(of)} { ${fields} } } ${fields.includes('...Check') ? CHECK : ''}`;
    return (await this.gh.graphql<{ repository: Data }>(query, variables)).repository;
  }

  private async nextOf<Data>(name: string, request: RequestAddress, fields: string, after?: string): Promise<Data> {
    const inRequest = `pullRequest(number: ${request.number}) { ${fields} }`;
    return (await this.read<{ pullRequest: Data }>(`${name}($after: String)`, inRequest, { after }, request))
      .pullRequest;
  }

  private async withEveryPage(request: RequestAddress, node: RequestNode): Promise<RequestState> {
    const [checks, reviews] = [node.statusCheckRollup?.contexts, node.latestOpinionatedReviews];
    const next = (fields: string, after?: string) => this.nextOf<RequestNode>('NextPage', request, fields, after);
    const [moreChecks, moreReviews] = [
      checksOf(request.number, ', after: $after'),
      `latestOpinionatedReviews(first: 100, after: $after) { ${REVIEWS} }`,
    ];
    if (checks)
      checks.nodes = await allNodes<CheckNode>(
        async (after) => (await next(moreChecks, after)).statusCheckRollup?.contexts,
        checks,
      );
    if (reviews)
      reviews.nodes = await allNodes(
        async (after) => (await next(moreReviews, after)).latestOpinionatedReviews,
        reviews,
      );
    return requestState(node);
  }

  /** The state of requests anywhere on this host, in one query. One that GitHub cannot find is undefined. */
  async states(requests: RequestAddress[]): Promise<(RequestState | undefined)[]> {
    const states: (RequestState | undefined)[] = [];
    while (states.length < requests.length) {
      const some = requests.slice(states.length, states.length + REQUESTS_IN_A_QUERY);
      const fields = some.map(
        (one, at) =>
          `r${at}: ${repositoryField(one)} { pullRequest(number: ${one.number}) { ...Request ${checksOf(one.number)} } }`,
      );
      type Data = Record<string, { pullRequest: RequestNode | null } | null>;
      const query = `query Requests { ${fields.join(' ')} } ${REQUEST} ${CHECK}`;
      const data = await this.gh.graphql<Data>(query, {}, { mayLack: true });
      for (const [at, one] of some.entries()) {
        const node = data[`r${at}`]?.pullRequest;
        states.push(node ? await this.withEveryPage(one, node) : undefined);
      }
    }
    return states;
  }

  private async idOf(repository: HostedRepository): Promise<string> {
    return (await this.read<{ id: string }>('RepositoryId', 'id', {}, repository)).id;
  }

  /** The open request of a branch in `source`. Other forks may have branches of that name. */
  async find(source: HostedRepository, branch: string): Promise<OpenRequest | undefined> {
    type Node = OpenRequest & Armed & { headRepository: { id: string } | null };
    const fields = `pullRequests(headRefName: $branch, states: [OPEN], first: 100, after: $after) { ${MORE} nodes {
      id url body base: baseRefName isDraft ${ARMED} headRepository { id } } }`;
    const head = 'RequestOfBranch($branch: String!, $after: String)';
    const open = await allNodes(
      async (after) => (await this.read<{ pullRequests: Page<Node> }>(head, fields, { branch, after })).pullRequests,
    );
    const id = open.length > 0 && (await this.idOf(source));
    const found = open.find(({ headRepository }) => headRepository?.id === id);
    return found && { ...found, hasAutoMerge: found.autoMerge !== null };
  }

  /** Naming the fork by its id is what lets an organisation's fork work. */
  async open(
    source: HostedRepository,
    { branch, ...fields }: { branch: string; base: string; title: string; body: string; draft: boolean },
  ): Promise<{ id: string; url: string }> {
    const isFork = !isSameRepository(source, this.repository);
    const { createPullRequest } = await this.gh.graphql<{ createPullRequest: { pullRequest: OpenRequest } }>(
      `mutation Open($target: ID!, $source: ID, $head: String!, $base: String!, $title: String!, $body: String, $draft: Boolean) {
        createPullRequest(input: { repositoryId: $target, headRepositoryId: $source, headRefName: $head, baseRefName: $base,
          title: $title, body: $body, draft: $draft, maintainerCanModify: false }) { pullRequest { id url } } }`,
      {
        ...fields,
        target: await this.idOf(this.repository),
        source: isFork ? await this.idOf(source) : undefined,
        head: isFork ? `${source.owner}:${branch}` : branch,
      },
    );
    return createPullRequest.pullRequest;
  }

  async edit(id: string, fields: { base?: string; body?: string }): Promise<void> {
    await this.gh.graphql(
      `mutation Edit($id: ID!, $base: String, $body: String) {
        updatePullRequest(input: { pullRequestId: $id, baseRefName: $base, body: $body }) { clientMutationId } }`,
      { id, ...fields },
    );
  }

  async change(id: string, change: keyof typeof CHANGES): Promise<void> {
    const [mutation, key] = CHANGES[change];
    await this.gh.graphql(`mutation Change($id: ID!) { ${mutation}(input: { ${key}: $id }) { clientMutationId } }`, {
      id,
    });
  }

  /** Keeps GitHub from merging the request by itself. Auto-merge cannot be turned off in the merge queue. */
  async standDown({
    id,
    isQueued,
    hasAutoMerge,
  }: Pick<OpenRequest, 'id' | 'isQueued' | 'hasAutoMerge'>): Promise<void> {
    if (isQueued || hasAutoMerge) await this.change(id, isQueued ? 'dequeue' : 'disarm');
  }

  /** Like `standDown`, for a request whose state is not known. Returns false if it is merged already. */
  async takeBack({ number }: RequestAddress): Promise<boolean> {
    type Data = { pullRequest: Armed & Pick<RequestState, 'state'> };
    const { pullRequest } = await this.read<Data>('Armed', `pullRequest(number: ${number}) { id state ${ARMED} }`);
    if (pullRequest.state === 'OPEN')
      await this.standDown({ ...pullRequest, hasAutoMerge: pullRequest.autoMerge !== null });
    return pullRequest.state !== 'MERGED';
  }

  /** Merges only if the request is still at `head`. Returns the commit that was made, and the branch that gained it. */
  async merge(id: string, head: string, method: string, message: string): Promise<{ commit?: string; into: string }> {
    const [headline, ...rest] = message.split('\n');
    const { mergePullRequest } = await this.gh.graphql<{ mergePullRequest: { pullRequest: RequestNode } }>(
      `mutation Merge($id: ID!, $head: GitObjectID!, $method: PullRequestMergeMethod!, $headline: String, $body: String) {
        mergePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head, mergeMethod: $method,
          commitHeadline: $headline, commitBody: $body }) { pullRequest { baseRefName mergeCommit { oid } } } }`,
      { id, head, method: method.toUpperCase(), headline, body: rest.join('\n').trim() },
    );
    const { mergeCommit, baseRefName } = mergePullRequest.pullRequest;
    return { commit: mergeCommit?.oid, into: baseRefName };
  }

  async enqueue(id: string, head: string): Promise<void> {
    await this.gh.graphql(
      `mutation Enqueue($id: ID!, $head: GitObjectID!) {
        enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId } }`,
      { id, head },
    );
  }

  /** What members and collaborators wrote in the conversations that are not resolved. */
  async lineComments(request: RequestAddress): Promise<LineComment[]> {
    type Thread = { isResolved: boolean; path: string; line?: number; originalLine?: number; comments: Page<Authored> };
    const fields = `reviewThreads(first: 100, after: $after) { ${MORE} nodes {
      isResolved path line originalLine comments(first: 100) { nodes { ${AUTHORED} } } } }`;
    const threads = await allNodes(
      async (after) =>
        (await this.nextOf<{ reviewThreads: Page<Thread> }>('Threads', request, fields, after)).reviewThreads,
    );
    return threads.flatMap(({ isResolved, path, line, originalLine, comments }) =>
      (isResolved ? [] : comments.nodes).filter(isByMember).map(({ author, body }) => ({
        path,
        line: line ?? originalLine ?? undefined,
        author: author?.login ?? 'ghost',
        body,
      })),
    );
  }

  /** Unlike `gh run view --log-failed`, this works while the run's other jobs go on. */
  async jobLog({ owner, name }: HostedRepository, jobId: number): Promise<string> {
    return jobOutput(await this.gh.text(`repos/${owner}/${name}/actions/jobs/${jobId}/logs`));
  }

  /** Whether the branch takes only pull requests, and whether those must be squashed. */
  async rulesOf(branch: string): Promise<{ needsRequest: boolean; mustSquash: boolean }> {
    type Data = { mergeCommitAllowed: boolean; squashMergeAllowed: boolean; ref: RulesNode | null };
    const fields = `mergeCommitAllowed squashMergeAllowed ref(qualifiedName: $ref) { ${RULES} }`;
    const data = await this.read<Data>('Rules($ref: String!)', fields, { ref: `refs/heads/${branch}` });
    const { needsRequest, isLinear } = branchRules(data.ref);
    return { needsRequest, mustSquash: data.squashMergeAllowed && (isLinear || !data.mergeCommitAllowed) };
  }

  /**
   * The open issues with a label, oldest first, and never a pull request. Of a stranger's issue only the address is
   * given: a template can set a label, and an author can rewrite an issue after it got one.
   */
  async issues(label: string): Promise<{ issues: Issue[]; strangers: Pick<Issue, 'number' | 'url'>[] }> {
    type Data = { label: { issues: Page<Issue & Pick<Authored, 'authorAssociation'>> } | null };
    const fields = `label(name: $label) { issues(states: [OPEN], first: 100, after: $after,
      orderBy: { field: CREATED_AT, direction: ASC }) { ${MORE} nodes { number url title body authorAssociation } } }`;
    const all = await allNodes(async (after) => {
      const data = await this.read<Data>('Issues($label: String!, $after: String)', fields, { label, after });
      const { owner, name } = this.repository;
      if (!data.label) throw badValue('github', `${owner}/${name} has no label ${quoted(label)}`);
      return data.label.issues;
    });
    return {
      issues: all.filter(isByMember).map(({ number, url, title, body }) => ({ number, url, title, body })),
      strangers: all.filter((one) => !isByMember(one)).map(({ number, url }) => ({ number, url })),
    };
  }
}
