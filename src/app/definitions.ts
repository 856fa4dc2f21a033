import type { Config, Surroundings } from '../core/compile.js';
import type { Repository } from '../system/repository.js';

/** The roles that agent definitions give, and what a person should be told about them. */
export async function loadDefinitions(
  _repository: Repository,
  _config: Config,
): Promise<Pick<Surroundings, 'definitions'> & { notices: string[] }> {
  return { notices: [] };
}
