// The operations as methods. An operation's exported name is its method's name, and is public for ever.
import { asFailure, usage } from '../../base/failure.js';
import { settingValue } from '../../base/text.js';
import * as branches from '../../branches/operations.js';
import * as claims from '../../claims/operations.js';
import * as decisions from '../../decisions/operations.js';
import * as delivery from '../../delivery/operations.js';
import * as gates from '../../gates/operations.js';
import * as mail from '../../mail/operations.js';
import * as person from '../../person/operations.js';
import * as review from '../../review/operations.js';
import * as setup from '../../setup/operations.js';
import * as tasks from '../../tasks/operations.js';
import type { Evidence } from '../../team/identity-rules.js';
import type { Controls, InputOf, Operation, ResultOf } from '../../team/operation.js';
import * as team from '../../team/operations.js';
import * as work from '../../work/operations.js';
import { perform } from '../perform.js';
import { LastingWorkspace, type WorkspaceOptions } from './lasting-workspace.js';

const { removeAgent, ...beforeStore } = setup;
const all = {
  removeAgent,
  ...team,
  ...gates,
  ...mail,
  ...claims,
  ...tasks,
  ...decisions,
  ...review,
  ...branches,
  ...delivery,
  ...person,
  ...work,
};
// These two are only commands.
const { status: _, inboxOf: __, ...inWorkspace } = all;

/** The fields that a method takes one by one, before an object with the others. */
const LEADING = {
  createAgent: ['id'],
  updateAgent: ['id'],
  removeAgent: ['id'],
  rotateToken: ['id'],
  bind: ['agentId'],
  approve: ['range'],
  forceRelease: ['paths'],
  allow: ['agentId', 'paths'],
  revokeAllowances: ['agentId', 'paths'],
  dismiss: ['id'],
  listAgents: ['minutes'],
  canEdit: ['paths'],
  claim: ['paths'],
  renew: ['paths', 'minutes'],
  release: ['paths'],
  updateTask: ['id'],
  importTasks: ['file'],
  importIssues: ['label'],
  diffTask: ['id'],
  returnTask: ['id'],
  revertTask: ['id'],
  start: ['task'],
  withdraw: ['branch'],
  resetReviews: ['agentId'],
  acceptFinding: ['id', 'reason'],
  revokeWaiver: ['id'],
  getAdr: ['name'],
} as const satisfies { [Name in keyof typeof all]?: (keyof InputOf<(typeof all)[Name]>)[] };

type Arguments<Input, Leading> = Leading extends readonly [infer First extends keyof Input, ...infer Rest]
  ? undefined extends Input[First]
    ? [value?: Input[First], ...Arguments<Omit<Input, First>, Rest>]
    : [value: Input[First], ...Arguments<Omit<Input, First>, Rest>]
  : Partial<Input> extends Input
    ? [options?: Input & Controls]
    : [options: Input & Controls];

type Methods<Table extends Record<string, Operation>> = {
  [Name in keyof Table]: (
    ...args: Arguments<InputOf<Table[Name]>, Name extends keyof typeof LEADING ? (typeof LEADING)[Name] : []>
  ) => Promise<ResultOf<Table[Name]>>;
};

type AtSite = (work: (site: object) => Promise<unknown>) => Promise<unknown>;

function methods<Table extends Record<string, Operation>>(table: Table, atSite: AtSite): Methods<Table> {
  async function call(name: string, ...args: unknown[]): Promise<unknown> {
    const leading: readonly string[] = LEADING[name as keyof typeof LEADING] ?? [];
    const { signal, onProgress, maxBytes, ...options }: Controls = args[leading.length] ?? {};
    const given = { ...options, ...Object.fromEntries(leading.map((field, at) => [field, args[at]])) };
    const declared = table[name] as Operation<object>;
    return atSite((site) => perform(declared, site, given, { signal, onProgress, maxBytes })).catch((error) => {
      throw asFailure(error);
    });
  }
  return Object.fromEntries(Object.keys(table).map((name) => [name, call.bind(undefined, name)])) as never;
}

function useCases(lasting: LastingWorkspace, evidence: Evidence) {
  return {
    ...methods(beforeStore, (work) => lasting.setUp(evidence, work)),
    // The store hands out the objects that it keeps, and a caller may change what it gets.
    ...methods(inWorkspace, async (work) => structuredClone(await work(await lasting.workspace(evidence)))),
  };
}

export type UseCases = ReturnType<typeof useCases>;

export interface OpenWorkspace extends UseCases {
  /** The same workspace, for the agent with this token. */
  as(token: string): UseCases;
  /** Ends its connection to the store. */
  close(): Promise<void>;
}

/** A refusal resolves to `{ ok: false, violations }`. Anything else that goes wrong rejects with a `Failure`. */
export async function openWorkspace(place: WorkspaceOptions = {}): Promise<OpenWorkspace> {
  const lasting = new LastingWorkspace(place);
  return {
    ...useCases(lasting, {}),
    as(given) {
      const token = typeof given === 'string' && settingValue(given);
      // Falling back on whoever opened the workspace could make an agent a person.
      if (!token) throw usage('`as` needs a token');
      return useCases(lasting, { token, adminToken: undefined });
    },
    close: () => lasting.close(),
  };
}
