// Which reserved operation a call to GitHub or GitLab amounts to, whether it is made by `gh`, `glab`, `curl` or an MCP tool.

import { isKnown, UNKNOWN } from '../effects.js';
import type { ParsedOptions } from './options.js';
import { readOptions } from './options.js';
import { type Command, report, type Scope, subshell } from './scope.js';

const GH_COMMANDS =
  /^(alias|api|attestation|auth|browse|cache|codespace|completion|config|extension|gist|gpg-key|help|issue|label|org|pr|project|release|repo|ruleset|run|search|secret|ssh-key|status|variable|version|workflow)$/;
const VALUED =
  '-R --repo --hostname -t --title --subject -b --body -F --body-file -B --base -H --head --notes -q --jq --json';
const API_VALUED =
  '-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template -p --preview --cache --hostname -R --repo';

const PUSH = 'git push';
const CREATE = 'gh pr create';
const MERGE = 'gh pr merge';
const RELEASE = 'gh release create';
const DELETE = `${PUSH} --delete`;

/** Commands that do what a reserved one does, when given one of `flags` if any are listed. An approval lets work merge. */
const LIKE_COMMANDS: [command: RegExp, operations: string[], flags?: string[]][] = [
  [/^gh pr revert$|^glab mr (create|new|for|new-for|create-for)$/, [CREATE]],
  [/^gh stack merge$|^glab mr (merge|accept|approve)$/, [MERGE]],
  [/^gh pr review$/, [MERGE], ['--approve', '-a']],
  [/^gh stack (submit|link)$|^glab stack sync$/, [CREATE, PUSH]],
  [/^gh (pr update-branch|stack (push|sync))$|^glab mr rebase$/, [PUSH]],
  [/^gh repo create$|^glab mr (create|new)$/, [PUSH], ['--push']],
  [/^gh pr close$/, [DELETE], ['--delete-branch', '-d']],
  [/^gh release delete$/, [DELETE], ['--cleanup-tag']],
  [/^glab release (create|new)$/, [RELEASE]],
];

