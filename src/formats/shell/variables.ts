// The environment variables that say who is acting, or whether hooks run.
import { isKnown } from '../../core/rules/effects.js';
import { MARKERS, NAME_VARIABLES, WEAK_MARKER } from '../../core/team/identity.js';
import { report, type Scope } from './scope.js';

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

/** Returns the variable's name if the change can turn hooks off. No `value` unsets it. */
function change(name: string, value: string | undefined, scope: Scope): string | undefined {
  scope.variables.set(name, value ?? '');
  // Windows reads the names in any case.
  const variable = process.platform === 'win32' ? name.toUpperCase() : name;
  noteIdentity(variable, value, scope);
  const turnsOn = /^(HUSKY|LEFTHOOK)$/.test(variable) && (value === undefined || value === '1');
  return HOOK_SWITCHES.test(variable) && !turnsOn ? variable : undefined;
}

/** A change that lasts, and so reaches the commands of later tool calls. */
export function setVariable(name: string, value: string | undefined, scope: Scope): void {
  const hookSwitch = change(name, value, scope);
  if (hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${hookSwitch}\`` });
}

/** A change for one command, which then decides whether it matters. `scope` is that command's own. */
export function setForCommand(name: string, value: string | undefined, scope: Scope): void {
  scope.hookSwitch = change(name, value, scope) ?? scope.hookSwitch;
}

/** Reports what a command that may reach the hooks has been stripped of. */
export function noteEnvironment(scope: Scope): void {
  if (scope.hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${scope.hookSwitch}\`` });
  if (scope.emptiedBy) report(scope, { kind: 'identity', how: `emptying the environment with \`${scope.emptiedBy}\`` });
}
