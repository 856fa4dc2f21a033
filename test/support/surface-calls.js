// A working day that makes each command, tool and method answer, for test/support/surface.js. The calls are the
// release's: changing one means generating test/e2e/released/surface.txt again, from the release.
import { RECORD, record } from './decisions.js';

export const FILES = { '.comunicaterc': '{}', 'src/domain/a.js': "import pg from 'pg';\n", [RECORD]: record() };

const by = (who, text) => text.split(/;\s+/).map((typed) => [who, typed]);

export const COMMANDS = {
  first: [
    ...by(
      'person',
      `init; apply; install-hooks; create-agent backend --domain src/api --capability sql;
      create-agent frontend; create-agent devops; update-agent frontend --domain src/web; task create First;
      task create Second --depends-on T1 --description more; git switch -qc feature`,
    ),
    ...by(
      'backend',
      `whoami; claim src/domain/a.js --minutes 1 --reason why; renew; can-edit src/api/a; can-edit other;
      send frontend hello; task take T1; task update T1 --title One --note renamed; context set progress key value;
      git mv src/domain/a.js src/api.js; claim src/api.js; git commit -qm move; review; handoff`,
    ),
    ...by('frontend', `claim src/api.js; inbox --peek; inbox; inbox --clear; task show T9; send backend hello`),
    ...by(
      'person',
      `list-agents; list-claims; check-health; generate-token; log; status; task list; task show T2;
      context get; context get progress key; adr list; adr show 1; adr validate; adr impact src/domain/a.js;
      adr verify --base main; doctor`,
    ),
  ],
  last: [
    ...by('devops', 'ship --no-pr'),
    ...by('person', 'task done T1'),
    ...by('backend', 'release src/api.js'),
    ...by('person', 'release --force src; review --reset; approve main..feature'),
    ...by(
      'person',
      `store export ../all.jsonl; store import ../all.jsonl --replace; connect claude; disconnect claude;
      rotate-token devops; remove-agent devops; rotate-token --admin; uninstall-hooks; unbind; bind backend`,
    ),
  ],
};

export const TOOLS = ({ adminToken }) => [
  ['get_briefing'],
  ['can_edit_file', { filePath: 'other' }],
  ['claim_file', { filePath: 'src/domain/b.js', durationMinutes: 1, reason: 'why' }],
  ['renew_claim', { filePath: 'src/domain/b.js' }],
  ['release_file', { filePath: 'src/domain/b.js' }],
  ['send_agent_message', { recipientId: 'frontend', message: 'hello' }],
  ['get_agent_messages', { markAsRead: false }],
  ['get_unread_count'],
  ['wait_for_messages', { timeoutSeconds: 1 }],
  ['clear_read_messages'],
  ['create_task', { title: 'Third' }],
  ['update_task', { taskId: 'T1', description: 'more' }],
  ['list_tasks'],
  ['set_context', { section: 'progress', key: 'other', value: 'value' }],
  ['get_context'],
  ['run_review'],
  ['handoff'],
  ['list_adrs'],
  ['get_adr', { id: '1' }],
  ['validate_adrs'],
  ['analyze_impact', { paths: ['src/domain/a.js'] }],
  ['verify_architecture'],
  ['create_agent', { adminToken, agentId: 'qa' }],
  ...['list_agents', 'get_all_claims', 'get_inactive_agents'].map((name) => [name, { adminToken }]),
];

export const METHODS = [
  ['canEdit', ['other']],
  ['claim', ['lib'], { minutes: 1, reason: 'why' }],
  ['renew', ['lib']],
  ['release', ['lib']],
  ['send', { to: 'backend', text: 'hello' }],
  ['createTask', { title: 'Fourth' }],
  ['updateTask', 'T2', { description: 'other' }],
  ['setContext', { section: 'progress', key: 'third', value: 'value' }],
  ['getAdr', '1'],
  ['analyzeImpact', { paths: ['src/domain/a.js'] }],
  ...'briefing inbox unreadCount clearRead listClaims listTasks getContext listAdrs validateAdrs whoami listAgents log'
    .split(' ')
    .map((name) => [name]),
];

export const ROUTES = [
  'GET ',
  'HEAD ',
  'POST board/pass',
  'DELETE board/pass',
  'GET board/feed',
  'POST mcp',
  'GET mcp',
  'DELETE mcp',
].map((route) => route.split(' '));
