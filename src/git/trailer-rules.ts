// The trailer by which a commit of the base names the handoff that it landed.

export const HANDOFF_TRAILER = 'Handoff';

export interface LandedWork {
  commit: string;
  branch: string;
  agentId?: string;
}

export function parseTrailer(value: string): LandedWork | undefined {
  const [, commit, branch, agentId] = /^([0-9a-f]{40,64}) (\S+)(?: (\S+))?$/.exec(value.trim()) ?? [];
  return commit && branch ? { commit, branch, agentId } : undefined;
}
