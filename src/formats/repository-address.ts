// A remote's address, as `gh` names a repository.

export interface HostedRepository {
  /** `owner/name`, with the host in front unless it is GitHub's own. */
  name: string;
  owner: string;
}

// https://user@github.com/shop/web.git, ssh://git@github.com:22/shop/web and git@github.com:shop/web.git
const ADDRESS =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/]*@)?([^/:]{2,}):\/?)([^/]+)\/([^/]+?)(?:\.git)?\/?$/;

/** Nothing for a folder, or an address of another shape. */
export function hostedRepository(address: string): HostedRepository | undefined {
  const [, webHost, sshHost, owner, name] = ADDRESS.exec(address) ?? [];
  const host = webHost ?? sshHost;
  if (!host || !owner) return undefined;
  // `work` and `github.com-work` are aliases in an SSH config, which `gh --repo` would not follow.
  const isOwnHost = host.includes('.') && !/(^|\.)github\.com($|[-_])/i.test(host);
  return { name: [...(isOwnHost ? [host] : []), owner, name].join('/'), owner };
}
