import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import type { Repository } from '../../system/git/repository.js';
import { packageFile } from '../../system/program.js';
import { readDefinitions } from './definitions.js';

function template(): string {
  return readFileSync(packageFile('templates', 'starter-config.yaml'), 'utf8').replaceAll('\r\n', '\n');
}

/** What `setup` adds its own team to. */
export function starterWithoutTeam(): string {
  return template().replace(/^#.*\nagents:[\s\S]*/m, '');
}

/** The text of the config that `init` writes. Agent definitions take the place of its example team. */
export async function starterConfig({ root }: Repository): Promise<string> {
  const { folder, definitions = [] } = readDefinitions(root) ?? {};
  if (definitions.length === 0) return template();
  const team = definitions.map(({ id }) => `  ${stringify(id).trim()}: { domains: [] }\n`).join('');
  return template().replace(
    /^agents:.*/ms,
    `# Each has the role that its definition in ${folder} gives. Fill in its domains, such as [src/api].\nagents:\n${team}`,
  );
}
