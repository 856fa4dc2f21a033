// The requests to GitHub, by API or by MCP tool, that do what a reserved operation does.

const PUSH = 'git push';
const CREATE = 'gh pr create';
const MERGE = 'gh pr merge';
const RELEASE = 'gh release create';

const ENDPOINTS: [method: RegExp, path: RegExp, operation: string][] = [
  [/POST/, /\/pulls$/, CREATE],
  [/PUT|POST/, /\/pulls\/[^/]+\/merge(-async)?$/, MERGE],
  [/POST/, /\/releases$/, RELEASE],
  [/DELETE/, /\/git\/refs\//, `${PUSH} --delete`],
  [/POST|PATCH/, /\/git\/refs(\/|$)/, PUSH],
  [/PUT|DELETE/, /\/contents\//, PUSH],
  [/POST|PUT/, /\/(merges|merge-upstream|update-branch|rename)$/, PUSH],
];

const MUTATIONS: [name: RegExp, operation: string][] = [
  [/\b(createPullRequest|revertPullRequest)\s*\(/, CREATE],
  [/\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)\s*\(/, MERGE],
  [/\bdeleteRef\s*\(/, `${PUSH} --delete`],
  [/\b(createCommitOnBranch|createRef|updateRefs?|mergeBranch|updatePullRequestBranch)\s*\(/, PUSH],
];

const TOOLS: [name: RegExp, operation: string][] = [
  [/(^|_)(create_pull_request(_with_copilot)?|pull_request_create)$/, CREATE],
  [/(^|_)(merge_pull_request|enable_pr_auto_merge)$/, MERGE],
  [/(^|_)create_release$/, RELEASE],
  [/(^|_)(push_files|create_or_update_file|update_pull_request_branch|git_push)$/, PUSH],
  [/(^|_)git_commit$/, 'git commit'],
];

/** Other servers have tools of these names too. */
const GITHUB_ONLY_TOOLS = /(^|_)(delete_file|create_branch|create_file|update_file|update_ref)$/;

export function restOperation(method: string, endpoint: string): string[] | undefined {
  const path = `/${endpoint.split(/[?#]/, 1)[0]}`.replace(/\/$/, '');
  return ENDPOINTS.find(([verb, form]) => verb.test(method.toUpperCase()) && form.test(path))?.[2].split(' ');
}

export function graphqlOperations(query: string): string[][] {
  if (!/\bmutation\b/.test(query)) return [];
  return MUTATIONS.filter(([name]) => name.test(query)).map(([, operation]) => operation.split(' '));
}

/** `name` is the tool's full name, with its server's if the client gives that. */
export function mcpOperation(name: string, input: Record<string, unknown>): string[] | undefined {
  const plain = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
  const isGithub = /git_?hub/.test(plain) || ('owner' in input && 'repo' in input);
  const operation = isGithub && GITHUB_ONLY_TOOLS.test(plain) ? PUSH : TOOLS.find(([form]) => form.test(plain))?.[1];
  return operation?.split(' ');
}
