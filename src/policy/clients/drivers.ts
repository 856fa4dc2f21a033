// The drivers, by client. They lie apart from the clients' records, which every hook loads.
import { claudeDriver } from './claude-driver.js';
import { codexDriver } from './codex-driver.js';
import { copilotDriver } from './copilot-driver.js';
import type { Driver } from './driver.js';
import { geminiDriver } from './gemini-driver.js';

export const DRIVERS: Record<string, Driver> = {
  claude: claudeDriver,
  codex: codexDriver,
  copilot: copilotDriver,
  gemini: geminiDriver,
};
