// Agents claim, send, read and commit while kills and pauses land at random, and their history is checked.
// What a killed call did is unknown, so it may have happened once or not at all. What was acknowledged must stand.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { openFileStore } from '../../src/store/files/index.js';
import { guarded } from '../support/sandbox.js';
import { StressedAgent } from './agent.js';

const overlap = (a, b) => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** The result of a call that was answered, or nothing. Only a wait for a paused process may fail. */
function answered(result) {
  const text = result?.isError ? JSON.stringify(result) : '';
  if (!result || text.includes('another process has held')) return undefined;
  assert.ok(!result.isError || text.includes('claimed-by-other'), text);
  return result;
}

function actions(history, ids) {
  const { held, sent, taken, commits } = history;
  const mine = (agent) => [...held].filter(([, claim]) => claim.agentId === agent.id).map(([path]) => path);
  return {
    async claim(agent, random) {
      const filePath = `lib/${random(ids.length)}${['', '/a', '/b'][random(3)]}`;
      const result = answered(await agent.call('claim_file', { filePath, durationMinutes: 480 }));
      if (!result || result.isError) return;
      const rival = [...held].find(([path, { agentId }]) => agentId !== agent.id && overlap(path, filePath));
      assert.not.ok(rival, `${agent.id} was granted ${filePath} over ${JSON.stringify(rival)}`);
      const { sequence } = result.structuredContent.claims[0];
      assert.is(
        history.sequences.get(sequence) ?? agent.id + filePath,
        agent.id + filePath,
        'a sequence was given twice',
      );
      assert.is(held.get(filePath)?.sequence ?? sequence, sequence, `the claim on ${filePath} was lost`);
      history.sequences.set(sequence, agent.id + filePath);
      held.set(filePath, { agentId: agent.id, sequence });
    },
    async release(agent) {
      const [filePath] = mine(agent);
      if (!filePath) return;
      for (const path of mine(agent).filter((other) => `${other}/`.startsWith(`${filePath}/`))) held.delete(path);
      const result = answered(await agent.call('release_file', { filePath }));
      if (result)
        assert.ok(
          result.structuredContent.claims.some(({ path }) => path === filePath),
          `the claim on ${filePath} was lost`,
        );
    },
    async send(agent, random) {
      const message = `${agent.id} ${++history.serial}`;
      // Few inboxes, so that writers meet.
      if (answered(await agent.call('send_agent_message', { recipientId: ids[random(3)], message }))) sent.add(message);
    },
    async read(agent) {
      const page = answered(await agent.call('get_agent_messages', { limit: 50 }))?.structuredContent;
      // The product's own notices may say the same thing twice.
      for (const { content } of page?.messages.filter(({ type }) => type === 'text') ?? []) {
        assert.not.ok(taken.has(content), `${content} was delivered twice`);
        taken.add(content);
      }
    },
    async commit(agent, random) {
      const allowed = random(4) > 0;
      const { code, output } = await agent.commit(
        `${allowed ? (mine(agent)[0] ?? agent.id) : 'nobody'}/file`,
        `${++history.serial}`,
      );
      if (code === undefined) return;
      // Git itself may trip over a lock of its own that a killed or paused git holds.
      if (/\.lock/.test(output) && allowed) return;
      if (allowed) assert.is(code, 0, output);
      else assert.match(output, /\[unclaimed-file\]|\.lock/);
      // The hook may have warned of a conflict before the id was printed.
      if (allowed) commits.add(/^[0-9a-f]{40}$/m.exec(output)[0]);
    },
  };
}

async function checkStore(repo, { held, sent, taken, commits }) {
  const folder = repo.path('.git/comunicate');
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.json'))) {
    assert.not.throws(() => JSON.parse(readFileSync(`${folder}/${file}`, 'utf8')), file);
  }
  const { claims } = repo.json('list-claims');
  for (const a of claims)
    assert.not.ok(
      claims.some((b) => a.agentId !== b.agentId && overlap(a.path, b.path)),
      a.path,
    );
  for (const [path, { sequence }] of held)
    assert.is(claims.find((claim) => claim.path === path)?.sequence, sequence, path);

  const mail = (await openFileStore(folder, true).mail.everything()).filter(({ type }) => type === 'text');
  const kept = new Map(mail.map((message) => [message.content, message]));
  assert.is(kept.size, mail.length, 'a message is stored twice');
  for (const content of sent) assert.ok(kept.has(content), `${content} was lost`);
  for (const content of taken) assert.ok(kept.get(content)?.readAt, `${content} is unread again`);

  assert.is(repo.out('log', '--all', '--format=%H', '--', 'nobody'), '');
  const reachable = new Set(repo.out('rev-list', '--all').split('\n'));
  const receipts = readdirSync(`${folder}/receipts`)
    .map((file) => readFileSync(`${folder}/receipts/${file}`, 'utf8'))
    .join('');
  for (const id of commits)
    assert.ok(reachable.has(id) && receipts.includes(`\n${id} `), `${id} is lost, or has no receipt`);
}

export async function runChaos({ processes, kills, longestPauseMs, seed }) {
  const ids = Array.from({ length: processes }, (_, n) => `agent-${n}`);
  const repo = guarded({ agents: Object.fromEntries(ids.map((id) => [id, { domains: [id] }])) });
  const agents = ids.map((id) => new StressedAgent(id, repo.worktree(id).as(id)));
  const history = {
    held: new Map(),
    sequences: new Map(),
    sent: new Set(),
    taken: new Set(),
    commits: new Set(),
    serial: 0,
  };
  const { claim, release, send, read, commit } = actions(history, ids);
  const mix = [claim, claim, claim, release, release, send, send, send, send, read, read, commit];
  const totals = { steps: 0, kills: 0, pauses: 0, slowestMs: 0 };
  const failures = [];
  const goesOn = () => failures.length === 0 && (totals.kills < kills || history.commits.size === 0);

  const work = async (agent, random) => {
    while (goesOn()) {
      const start = performance.now();
      await mix[random(mix.length)](agent, random);
      totals.steps++;
      totals.slowestMs = Math.max(totals.slowestMs, Math.round(performance.now() - start));
    }
  };
  const signal = (victim, name) => {
    try {
      return process.kill(victim, name);
    } catch {
      return false;
    }
  };
  const disturb = async (random) => {
    const resumed = [];
    // Paced by the work done, so that a slow machine does not spend all its time starting servers.
    for (let due = 0; failures.length === 0 && totals.kills < kills; await setTimeout(1 + random(20))) {
      const { victim } = agents[random(processes)];
      if (!victim || totals.steps < due) continue;
      due = totals.steps + random(30);
      if (random(10) > 0) totals.kills += Number(signal(victim, 'SIGKILL'));
      else if (signal(victim, 'SIGSTOP')) {
        totals.pauses++;
        resumed.push(setTimeout(random(longestPauseMs)).then(() => signal(victim, 'SIGCONT')));
      }
    }
    await Promise.all(resumed);
  };

  const runs = [disturb(seeded(seed)), ...agents.map((agent, n) => work(agent, seeded(seed * 1000 + n)))];
  await Promise.all(runs.map((run) => run.catch((error) => failures.push(error))));
  await Promise.all(agents.map((agent) => agent.client?.close()));
  if (failures.length > 0) throw failures[0];
  await checkStore(repo, history);
  return { ...totals, claims: history.sequences.size, messages: history.sent.size, commits: history.commits.size };
}
