// Splits a PowerShell or cmd.exe line into simple commands. It follows quoting, and knows no other grammar.
import { UNKNOWN } from '../../core/rules/effects.js';
import { deeper, type Scope, spend } from './scope.js';
import { runWindowsCommand } from './windows-commands.js';

const TOKENS = {
  powershell:
    /(?<skip><#.*?(?:#>|$)|(?<![^\s;])#[^\n]*|`\r?\n|[^\S\n]+)|(?<redirect>[\d*]?>>?(?:&\d)?)|(?<stop>&&|\|\||[$@]?\(|[;\n|&){}])|@'\r?\n(?<here>.*?)(?:\n'@|$)|@"\r?\n(?<hereSoft>.*?)(?:\n"@|$)|'(?<hard>(?:[^']+|'')*)'?|"(?<soft>(?:[^"`]+|`.?|"")*)"?|(?<bare>\$\{[^}\s]{0,64}\}|`.|[^\s;|&(){}'"`>$]+|\$[\w:]*|.)/gs,
  cmd: /(?<skip>\^\r?\n|[^\S\n]+)|(?<redirect>\d?>>?(?:&\d)?)|(?<stop>[\n|&()])|"(?<hard>[^"]*)"?|\^?(?<here>[^\s|&()"^>]+|.)/gs,
};

function interpolate(text: string, scope: Scope): string {
  return text.replace(/`(.)|\$\(([^()]*)\)|\$\{?((?:env:)?\w+)\}?/gis, (_, escaped, script, name) => {
    if (script) scope.reading.script(script, 'powershell', deeper(scope));
    const value = escaped ?? scope.variables.get(name?.replace(/^env:/i, '')) ?? UNKNOWN;
    spend(scope, value.length);
    return value;
  });
}

export function readWindows(text: string, dialect: 'powershell' | 'cmd', scope: Scope): void {
  let words: string[] = [];
  let ends: (number | undefined)[] = [];
  let inWord = false;
  // A string at the start of a statement is a value to PowerShell, unless `&` or `.` calls it.
  let isValue = false;
  let called = false;
  let input: string | undefined;
  const finish = (stop: string): void => {
    if (words.length > 0 && !isValue) runWindowsCommand({ words, ends, input }, scope);
    input = stop === '|' && isValue ? words[0] : undefined;
    [words, ends, inWord, isValue, called] = [[], [], false, false, stop === '&'];
  };

  for (const match of text.matchAll(TOKENS[dialect])) {
    const { skip, redirect, stop, here, hereSoft, hard, soft, bare } = match.groups ?? {};
    spend(scope, match[0].length);
    if (stop) finish(stop);
    else if (skip || redirect) {
      inWord = false;
      if (redirect && !redirect.includes('&')) {
        words.push('>');
        ends.push(undefined);
      }
    } else {
      const assigned =
        words.length === 0 && bare?.startsWith('$') && /^\s*\+?=/.test(text.substr(match.index + bare.length, 40));
      const value = assigned
        ? (bare as string)
        : (here ?? hard?.replaceAll("''", "'") ?? interpolate(soft ?? hereSoft ?? bare ?? '', scope));
      if (words.length === 0) isValue = dialect === 'powershell' && bare === undefined && !called;
      // The `=` of an assignment is a word of its own, also with no space around it.
      const startsValue = words.length === 1 && words[0]?.startsWith('$') && /^\+?=/.test(value);
      if (startsValue) {
        words.push('=');
        ends.push(undefined);
      }
      const piece = startsValue ? value.replace(/^\+?=/, '') : value;
      if (startsValue) inWord = false;
      if (startsValue && !piece) continue;
      words.push((inWord ? words.pop() : '') + piece);
      ends[words.length - 1] = scope.nested ? undefined : match.index + match[0].length;
      inWord = true;
    }
  }
  finish('');
}
