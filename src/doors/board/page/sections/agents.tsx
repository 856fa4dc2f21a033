import { counted } from '../../../../base/text.js';
import type { BoardView } from '../../../../person/board/view.js';
import { agentsByTrouble, troubleOf } from '../../../../person/trouble-rules.js';
import { useBoard } from '../context.js';
import { Section } from '../parts/section.js';
import { Ago, Command, Facts, useColour } from '../parts/text.js';

type Agent = BoardView['agents'][number];

function Health({ agent: { id, active, lastSeen } }: { agent: Agent }) {
  const trouble = troubleOf(id, useBoard().view);
  if (trouble) return <span class="health bad">{trouble}</span>;
  if (active) return <span class="health good">active</span>;
  return <span class="health">{lastSeen ? <Ago time={lastSeen} /> : 'never seen'}</span>;
}

function AgentCard({ agent }: { agent: Agent }) {
  const { view, chosen, choose } = useBoard();
  const { id, role, claims, unread } = agent;
  const run = view.runs.find(({ agentId }) => agentId === id);
  const doing = view.work.find((card) =>
    run ? card.taskId === run.taskId : card.agentId === id && card.stage === 'working',
  );
  return (
    <button
      type="button"
      class="agent"
      data-agent={id}
      aria-pressed={chosen === id}
      style={useColour(id)}
      onClick={() => choose(chosen === id ? undefined : id)}
    >
      <span class="line">
        <strong>{id}</strong>
        <Health agent={agent} />
      </span>
      <Facts of={[role, claims > 0 && counted(claims, 'claim'), unread > 0 && `${unread} unread`]} />
      {doing && (
        <span class="preview">
          {doing.isBlocked && <b class="warn">Blocked: </b>}
          {doing.title}
        </span>
      )}
      {run && (
        <>
          <span class="quiet">
            {run.taskId}, attempt {run.number}, began <Ago time={run.startedAt} />
          </span>
          <code class="preview">{run.doing ?? 'starting'}</code>
        </>
      )}
    </button>
  );
}

const FIRST_STEPS = [
  ['Make an agent, and give it a part of the repository.', 'create-agent backend --domain src/api'],
  ['Guard commits and pushes.', 'install-hooks'],
  ['Start your client as that agent. It appears here by itself.', 'run backend -- <client>'],
] as const;

export function Agents() {
  const { view } = useBoard();
  const { agents } = view;
  if (agents.length === 0) {
    return (
      <Section id="agents" title="No agents yet">
        <ol class="steps">
          {FIRST_STEPS.map(([text, words]) => (
            <li key={words}>
              {text} <Command words={words} />
            </li>
          ))}
        </ol>
      </Section>
    );
  }
  const active = agents.filter((agent) => agent.active).length;
  return (
    <Section id="agents" title="Agents" note={`${active} of ${agents.length} active. Choose one to see only its work.`}>
      <ul class="cards">
        {agentsByTrouble(agents, view).map((agent) => (
          <li key={agent.id}>
            <AgentCard agent={agent} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
