// Stands in for a chat agent: has VS Code start its MCP servers and call a tool, and writes down what happened.
const { renameSync, writeFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

async function startServers(attempts) {
  for (let attempt = 0; attempt < attempts; attempt++) {
    await vscode.commands.executeCommand('workbench.mcp.startServer', '*', { waitForLiveTools: true });
    await sleep(1000);
    const tools = vscode.lm.tools.filter(({ name }) => name.endsWith('list_adrs'));
    if (tools.length > 0) return tools;
  }
  return [];
}

async function observe() {
  if (!vscode.workspace.isTrusted) return { trusted: false, servers: (await startServers(5)).length };
  const check = () => vscode.commands.executeCommand('comunicate.checkSetup');
  const before = { servers: (await startServers(3)).length, check: await check() };
  const { uri } = vscode.workspace.workspaceFolders[0];
  await vscode.workspace.getConfiguration('comunicate.mcp', uri).update('enabled', true);
  const tools = await startServers(60);
  const reply = await vscode.lm.invokeTool(tools[0].name, { input: { query: 'repositories' } });
  const text = reply.content.map(({ value }) => value).join('');
  return { trusted: true, before, servers: tools.length, tool: tools[0].name, text, check: await check() };
}

exports.activate = async () => {
  const report = await observe().catch((error) => ({ error: error.stack }));
  writeFileSync(`${process.env.TRIAL_REPORT}.part`, JSON.stringify(report));
  renameSync(`${process.env.TRIAL_REPORT}.part`, process.env.TRIAL_REPORT);
};