const ENDPOINTS: [method: RegExp, path: RegExp, operation: string][] = [
  [/POST/, /\/(pulls|merge_requests)$/, CREATE],
  [/PUT|POST/, /\/(pulls|merge_requests)\/[^/]+\/(merge(-async)?|approve)$/, MERGE],
  [/POST/, /\/releases$/, RELEASE],
  [/DELETE/, /\/(git\/refs|repository\/(branches|tags))\//, DELETE],
  [/POST|PUT|DELETE/, /\/repository\/(branches|tags|commits|files)(\/|$)/, PUSH],
  [/POST|PATCH/, /\/git\/refs(\/|$)/, PUSH],
  [/PUT|DELETE/, /\/contents\//, PUSH],
  [/POST|PUT/, /\/(merges|merge-upstream|update-branch|rebase|rename)$/, PUSH],
];

const MUTATIONS: [name: RegExp, operation: string][] = [
  [/\b(createPullRequest|revertPullRequest)\s*\(/, CREATE],
  [/\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)\s*\(/, MERGE],
  [/\b(add|submit)PullRequestReview\s*\([\s\S]*\bAPPROVE\b/, MERGE],
  [/\bdeleteRef\s*\(/, DELETE],
  [/\b(createCommitOnBranch|createRef|updateRefs?|mergeBranch|updatePullRequestBranch)\s*\(/, PUSH],
];

const TOOLS: [name: RegExp, operation: string][] = [
  [/(^|_)(create_(pull|merge)_request(_with_copilot)?|pull_request_create)$/, CREATE],
  [/(^|_)(merge_(pull|merge)_request|(?<!un)approve_merge_request|enable_pr_auto_merge)$/, MERGE],
  [/(^|_)create_release$/, RELEASE],
  [/(^|_)(push_files|create_or_update_file|update_pull_request_branch|git_push)$/, PUSH],
  [/(^|_)git_commit$/, 'git commit'],
];

/** Other servers have tools of these names too. */
const GITHUB_ONLY_TOOLS = /(^|_)(delete_file|create_branch|create_file|update_file|update_ref)$/;

function restOperation(method: string, endpoint: string, body: string): string[] | undefined {
  const path = `/${endpoint.split(/[?#]/, 1)[0]}`.replace(/\/$/, '');
  if (/\/pulls\/[^/]+\/reviews/.test(path) && /\bAPPROVE\b/.test(body)) return MERGE.split(' ');
  return ENDPOINTS.find(([verb, form]) => verb.test(method.toUpperCase()) && form.test(path))?.[2].split(' ');
}

function graphqlOperations(query: string): string[][] {
  if (!/\bmutation\b/.test(query)) return [];
  return MUTATIONS.filter(([name]) => name.test(query)).map(([, operation]) => operation.split(' '));
}

/** `name` is the tool's full name, with its server's if the client gives that. */
export function mcpOperation(name: string, input: Record<string, unknown>): string[] | undefined {
  const plain = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
  if (/pull_request_review/.test(plain) && input.event === 'APPROVE') return MERGE.split(' ');
  const isGithub = /git_?hub/.test(plain) || ('owner' in input && 'repo' in input);
  const operation = isGithub && GITHUB_ONLY_TOOLS.test(plain) ? PUSH : TOOLS.find(([form]) => form.test(plain))?.[1];
  return operation?.split(' ');
}

function readRequest(method: string, endpoint: string, body: string, scope: Scope): void {
  const isGraphql = /(^|\/)graphql$/.test(endpoint);
  const operations = isGraphql ? graphqlOperations(body) : [restOperation(method, endpoint, body) ?? []];
  const via = `${method.toUpperCase()} ${endpoint.split(/[?#]/, 1)[0]}`;
  for (const words of operations) if (words.length > 0) report(scope, { kind: 'run', words, remote: true, via });
  const hidden = isGraphql
    ? !body.includes('{')
    : method.toUpperCase() !== 'GET' && (endpoint === UNKNOWN || !isKnown(method));
  if (hidden) report(scope, { kind: 'unreadable', why: "its request to GitHub's API is known only when it runs" });
}

function readApi(args: string[], input: string | undefined, scope: Scope): void {
  const given = readOptions(args, { valued: API_VALUED });
  const sent = given.values('-f', '--raw-field', '-F', '--field', '--input');
  const method = given.values('-X', '--method').at(-1)?.replace(/^=/, '') ?? (sent.length > 0 ? 'POST' : 'GET');
  readRequest(method, given.operands[1] ?? '', [...sent, input].join('\n'), scope);
}

export function readCurl({ words, input }: Command, scope: Scope): void {
  const url = words.find((word) => /^(https?:\/\/)?api\.github\.com\//.test(word));
  if (!url) return;
  const data = ['-d', '--data', '--data-raw', '--data-binary', '--json'];
  const given = readOptions(words.slice(1), { valued: `-X --request -H -u -o ${data.join(' ')}` });
  const method = given.values('-X', '--request').at(-1) ?? (given.has(...data) ? 'POST' : 'GET');
  readRequest(method, url, [...given.values(...data), input].join('\n'), scope);
}

function reportLike(command: string, given: ParsedOptions, scope: Scope): void {
  for (const [form, operations, flags] of LIKE_COMMANDS) {
    if (!form.test(command) || (flags && !given.has(...flags))) continue;
    const via = flags ? `${command} ${flags[0]}` : command;
    for (const operation of operations) report(scope, { kind: 'run', words: operation.split(' '), remote: true, via });
  }
}

export function readGlab({ words, input }: Command, scope: Scope): void {
  const given = readOptions(words.slice(1), { valued: VALUED });
  const [group = '', action = ''] = given.has('--help') ? [] : given.operands;
  report(scope, { kind: 'run', words: ['glab', group, action, ...words.slice(1)] });
  if (!isKnown(group) || (/^(mr|release|stack)$/.test(group) && !isKnown(action)))
    report(scope, { kind: 'unreadable', why: "glab's subcommand is known only when it runs" });
  if (group === 'api') readApi(words.slice(1), input, scope);
  reportLike(`glab ${group} ${action}`, given, scope);
}

export function readGh({ words, input }: Command, scope: Scope): void {
  const args = words.slice(1);
  // Elsewhere `--comment` is a plain flag.
  const given = readOptions(args, { valued: args.includes('close') ? `${VALUED} -c --comment` : VALUED });
  const [group, typed, ...rest] = given.operands;
  const { aliases, surroundings } = scope.reading;
  if (!group || given.has('--help')) {
    report(scope, { kind: 'run', words: ['gh'] });
    return;
  }
  if (!isKnown(group) || (/^(pr|release|stack)$/.test(group) && typed?.includes(UNKNOWN))) {
    report(scope, { kind: 'unreadable', why: "gh's subcommand is known only when it runs" });
    return;
  }
  const alias = GH_COMMANDS.test(group) ? undefined : (aliases.get(`gh ${group}`) ?? surroundings.ghAlias(group));
  if (alias) {
    const parameters = args.slice(args.indexOf(group) + 1);
    scope.reading.script(
      alias.startsWith('!') ? alias.slice(1) : `gh ${alias} "$@"`,
      'bash',
      subshell(scope, { parameters }),
    );
    return;
  }

  const action = typed === 'new' ? 'create' : (typed ?? '');
  report(scope, { kind: 'run', words: ['gh', group, action, ...rest, ...given.options.map(({ name }) => name)] });
  const name = `${group} ${action}`;
  if (group === 'api') readApi(args, input, scope);
  if (name === 'alias set' && rest[1]) aliases.set(`gh ${rest[0]}`, (given.has('-s', '--shell') ? '!' : '') + rest[1]);
  if (name === 'repo sync' && rest.length > 0)
    report(scope, { kind: 'run', words: PUSH.split(' '), remote: true, via: 'gh repo sync' });
  reportLike(`gh ${name}`, given, scope);
}
