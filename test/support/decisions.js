import { guarded } from './sandbox.js';

export const RECORD = 'docs/adr/0001-repository-layer.md';
export const PG = "import pg from 'pg';\n";

export function record({ status = 'accepted', governs = 'src/domain/**', text = "from 'pg'" } = {}) {
  return `---
status: ${status}
governs: ["${governs}"]
forbid:
  - { text: "${text}", message: Use the repository layer. }
---
# Reach the database through repositories

## Decision

Domain code never talks to the driver.
`;
}

/** A guarded repository whose first commit has RECORD. `dev` and `architect` may both edit any path. */
export function governed(files = {}, more = {}) {
  const agents = { dev: { domains: ['.'] }, architect: { domains: ['.'] } };
  return guarded({ agents, files: { [RECORD]: record(), ...files }, ...more });
}
