// Sends each open page the sections of the board that changed. With no page open it reads and watches nothing.
import type { ServerResponse } from 'node:http';
import { withProgram } from '../../base/terminal.js';
import { boardSources, type Sources } from '../../person/board/sources.js';
import { type BoardView, boardReader } from '../../person/board/view.js';
import { follow } from '../../person/follow.js';
import type { Workspace } from '../../team/workspace.js';
import type { Passes } from './passes.js';

interface Viewer {
  pass: string;
  response: ServerResponse;
  /** Each section's JSON, as this viewer last got it. */
  sent: Map<string, string>;
}

export class Feed {
  private readonly viewers = new Set<Viewer>();
  private following?: AbortController;
  private ended: Promise<unknown> = Promise.resolve();
  /** Each section's JSON. Every update changes `now`, which also keeps a quiet connection open. */
  private sections = new Map<string, string>();
  private kept?: Sources;

  constructor(
    private readonly workspace: Workspace,
    private readonly passes: Passes,
  ) {}

  /** The open pages share their sources, which hold all the mail and so are dropped when the last page closes. */
  get sources(): Sources {
    return this.kept ?? boardSources(this.workspace);
  }

  end(pass: string): void {
    for (const viewer of this.viewers) if (viewer.pass === pass) this.remove(viewer);
  }

  add(pass: string, response: ServerResponse): void {
    // A page that left while its pass was being checked has had its `close` already.
    if (response.destroyed) return;
    if (!this.following) this.start();
    const viewer: Viewer = { pass, response, sent: new Map() };
    response.writeHead(200, { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' }).flushHeaders();
    response.on('close', () => this.remove(viewer));
    this.viewers.add(viewer);
    this.send(viewer);
  }

  async close(): Promise<void> {
    for (const viewer of this.viewers) this.remove(viewer);
    await this.ended;
  }

  private remove(viewer: Viewer): void {
    if (!this.viewers.delete(viewer)) return;
    viewer.response.end();
    if (this.viewers.size > 0) return;
    this.following?.abort();
    this.following = undefined;
    this.kept = undefined;
    this.sections = new Map();
  }

  private start(): void {
    this.kept = boardSources(this.workspace);
    const read = boardReader(this.workspace, this.kept);
    this.following = new AbortController();
    const { signal } = this.following;
    const publish = (update: Partial<BoardView> & { failure: unknown }): void => {
      if (signal.aborted) return;
      for (const [name, value] of Object.entries(update)) this.sections.set(name, JSON.stringify(value));
      for (const viewer of this.viewers) this.send(viewer);
    };
    const run = follow(
      this.workspace,
      {
        forPerson: true,
        look: async (overview, workspace, changed) => {
          const view = await read(overview, workspace, changed);
          const endOf = await this.passes.checker();
          for (const viewer of this.viewers) if (endOf(viewer.pass)) this.remove(viewer);
          publish({ ...view, failure: null });
        },
        failed: ({ message, help }) =>
          publish({ failure: { message, help: help && withProgram(help, this.workspace.shell) } }),
      },
      signal,
    );
    this.ended = Promise.all([this.ended, run]).then(() => {});
  }

  private send({ response, sent }: Viewer): void {
    // A page that cannot keep up skips updates, and gets all that it missed in one.
    if (response.writableNeedDrain || this.sections.size === 0) return;
    const fresh = [...this.sections].filter(([name, json]) => sent.get(name) !== json);
    for (const [name, json] of fresh) sent.set(name, json);
    response.write(`data: {${fresh.map(([name, json]) => `"${name}":${json}`).join()}}\n\n`);
  }
}
