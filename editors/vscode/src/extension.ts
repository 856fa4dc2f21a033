import * as vscode from 'vscode';
import { type Plan, planServers, type Server } from './plan.js';
import { RUNTIME, tryServer } from './trial.js';

const SECTION = 'comunicate.mcp';

function currentPlan(): Plan {
  return planServers({
    trusted: vscode.workspace.isTrusted,
    // Not `get`: only the user's and the machine's value may count, whatever a workspace sets.
    program: vscode.workspace.getConfiguration(SECTION).inspect('path')?.globalValue,
    folders: (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => {
      const settings = vscode.workspace.getConfiguration(SECTION, uri);
      return {
        name,
        uri: uri.toString(),
        path: uri.scheme === 'file' ? uri.fsPath : undefined,
        enabled: settings.get('enabled') === true,
        adrDirectory: String(settings.get('adrDirectory') ?? '').trim(),
      };
    }),
  });
}

function definition({ label, args, cwd, version }: Server): vscode.McpStdioServerDefinition {
  const server = new vscode.McpStdioServerDefinition(label, RUNTIME.command, args, { ...RUNTIME.env }, version);
  server.cwd = vscode.Uri.file(cwd);
  return server;
}

/** VS Code remembers definitions, so every check runs again just before a start. */
function resolveDefinition({ label }: vscode.McpServerDefinition): vscode.McpStdioServerDefinition {
  const { servers, faults } = currentPlan();
  const server = servers.find((candidate) => candidate.label === label);
  if (!server) throw new Error(faults[0] ?? `${label} is no longer enabled.`);
  return definition(server);
}

async function checkSetup(): Promise<{ ready: string[]; faults: string[] }> {
  const { servers, faults } = currentPlan();
  const trials = await Promise.all(servers.map(tryServer));
  faults.push(...trials.flatMap((fault) => fault ?? []));
  const ready = servers.filter((_, at) => !trials[at]).map(({ label }) => label);
  // A notification would turn `[text](command:…)` in a folder's name into a link.
  const plain = (text: string): string => text.replaceAll('](', '] (');
  for (const fault of faults) void vscode.window.showWarningMessage(plain(fault));
  if (ready.length > 0) void vscode.window.showInformationMessage(plain(`Ready: ${ready.join(', ')}`));
  return { ready, faults };
}

export function activate(context: vscode.ExtensionContext): void {
  const changed = new vscode.EventEmitter<void>();
  context.subscriptions.push(
    changed,
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.commands.registerCommand('comunicate.checkSetup', checkSetup),
    vscode.lm.registerMcpServerDefinitionProvider('comunicate.mcpServers', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => currentPlan().servers.map(definition),
      resolveMcpServerDefinition: resolveDefinition,
    }),
  );
}
