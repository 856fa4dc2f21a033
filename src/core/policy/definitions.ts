// Turns agent definitions into roles.

import type { ReviewSettings } from '../review/settings.js';
import { matchesOperation, RESERVED_OPERATIONS } from '../rules/operations.js';
import type { Role } from './policy.js';

export interface AgentDefinition {
  id: string;
  /** Relative to the root. */
  file: string;
  tools: string[];
  tasks: string[];
  checklists: string[];
  permitted: string[];
  /** Operations that no other agent may run. */
  exclusive: string[];
  blocked: string[];
  /** Set when CodeRabbit is enabled. `path` is where the definition expects its program. */
  coderabbit?: { path?: string };
  review?: ReviewSettings;
}

function isReserved(operation: string): boolean {
  return RESERVED_OPERATIONS.some((reserved) => matchesOperation(reserved, operation.split(' ')));
}

/** Each role holds only the keys that its definition speaks of, so that a built-in role keeps the others. */
export function definedRoles(definitions: AgentDefinition[]): Record<string, Partial<Role>> {
  // A reserved operation is refused to the others as it is.
  const monopolies = definitions.flatMap(({ exclusive }) => exclusive).filter((operation) => !isReserved(operation));
  return Object.fromEntries(
    definitions.map(({ id, tools, permitted, exclusive, blocked, review }) => {
      const grant = [...new Set([...exclusive, ...permitted])].filter(isReserved);
      const block = [...new Set([...blocked, ...monopolies.filter((operation) => !exclusive.includes(operation))])];
      return [
        id,
        { tools, ...(grant.length > 0 && { grant }), ...(block.length > 0 && { block }), ...(review && { review }) },
      ];
    }),
  );
}
