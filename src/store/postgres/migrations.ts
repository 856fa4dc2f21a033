/** The schema's version is the number of these that have run. One that is released never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  create table comunicate.projects (
    id text primary key,
    admin_token_hash text,
    claim_sequence bigint not null default 0,
    created_at timestamptz not null default now()
  );

  create table comunicate.collections (
    project text not null references comunicate.projects on delete cascade,
    name text not null,
    stamp text not null,
    primary key (project, name)
  );

  create table comunicate.agents (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    role text,
    domains text[] not null,
    capabilities text[] not null,
    token_hash text,
    run_tokens json,
    declared boolean,
    created_at timestamptz not null,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.heartbeats (
    project text not null references comunicate.projects on delete cascade,
    agent_id text not null,
    seen_at timestamptz not null,
    primary key (project, agent_id)
  );

  create table comunicate.claims (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    path text not null,
    agent_id text not null,
    reason text not null,
    claimed_at timestamptz not null,
    expires_at timestamptz not null,
    sequence bigint not null,
    primary key (project, position),
    unique (project, sequence)
  );

  create table comunicate.tasks (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    title text not null,
    description text not null,
    status text not null,
    assignee text,
    dependencies text[] not null,
    created_by text not null,
    created_at timestamptz not null,
    updated_at timestamptz not null,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.context (
    project text not null references comunicate.projects on delete cascade,
    section text not null,
    position bigint not null,
    key text not null,
    value text not null,
    author text not null,
    version bigint not null,
    updated_at timestamptz not null,
    primary key (project, section, position)
  );

  create table comunicate.inboxes (
    project text not null references comunicate.projects on delete cascade,
    agent_id text collate "C" not null,
    sequence bigint not null default 0,
    announced bigint not null default 0,
    primary key (project, agent_id)
  );

  create type comunicate.priority as enum ('low', 'normal', 'high', 'urgent');

  create table comunicate.messages (
    project text not null,
    recipient_id text collate "C" not null,
    sequence bigint not null,
    id text not null,
    sender_id text not null,
    "to" text not null,
    content text not null,
    type text not null,
    priority comunicate.priority not null,
    thread_id text not null,
    reply_to text,
    sent_at timestamptz not null,
    read_at timestamptz,
    archived boolean not null default false,
    primary key (project, recipient_id, sequence),
    foreign key (project, recipient_id) references comunicate.inboxes on delete cascade
  );
  create index on comunicate.messages (project, recipient_id, priority desc, sequence) where read_at is null;
  create index on comunicate.messages (project, id);
  create index on comunicate.messages (project, thread_id);
  create index on comunicate.messages (project, sent_at);

  create table comunicate.review_attempts (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    agent_id text not null,
    branch text not null,
    failures bigint not null,
    findings json not null,
    whole_branch boolean not null,
    halted_at timestamptz,
    primary key (project, position)
  );

  create table comunicate.waivers (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    finding json not null,
    reason text not null,
    at timestamptz not null,
    primary key (project, position)
  );

  create table comunicate.handoffs (
    project text not null references comunicate.projects on delete cascade,
    position bigint not null,
    id text not null,
    agent_id text,
    branch text not null,
    commit text not null,
    base_branch text,
    title text not null,
    story text,
    documented json not null,
    task_id text,
    receipts text[] not null,
    has_bundle boolean not null,
    created_at timestamptz not null,
    pushed_to text,
    pull_request text,
    shipped_at timestamptz,
    primary key (project, position),
    unique (project, id)
  );

  create table comunicate.bundles (
    project text not null references comunicate.projects on delete cascade,
    handoff_id text not null,
    part integer not null,
    bytes bytea not null,
    primary key (project, handoff_id, part)
  );

  create table comunicate.audit (
    project text not null references comunicate.projects on delete cascade,
    position bigint generated always as identity,
    at timestamptz not null,
    actor text not null,
    door text not null,
    action text not null,
    outcome text not null,
    subjects text[],
    violations json,
    primary key (project, position)
  );
  `,
  // The rows of version 1 are upgraded by `../upgrade.ts`, as the files are.
  `
  alter table comunicate.tasks
    add stage text,
    add started_from text,
    add landed_commit text,
    add history json;

  alter table comunicate.handoffs
    add own text[],
    add borrowed json,
    add ended_at timestamptz;
  `,
];

export const VERSION = '(select coalesce(max(version), 0) from comunicate.migrations)';
/** For a statement that writes outside a transaction: it leaves a newer schema alone. */
export const IS_OUR_VERSION = `${VERSION} = ${MIGRATIONS.length}`;

/** For a transaction that sends its changes before it has any answer: under another schema it divides by zero. */
export const ONLY_OUR_VERSION = `1 / (${IS_OUR_VERSION})::int`;
