import type { Agent } from '../team/agents.js';

export const EVERYONE = '*';
const ROLE_PREFIX = 'role:';

/** The ids that an address stands for. A group leaves out `senderId`; an agent may write to itself by name. */
export function recipientsOf(address: string, agents: Agent[], senderId?: string): string[] {
  const reaches = ({ id, role }: Agent): boolean =>
    address === id || (id !== senderId && (address === EVERYONE || address === ROLE_PREFIX + role));
  return agents.filter(reaches).map(({ id }) => id);
}

/** Every address that reaches somebody. */
export function addressesOf(agents: Agent[]): string[] {
  return [...agents.map(({ id }) => id), ...new Set(agents.map(({ role }) => ROLE_PREFIX + role))];
}
