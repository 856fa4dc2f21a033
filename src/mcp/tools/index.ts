import type { Tool } from '../tool.js';
import { ADMIN_TOOLS } from './admin.js';
import { CLAIM_TOOLS } from './claims.js';
import { DECISION_TOOLS } from './decisions.js';
import { LAND_TOOL } from './land.js';
import { MESSAGE_TOOLS } from './messages.js';
import { REVIEW_TOOLS } from './review.js';
import { BRIEFING_TOOL, TEAMWORK_TOOLS } from './teamwork.js';
import { WORK_TOOLS } from './work.js';

export const TOOLS: Tool[] = [
  BRIEFING_TOOL,
  ...CLAIM_TOOLS,
  ...MESSAGE_TOOLS,
  ...TEAMWORK_TOOLS,
  ...WORK_TOOLS,
  ...REVIEW_TOOLS,
  LAND_TOOL,
  ...DECISION_TOOLS,
  ...ADMIN_TOOLS,
];
