export const MINUTE = 60_000;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A span of time as people say it: seconds, minutes, hours and minutes, or days. */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return counted(seconds, 'second');
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return counted(minutes, 'minute');
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return counted(Math.round(hours / 24), 'day');
  return counted(hours, 'hour') + (minutes % 60 > 0 ? ` ${counted(minutes % 60, 'minute')}` : '');
}

export function ago(time: string, now: number): string {
  return `${duration(now - Date.parse(time))} ago`;
}

export function lastSeenText(lastSeen: string | undefined, now: number): string {
  return lastSeen ? `last seen ${ago(lastSeen, now)}` : 'never seen';
}

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
