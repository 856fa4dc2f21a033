// What a `gh` command line does, and `curl` when it speaks to GitHub's API.
import { isKnown, UNKNOWN } from '../../core/rules/effects.js';
import { graphqlOperations, restOperation } from '../github.js';
import { readOptions } from './options.js';
import { type Command, report, type Scope, subshell } from './scope.js';

const GH_COMMANDS =
  /^(alias|api|attestation|auth|browse|cache|codespace|completion|config|extension|gist|gpg-key|help|issue|label|org|pr|project|release|repo|ruleset|run|search|secret|ssh-key|status|variable|version|workflow)$/;
const VALUED =
  '-R --repo --hostname -t --title --subject -b --body -F --body-file -B --base -H --head --notes -q --jq --json';
const API_VALUED =
  '-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template -p --preview --cache --hostname -R --repo';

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
