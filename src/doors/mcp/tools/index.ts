import type { Tool } from '../tool.js';
import { ADMIN_TOOLS } from './admin.js';
import { BRANCH_TOOLS } from './branches.js';
import { CLAIM_TOOLS } from './claims.js';
import { DECISION_TOOLS } from './decisions.js';
import { BRIEFING_TOOL, TEAMWORK_TOOLS } from './teamwork.js';

export const TOOLS: Tool[] = [
  BRIEFING_TOOL,
  ...CLAIM_TOOLS,
  ...TEAMWORK_TOOLS,
  ...BRANCH_TOOLS,
  ...DECISION_TOOLS,
  ...ADMIN_TOOLS,
];
