import { quoted } from '../core/answers/arguments.js';
import { badValue } from '../core/answers/failure.js';

/** Domains by agent, from values such as `api=src/api,src/models`. An agent that is named twice gets both lists. */
export function parseAgentFlags(values: string[]): Record<string, string[]> {
  const agents = new Map<string, string[]>();
  for (const value of values) {
    const [, id, paths = ''] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(value) ?? [];
    if (!id) throw badValue('agents', `${quoted(value)} is not <id>=<path>[,<path>]`, 'write it as in `api=src/api`');
    // A comma in `{ts,js}` is the glob's.
    const domains = paths.split(/,(?![^{]*})/).filter((one) => one.trim() !== '');
    agents.set(id, [...(agents.get(id) ?? []), ...domains]);
  }
  return Object.fromEntries(agents);
}
