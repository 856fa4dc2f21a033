// Which repository a remote's address, or a pull request's, stands for.

export const GITHUB_HOST = 'github.com';

// https://user@github.com/shop/web.git, ssh://git@github.com:22/shop/web and git@github.com:shop/web.git
const REMOTE =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/]*@)?([^/:]{2,}):\/?)([^/]+)\/([^/]+?)(?:\.git)?\/?$/;
const REQUEST = /^https?:\/\/([^/]+)\/([^/]+)\/([^/]+)\/pull\/(\d+)$/;

export interface HostedRepository {
  host: string;
  owner: string;
  name: string;
}

export interface RequestAddress extends HostedRepository {
  number: number;
}

/** Returns undefined for a folder, or an address of another shape. */
export function hostedRepository(address: string): HostedRepository | undefined {
  const [, webHost, sshHost, owner, name] = REMOTE.exec(address) ?? [];
  const host = (webHost ?? sshHost)?.toLowerCase();
  if (!host || !owner || !name) return undefined;
  // `work` and `github.com-work` are aliases in an SSH config, which `gh` would not follow.
  const isAlias = !host.includes('.') || /(^|\.)github\.com($|[-_])/.test(host);
  return { host: isAlias ? GITHUB_HOST : host, owner, name };
}

export function requestAddress(url: string | undefined): RequestAddress | undefined {
  const [, host, owner, name, number] = REQUEST.exec(url ?? '') ?? [];
  return host && owner && name ? { host, owner, name, number: Number(number) } : undefined;
}

export function isSameRepository(a: HostedRepository, b: HostedRepository): boolean {
  const key = ({ host, owner, name }: HostedRepository): string => `${host}/${owner}/${name}`.toLowerCase();
  return key(a) === key(b);
}
