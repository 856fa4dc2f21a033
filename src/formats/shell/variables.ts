// The environment variables that say who is acting, or whether hooks run.
import { isKnown } from '../../core/rules/effects.js';
import { MARKERS, NAME_VARIABLES, WEAK_MARKER } from '../../core/team/identity.js';
import { locate, report, type Scope } from './scope.js';

/** What AIOX's own hook reads, beside the name that we read. */
const AIOX_NAMES = /^(AIO[XS]_(ACTIVE_|CURRENT_)?AGENT|ACTIVE_AGENT|CLAUDE_AGENT_NAME|CLAUDE_CODE_AGENT)$/;
const OURS = /^COMUNICATE_(TOKEN|ADMIN_TOKEN|REVIEW_CHILD)$/;
const HOOK_SWITCHES =
  /^(GIT_CONFIG(_\w+)?|HUSKY(_SKIP_HOOKS)?|LEFTHOOK(_EXCLUDE|_BIN|_CONFIG)?|SKIP_SIMPLE_GIT_HOOKS)$/;

function noteIdentity(variable: string, value: string | undefined, scope: Scope): void {
  const how = `${value === undefined ? 'unsetting' : 'setting'} \`${variable}\``;
  if (NAME_VARIABLES.includes(variable) || AIOX_NAMES.test(variable)) {
    report(scope, { kind: 'identity', how, name: isKnown(value) ? value : undefined });
  } else if (OURS.test(variable) || variable === WEAK_MARKER || MARKERS.includes(variable)) {
    report(scope, { kind: 'identity', how });
  }
}

/**
 * Our settings are in the repository's own config, so leaving out the user's or the system's changes nothing. Another
 * file in their place could name other hooks. For a lasting change, a later call could still write that into it.
 */
function isPlainConfig(variable: string, value: string | undefined, isLasting: boolean, scope: Scope): boolean {
  if (variable === 'GIT_CONFIG_NOSYSTEM') return true;
  if (!/^GIT_CONFIG_(GLOBAL|SYSTEM)$/.test(variable)) return false;
  if (!value || /^(\/dev\/null|nul)$/i.test(value)) return true;
  const { effects, surroundings } = scope.reading;
  const file = locate(undefined, value);
  if (isLasting || !file || /^\/(dev|proc)\//.test(file)) return false;
  const isWritten = effects.some((effect) => effect.kind === 'write' && file.startsWith(effect.path));
  return !isWritten && !/hook|include/i.test(surroundings.textOf(file));
}

/** Returns the variable's name if the change can turn hooks off. No `value` unsets it. */
function change(name: string, value: string | undefined, isLasting: boolean, scope: Scope): string | undefined {
  scope.variables.set(name, value ?? '');
  // Windows reads the names in any case.
  const variable = process.platform === 'win32' ? name.toUpperCase() : name;
  noteIdentity(variable, value, scope);
  const turnsOn = /^(HUSKY|LEFTHOOK)$/.test(variable) && (value === undefined || value === '1');
  return HOOK_SWITCHES.test(variable) && !turnsOn && !isPlainConfig(variable, value, isLasting, scope)
    ? variable
    : undefined;
}

/** A change that lasts, and so reaches the commands of later tool calls. */
export function setVariable(name: string, value: string | undefined, scope: Scope): void {
  const hookSwitch = change(name, value, true, scope);
  if (hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${hookSwitch}\`` });
}

/** A change for one command, which then decides whether it matters. `scope` is that command's own. */
export function setForCommand(name: string, value: string | undefined, scope: Scope): void {
  scope.hookSwitch = change(name, value, false, scope) ?? scope.hookSwitch;
}

/** Reports what a command that may reach the hooks has been stripped of. `folder` is where git looks for them. */
export function noteEnvironment(scope: Scope, folder?: string): void {
  if (scope.hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${scope.hookSwitch}\``, folder });
  if (scope.emptiedBy)
    report(scope, { kind: 'identity', how: `emptying the environment with \`${scope.emptiedBy}\``, folder });
}
