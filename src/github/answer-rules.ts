// Reads what GitHub answers: why a call failed, and the state of a pull request.
import { maskAddresses } from '../base/masking-rules.js';
import { clipped } from '../base/text.js';

const LONGEST_CAUSE = 300;
const NO_LOGIN = 4;

/** `busy` passes by itself. `no-access` needs a person. `refused` is GitHub's answer to this one call. */
export interface GitHubTrouble {
  kind: 'busy' | 'no-access' | 'refused';
  cause: string;
  /** When GitHub wants to be asked again. */
  retryAt?: number;
}

export interface GitHubCheck {
  name: string;
  /** `halted` is a check that was cancelled, could not start, or waits for somebody's approval. */
  state: 'passed' | 'running' | 'failed' | 'halted';
  isRequired: boolean;
  url?: string;
  /** What the check says of itself. */
  summary?: string;
  /** For a job of GitHub Actions, which has a log. */
  jobId?: number;
}

export interface Review {
  id: string;
  author: string;
  body: string;
}

export interface RequestState {
  id: string;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  isDraft: boolean;
  head: string;
  base: string;
  mergeCommit?: string;
  status: string;
  hasConflict: boolean;
  reviewDecision?: string;
  /** The standing reviews of members and collaborators that ask for changes. */
  objections: Review[];
  checks: GitHubCheck[];
  /** The checks of the newest commit of its base. */
  baseChecks: GitHubCheck[];
  /** The required checks that have not started. */
  missing: string[];
  hasAutoMerge: boolean;
  hasQueue: boolean;
  isQueued: boolean;
  /** The last time that it left the merge queue, with the checks that had run there. */
  removal?: { id: string; reason: string; checks: GitHubCheck[] };
}

export interface Page<Node> {
  nodes: Node[];
  pageInfo?: { hasNextPage: boolean; endCursor: string };
}

export interface Authored {
  author: { login: string } | null;
  authorAssociation: string;
  body: string;
}

/** A `CheckRun` or a `StatusContext`. */
export interface CheckNode {
  name: string;
  isRequired?: boolean;
  status?: string;
  conclusion?: string | null;
  state?: string;
  databaseId?: number;
  link?: string | null;
  summary?: string | null;
  checkSuite?: { workflowRun: { workflow: { name: string } } | null };
}

export interface RulesNode {
  refUpdateRule: {
    requiredStatusCheckContexts: string[] | null;
    requiredApprovingReviewCount: number | null;
    requiresLinearHistory: boolean;
  } | null;
  rules: Page<{ type: string; parameters: { requiredStatusChecks?: { context: string }[] } | null }> | null;
}

type Rollup = { contexts: Page<CheckNode> } | null;

export interface RequestNode {
  id: string;
  state: RequestState['state'];
  isDraft: boolean;
  headRefOid: string;
  baseRefName: string;
  baseRef: (RulesNode & { target?: { statusCheckRollup: Rollup } | null }) | null;
  mergeCommit: { oid: string } | null;
  mergeable: string;
  mergeStateStatus: string;
  reviewDecision: string | null;
  autoMergeRequest: object | null;
  isMergeQueueEnabled: boolean;
  isInMergeQueue: boolean;
  latestOpinionatedReviews: Page<Authored & { id: string; state: string }> | null;
  statusCheckRollup: Rollup;
  timelineItems: Page<{ id: string; reason: string | null; beforeCommit: { statusCheckRollup: Rollup } | null }>;
}

const oneLine = (text: string): string => clipped(maskAddresses(text).replace(/\s+/g, ' ').trim(), LONGEST_CAUSE);

/** Splits what `gh api --include` prints: `HTTP/2.0 200 OK`, the headers, an empty line and the body. */
export function httpAnswer(stdout: string): { code: number; header(name: string): number; body: string } {
  const [whole = '', code = 0, headers = ''] = /^HTTP\/\S+ (\d+).*\r?\n((?:[^\r\n]+\r?\n)*)\r?\n/.exec(stdout) ?? [];
  const header = (name: string): number => Number(new RegExp(`^${name}: *(\\d+)`, 'im').exec(headers)?.[1]);
  return { code: Number(code), header, body: stdout.slice(whole.length) };
}

