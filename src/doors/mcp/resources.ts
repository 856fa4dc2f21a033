// The inbox, the claims and the tasks, to read and to subscribe to. Reading one changes nothing.
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { logIgnored } from '../../base/debug.js';
import { quoted } from '../../base/text.js';
import { listClaims } from '../../claims/claims.js';
import { inboxPage } from '../../mail/inbox.js';
import type { StopWatching, Topic } from '../../store/store.js';
import { findTasks } from '../../tasks/tasks.js';
import { asAgent } from '../../team/caller.js';
import type { Workspace } from '../../team/workspace.js';
import { PAGE_BYTES, paged, plainFailure } from './results.js';

const NOT_FOUND = -32002;
const MESSAGES_SHOWN = 50;
const mimeType = 'application/json';

interface Resource {
  name: string;
  description: string;
  topic(agentId: string): Topic;
  read(workspace: Workspace, agentId: string): Promise<object>;
}

const RESOURCES: Resource[] = [
  {
    name: 'inbox',
    description: 'Your unread messages, most urgent first. They stay unread.',
    topic: (agentId) => `inbox:${agentId}`,
    read: (workspace, agentId) =>
      inboxPage(workspace, agentId, { markAsRead: false, limit: MESSAGES_SHOWN, maxBytes: PAGE_BYTES }),
  },
  {
    name: 'claims',
    description: 'The live claims of the whole team.',
    topic: () => 'claims',
    read: async (workspace) => paged('claims', await listClaims(workspace)),
  },
  {
    name: 'tasks',
    description: 'The tasks that are not finished.',
    topic: () => 'tasks',
    read: async (workspace) => paged('tasks', await findTasks(workspace)),
  },
];

const uriOf = (name: string): string => `comunicate://${name}`;

/** A resource takes no token, so `caller` is the connection's own identity. Gives what ends every subscription. */
export function serveResources(server: Server, own: Workspace, caller: () => Workspace): () => void {
  const subscriptions = new Map<string, Promise<StopWatching>>();
  const find = (uri: string): Resource | undefined => RESOURCES.find((resource) => uriOf(resource.name) === uri);

  async function forAgent<T>(work: (workspace: Workspace, agentId: string) => Promise<T>): Promise<T> {
    const attempt = async () => {
      const workspace = caller();
      return asAgent(workspace, 'read a resource', async ({ agent }) => ({
        ok: true as const,
        value: await work(workspace, agent.id),
      }));
    };
    const outcome = await attempt().catch((error) => {
      throw new McpError(ErrorCode.InternalError, plainFailure(error, own.shell).message);
    });
    if (outcome.ok) return outcome.value;
    const reasons = outcome.violations.map(({ reason, rule, remedy }) => `${reason} [${rule}]: ${remedy}`);
    throw new McpError(ErrorCode.InvalidRequest, reasons.join('\n'), { violations: outcome.violations });
  }

  function unsubscribe(uri: string): void {
    subscriptions.get(uri)?.then((stop) => stop(), logIgnored);
    subscriptions.delete(uri);
  }

  async function watch(resource: Resource, workspace: Workspace, agentId: string): Promise<StopWatching> {
    const now = (): Promise<string> => resource.read(workspace, agentId).then(JSON.stringify, () => '');
    let shown = await now();
    const tell = async (): Promise<void> => {
      const before = shown;
      const current = await now();
      shown = current;
      // The file also changes in ways that no reader sees.
      if (current !== before) await server.sendResourceUpdated({ uri: uriOf(resource.name) });
    };
    // A client that has left is told nothing.
    return workspace.store.watch(resource.topic(agentId), () => void tell().catch(logIgnored));
  }

  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: RESOURCES.map(({ name, description }) => ({ uri: uriOf(name), name, description, mimeType })),
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const resource = find(uri);
    if (!resource) throw new McpError(NOT_FOUND, `there is no resource ${quoted(uri)}`);
    return { contents: [{ uri, mimeType, text: JSON.stringify(await forAgent(resource.read)) }] };
  });
  server.setRequestHandler(SubscribeRequestSchema, async ({ params: { uri } }) => {
    const resource = find(uri);
    // What does not exist never changes, so there is nothing to watch.
    if (!resource) return {};
    unsubscribe(uri);
    const started = forAgent((workspace, agentId) => watch(resource, workspace, agentId));
    subscriptions.set(uri, started);
    await started;
    return {};
  });
  server.setRequestHandler(UnsubscribeRequestSchema, ({ params: { uri } }) => {
    unsubscribe(uri);
    return {};
  });
  return () => {
    for (const uri of [...subscriptions.keys()]) unsubscribe(uri);
  };
}
