// Which reserved operation a call to GitHub amounts to, whether it is made by `gh`, `curl` or an MCP tool.

import { isKnown, UNKNOWN } from '../effects.js';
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

function restOperation(method: string, endpoint: string): string[] | undefined {
  const path = `/${endpoint.split(/[?#]/, 1)[0]}`.replace(/\/$/, '');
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
  const isGithub = /git_?hub/.test(plain) || ('owner' in input && 'repo' in input);
  const operation = isGithub && GITHUB_ONLY_TOOLS.test(plain) ? PUSH : TOOLS.find(([form]) => form.test(plain))?.[1];
  return operation?.split(' ');
}

function readRequest(method: string, endpoint: string, body: string, scope: Scope): void {
  const isGraphql = /(^|\/)graphql$/.test(endpoint);
  const operations = isGraphql ? graphqlOperations(body) : [restOperation(method, endpoint) ?? []];
  for (const words of operations) if (words.length > 0) report(scope, { kind: 'run', words, remote: true });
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

export function readGh({ words, input }: Command, scope: Scope): void {
  const args = words.slice(1);
  const given = readOptions(args, { valued: VALUED });
  const [group, typed, ...rest] = given.operands;
  const { aliases, surroundings } = scope.reading;
  if (!group || given.has('--help')) {
    report(scope, { kind: 'run', words: ['gh'] });
    return;
  }
  if (!isKnown(group) || (/^(pr|release)$/.test(group) && typed?.includes(UNKNOWN))) {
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
  if (name === 'pr revert') report(scope, { kind: 'run', words: ['gh', 'pr', 'create'] });
  if (
    name === 'pr update-branch' ||
    (name === 'repo sync' && rest.length > 0) ||
    (name === 'repo create' && given.has('--push'))
  ) {
    report(scope, { kind: 'run', words: ['git', 'push'], remote: true });
  }
}
