export const SEVERITIES = ['CRITICAL', 'HIGH', 'MEDIUM', 'LOW'] as const;
export const BEHAVIORS = ['auto_fix', 'block', 'document_only', 'ignore'] as const;
export const TRIGGERS = ['commit', 'push', 'handoff'] as const;
export const REVIEW_SCOPES = ['all', 'staged', 'committed'] as const;
export const FINDING_FORMATS = [
  'sarif',
  'rdjson',
  'rdjsonl',
  'eslint',
  'tsc',
  'prettier',
  'coderabbit',
  'exit-code',
] as const;

export type Severity = (typeof SEVERITIES)[number];
export type Behavior = (typeof BEHAVIORS)[number];
export type Trigger = (typeof TRIGGERS)[number];
export type FindingFormat = (typeof FINDING_FORMATS)[number];

export interface ReviewerSettings {
  preset?: string;
  name?: string;
  command?: string[];
  format?: FindingFormat;
  files?: string[];
  passFiles?: boolean;
  severity?: Record<string, Severity>;
  on?: Trigger[];
}

export interface FixerSettings {
  preset?: string;
  command?: string[];
}

/** A `review` block as it was written: at the top of the config, in a role, or in an agent definition. */
export interface ReviewSettings {
  maxIterations?: number;
  timeoutMinutes?: number;
  behavior?: Partial<Record<Severity, Behavior>>;
  reviewers?: ReviewerSettings[];
  fixer?: FixerSettings;
}
