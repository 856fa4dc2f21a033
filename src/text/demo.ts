import kleur from 'kleur';
import type { DemoEvent } from '../app/demo/stage.js';
import { safeBlock } from './terminal.js';

export function demoText(event: DemoEvent): string {
  if (event.kind === 'scene') return `\n${kleur.bold(event.title)}`;
  const { who, command, exitCode, output } = event;
  const prompt = `  ${kleur.cyan(`${who}$`)} ${command}`;
  return output ? `${prompt}\n${(exitCode === 0 ? kleur.dim : kleur.red)(safeBlock(output, '    '))}` : prompt;
}