/** Why `gh api` failed. It exits 1 for every cause but a missing login, and a used-up GraphQL limit comes as HTTP 200. */
export function troubleOf(printed: { status: number; stdout: string; stderr: string }, now: number): GitHubTrouble {
  const { code, header, body } = httpAnswer(printed.stdout);
  const cause = oneLine(printed.stderr.replace(/^gh: /gm, ''));
  if (printed.status === NO_LOGIN || code === 401) return { kind: 'no-access', cause: '`gh` is signed out' };
  if (code === 429 || /rate.limit|submitted too quickly/i.test(cause) || /"type": *"RATE_LIMIT/.test(body)) {
    const reset = header('x-ratelimit-remaining') === 0 && header('x-ratelimit-reset') * 1000;
    const retryAt = now + header('retry-after') * 1000 || reset || now + 60_000;
    return { kind: 'busy', cause: "GitHub's rate limit is reached", retryAt };
  }
  const isUnreached = code === 0 && /connect|dial |time(d )?out|EOF|TLS|lookup/i.test(cause);
  if (isUnreached || code >= 500 || /^Something went wrong/.test(cause))
    return { kind: 'busy', cause: `GitHub did not answer: ${cause}` };
  return code === 200
    ? { kind: 'refused', cause: `GitHub refused: ${cause}` }
    : { kind: 'no-access', cause: `\`gh\` failed: ${cause}` };
}

/** Anybody can write on a public repository, and an agent may take words for orders. */
export function isByMember({ authorAssociation }: Pick<Authored, 'authorAssociation'>): boolean {
  return ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(authorAssociation);
}

function checkState({ status, conclusion, state }: CheckNode): GitHubCheck['state'] {
  const result = state ?? conclusion ?? '';
  if (['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(result)) return 'passed';
  if (['FAILURE', 'ERROR', 'TIMED_OUT'].includes(result)) return 'failed';
  return status === 'COMPLETED' || status === 'WAITING' ? 'halted' : 'running';
}

/** Of a job that ran again, the rollup keeps every run. Only the newest counts. */
function checksOf(rollup: Rollup | undefined): GitHubCheck[] {
  const oldestFirst = (rollup?.contexts.nodes ?? []).toSorted((a, b) => (a.databaseId ?? 0) - (b.databaseId ?? 0));
  const newest = new Map(oldestFirst.map((one) => [`${one.checkSuite?.workflowRun?.workflow.name}/${one.name}`, one]));
  return [...newest.values()].map((node) => ({
    name: node.name,
    state: checkState(node),
    isRequired: node.isRequired === true,
    url: node.link ?? undefined,
    summary: node.summary ?? undefined,
    jobId: node.checkSuite?.workflowRun ? node.databaseId : undefined,
  }));
}

/** Branch protection and rulesets both apply. */
export function branchRules(ref: RulesNode | null): { required: string[]; needsRequest: boolean; isLinear: boolean } {
  const [classic, rules] = [ref?.refUpdateRule, ref?.rules?.nodes ?? []];
  const has = (...types: string[]): boolean => rules.some(({ type }) => types.includes(type));
  const required = [
    ...(classic?.requiredStatusCheckContexts ?? []),
    ...rules.flatMap(({ parameters }) => parameters?.requiredStatusChecks?.map(({ context }) => context) ?? []),
  ];
  return {
    required: [...new Set(required)],
    needsRequest:
      required.length > 0 ||
      has('PULL_REQUEST', 'MERGE_QUEUE') ||
      typeof classic?.requiredApprovingReviewCount === 'number',
    isLinear: classic?.requiresLinearHistory === true || has('REQUIRED_LINEAR_HISTORY'),
  };
}

export function requestState(node: RequestNode): RequestState {
  const { required } = branchRules(node.baseRef);
  const checks = checksOf(node.statusCheckRollup);
  const [removal] = node.timelineItems.nodes;
  return {
    id: node.id,
    state: node.state,
    isDraft: node.isDraft,
    head: node.headRefOid,
    base: node.baseRefName,
    mergeCommit: node.mergeCommit?.oid,
    status: node.mergeStateStatus,
    hasConflict: node.mergeable === 'CONFLICTING' || node.mergeStateStatus === 'DIRTY',
    reviewDecision: node.reviewDecision ?? undefined,
    objections: (node.latestOpinionatedReviews?.nodes ?? [])
      .filter((one) => one.state === 'CHANGES_REQUESTED' && isByMember(one))
      .map(({ id, author, body }) => ({ id, author: author?.login ?? 'ghost', body })),
    checks,
    baseChecks: checksOf(node.baseRef?.target?.statusCheckRollup),
    missing: required.filter((name) => !checks.some((one) => one.name === name)),
    hasAutoMerge: node.autoMergeRequest !== null,
    hasQueue: node.isMergeQueueEnabled,
    isQueued: node.isInMergeQueue,
    removal: removal && {
      id: removal.id,
      reason: oneLine(removal.reason ?? 'no reason given'),
      checks: checksOf(removal.beforeCommit?.statusCheckRollup),
    },
  };
}

/** A job's log without its times, up to its last error: what follows is the runner's cleaning up. */
export function jobOutput(log: string): string {
  const lines = log.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, '').split(/\r?\n/);
  const last = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return (last < 0 ? lines : lines.slice(0, last + 1)).join('\n');
}
