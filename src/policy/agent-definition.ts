// An AIOX agent definition: Markdown with one YAML block.
import { parseDocument } from 'yaml';
import { usage } from '../base/failure.js';
import { SEVERITIES } from '../records/reviews.js';
import { AGENT_ID, AGENT_ID_RULE } from '../records/team.js';
import { type AgentDefinition, RESERVED_OPERATIONS } from './policy-rules.js';
import { BEHAVIORS, type Behavior, type ReviewSettings } from './review-settings.js';

const YAML_BLOCK = /^ {0,3}(`{3,}|~{3,})[ \t]*ya?ml\b[^\n]*\n(.*?)(?:^ {0,3}\1[`~]*[ \t]*$|(?!.))/gims;

const CAPABILITIES: [RegExp, string][] = [
  [/^push\b/i, 'git push'],
  [/^(create|open) (a )?(pull request|PR)/i, 'gh pr create'],
  [/^merge (a )?(pull request|PR)/i, 'gh pr merge'],
  [/^(create|publish) (a )?release/i, 'gh release create'],
];

/** A place in the YAML, which knows its own name for when it holds the wrong thing. */
class Field {
  constructor(
    readonly value: unknown,
    readonly file: string,
    readonly key = '',
  ) {}

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  wrong(expected: string): Error {
    return usage(`${this.file}: \`${this.key}\` must be ${expected}`);
  }

  at(key: string): Field {
    if (this.isSet && (typeof this.value !== 'object' || Array.isArray(this.value))) throw this.wrong('a map');
    const value = Object.entries(this.value ?? {}).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
    return new Field(value, this.file, this.key ? `${this.key}.${key}` : key);
  }

  /** `- git: local work only` names `git`, as `- git # local work only` does. */
  list(): string[] {
    return [this.value ?? []].flat().flatMap((item) => {
      if (typeof item === 'string') return item.trim().replace(/\s+/g, ' ') || [];
      if (typeof item !== 'object' || Array.isArray(item)) throw this.wrong('a list of names');
      return item && 'name' in item ? String(item.name) : Object.keys(item ?? {});
    });
  }

  flag(): boolean | undefined {
    if (!this.isSet) return undefined;
    if (!/^(true|yes|on|false|no|off)$/i.test(String(this.value))) throw this.wrong('true or false');
    return /^(true|yes|on)$/i.test(String(this.value));
  }

  number(isValid: (value: number) => boolean, expected: string): number | undefined {
    if (!this.isSet) return undefined;
    if (!isValid(Number(this.value))) throw this.wrong(expected);
    return Number(this.value);
  }
}

/** AIOX says what to do with a finding by a keyword, or by a sentence such as "Block PR creation". */
function behaviorOf(field: Field, keywordOnly: boolean): Behavior | undefined {
  if (!field.isSet) return undefined;
  const text = String(typeof field.value === 'object' ? field.at('action').value : field.value).toLowerCase();
  const keyword = text === 'document_as_debt' ? 'document_only' : BEHAVIORS.find((name) => name === text);
  if (keyword) return keyword;
  if (keywordOnly) throw field.wrong(`one of ${BEHAVIORS.join(', ')}`);
  if (/^(block|fix|halt|must)\b/.test(text)) return 'block';
  return /^(optional|ignore|skip)\b/.test(text) ? 'ignore' : 'document_only';
}

function reviewOf(integration: Field): ReviewSettings {
  const healing = integration.at('self_healing');
  const heals = healing.isSet && healing.at('enabled').flag() !== false;
  const filter = healing
    .at('severity_filter')
    .list()
    .map((name) => name.toUpperCase());
  const behaviors = SEVERITIES.flatMap((severity) => {
    const behavior =
      behaviorOf(healing.at('behavior').at(severity), true) ??
      (filter.includes(severity) ? 'auto_fix' : undefined) ??
      behaviorOf(integration.at('severity_handling').at(severity), false) ??
      behaviorOf(integration.at('quality_gate_rules').at(severity), false);
    return behavior ? [[severity, behavior === 'auto_fix' && healing.isSet && !heals ? 'block' : behavior]] : [];
  });
  const settings = {
    maxIterations: healing.at('max_iterations').number((n) => Number.isInteger(n) && n >= 0, 'a whole number'),
    timeoutMinutes: healing.at('timeout_minutes').number((n) => n > 0 && Number.isFinite(n), 'a positive number'),
    behavior: behaviors.length > 0 ? Object.fromEntries(behaviors) : undefined,
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

/** AIOX's guide writes a capability in words, such as "push to remote". */
function capability(text: string): string {
  return CAPABILITIES.find(([words]) => words.test(text))?.[1] ?? text;
}

function readYaml(markdown: string, file: string): Field | undefined {
  const text = markdown.replace(/\r\n?/g, '\n');
  const block = [...text.matchAll(YAML_BLOCK)].find((match) =>
    /^ *["']?(agent|dependencies|git_\w+|coderabbit_integration)["']? *:/m.test(match[2] ?? ''),
  );
  if (!block) return undefined;
  // Blank lines in front make the parser's line numbers those of the file.
  const document = parseDocument('\n'.repeat(text.slice(0, block.index).split('\n').length) + block[2]);
  const [error] = document.errors;
  if (error) throw usage(`${file}: ${error.message.split('\n')[0]?.replace(/:$/, '')}`);
  return new Field(document.toJS(), file);
}

/** `file` is the path to name in errors. A page with no such YAML block, as a README is, defines no agent. */
export function parseAgentDefinition(markdown: string, file: string): AgentDefinition | undefined {
  const top = readYaml(markdown, file);
  if (!top) return undefined;
  const dependencies = top.at('dependencies');
  const places = (key: string): Field[] => [top.at(key), dependencies.at(key)].filter(({ isSet }) => isSet);
  const lists = (fields: Field[], key: string): string[] => [
    ...new Set(fields.flatMap((field) => field.at(key).list())),
  ];

  const id = String(top.at('agent').at('id').value ?? file.replace(/^.*\/|\.md$/gi, ''));
  if (!AGENT_ID.test(id)) throw usage(`${file}: \`${id}\` is no valid agent id: ${AGENT_ID_RULE}`);
  const restrictions = places('git_restrictions');
  const boundaries = (
    top.at('persona').value as { responsibility_boundaries?: { branch_management?: unknown } } | undefined
  )?.responsibility_boundaries;
  if (boundaries?.branch_management)
    restrictions.push(top.at('persona').at('responsibility_boundaries').at('branch_management'));
  const permitted = places('git_permissions').flatMap((permissions) => {
    const access = permissions.at('full_access');
    const isFlag = typeof access.value !== 'object' && !String(access.value).includes(' ');
    const full = isFlag ? (access.flag() ? RESERVED_OPERATIONS : []) : access.list();
    return [...full, ...permissions.at('special_capabilities').list().map(capability)];
  });
  const [integration] = places('coderabbit_integration');
  const reviews = integration !== undefined && integration.at('enabled').flag() !== false;

  return {
    id,
    file,
    tools: dependencies.at('tools').list(),
    tasks: dependencies.at('tasks').list(),
    checklists: dependencies.at('checklists').list(),
    permitted,
    exclusive: lists(places('git_authority'), 'exclusive_operations'),
    blocked: lists(restrictions, 'blocked_operations'),
    coderabbit: reviews ? { path: integration.at('cli_path').list()[0] } : undefined,
    review: reviews ? reviewOf(integration) : undefined,
  };
}
