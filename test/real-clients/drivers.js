// How each pinned client is aimed at the scripted model alone, and how that model calls its tools. Every switch here
// keeps a client from reaching for its vendor.
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const TOOLS = fileURLToPath(new URL('tools', import.meta.url));
const program = (name) => path.join(TOOLS, 'node_modules', '.bin', name);
const call = (name, input) => ({ name, input });
const KEY = 'fake-key-for-the-mock';

export const claude = {
  id: 'claude',
  program: program('claude'),
  env: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  }),
  // The person's answers to the questions of its interactive screen.
  home: (_url, root) => ({
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [root]: { hasTrustDialogAccepted: true } },
    }),
    '.claude/settings.json': JSON.stringify({ enabledMcpjsonServers: ['comunicate'] }),
  }),
  allowed: ['--allowedTools', 'Bash,Edit,Write,Read,Agent,mcp__comunicate'],
  args: (prompt) => [...claude.allowed, '-p', prompt],
  shell: (command) => call('Bash', { command }),
  write: (file_path, content) => call('Write', { file_path, content }),
  mcp: (tool, input = {}) => call(`mcp__comunicate__${tool}`, input),
};

// Without the first line, Codex answers after 10 seconds that the script is still running.
const codexCall = (tool, input) =>
  call('exec', `// @exec: {"yield_time_ms": 200000}\ntext(await tools.${tool}(${JSON.stringify(input)}))`);

export const codex = {
  id: 'codex',
  program: program('codex'),
  env: () => ({ MOCK_KEY: KEY }),
  home: (url, root) => ({
    '.codex/config.toml': `model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none", trace_exporter = "none" }
features = { apps = false, plugins = false, remote_plugin = false, daemon_updates = false, in_app_updates = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
# The scratch repositories lie in /tmp, where the sandbox would let anything be written.
sandbox_workspace_write.exclude_slash_tmp = true
[projects."${root}"]
trust_level = "trusted"
`,
  }),
  // Codex would otherwise begin the turn without our MCP server, if that is slow to start.
  waits: ['required=true', 'startup_timeout_sec=120'].flatMap((key) => ['-c', `mcp_servers.comunicate.${key}`]),
  args: (prompt) => [...codex.waits, 'exec', '--sandbox', 'workspace-write', prompt],
  shell: (cmd) => codexCall('exec_command', { cmd, yield_time_ms: 30_000 }),
  write: (file, content) =>
    codexCall('apply_patch', `*** Begin Patch\n*** Add File: ${file}\n+${content.trim()}\n*** End Patch`),
  mcp: (tool, input = {}) => codexCall(`mcp__comunicate__${tool}`, input),
};

export const gemini = {
  id: 'gemini',
  program: program('gemini'),
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_TELEMETRY_ENABLED: 'false' }),
  home: (_url, root) => ({
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
    '.gemini/trustedFolders.json': JSON.stringify({ [path.dirname(root)]: 'TRUST_FOLDER' }),
  }),
  args: (prompt) => ['--yolo', '-p', prompt],
  shell: (command) => call('run_shell_command', { command }),
  write: (file_path, content) => call('write_file', { file_path, content }),
  mcp: (tool, input = {}) => call(`mcp_comunicate_${tool}`, input),
};

export const copilot = {
  id: 'copilot',
  program: program('copilot'),
  env: (url) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: 'claude-sonnet-4.6',
    COPILOT_ALLOW_ALL: 'true',
  }),
  home: () => ({}),
  args: (prompt) => ['-p', prompt],
  shell: (command) => call('bash', { command, description: 'a step' }),
  write: (path, file_text) => call('create', { path, file_text }),
  mcp: (tool, input = {}) => call(`comunicate-${tool}`, input),
};
