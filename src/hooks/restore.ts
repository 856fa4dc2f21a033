import { asFailure } from '../base/failure.js';
import type { CallContext } from '../team/workspace.js';
import { lostHooks } from './reach.js';

/** Installs the hooks again if another tool has replaced them, and returns the notice for that. */
export async function restoreHooks(context: CallContext): Promise<string | undefined> {
  const lost = lostHooks(context.repository);
  if (lost.length === 0) return undefined;
  const problem = `another tool had taken the guard out of ${lost.join(', ')}`;
  try {
    const { placeGuard } = await import('./install-guard.js');
    const { notices } = await placeGuard(context);
    return [`${problem}, so the hooks were installed again`, ...notices].join('; ');
  } catch (error) {
    return `${problem}, and it could not be put back: ${asFailure(error).message}; see \`comunicate doctor\``;
  }
}
