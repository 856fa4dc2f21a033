// Times that count by themselves. They follow the store's clock, which decides expiry, and not the browser's.
import { h } from './dom.js';

let ahead = 0;

export function setClock(storeNow) {
  ahead = Date.parse(storeNow) - Date.now();
}

function span(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return `${minutes} min`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`;
}

const ENDING_MS = 5 * 60_000;

function update(element) {
  const now = Date.now() + ahead;
  const time = Date.parse(element.dateTime);
  let text = now - time < 10_000 ? 'just now' : `${span(now - time)} ago`;
  if (element.dataset.from) {
    text = time > now ? `${span(time - now)} left` : 'ended';
    element.style.setProperty('--left', Math.max(0, (time - now) / (time - Date.parse(element.dataset.from))));
    element.classList.toggle('ending', time - now < ENDING_MS);
  }
  if (element.textContent !== text) element.textContent = text;
  return element;
}

export function ago(time) {
  return update(h('time', { datetime: time, title: new Date(time).toLocaleString() }));
}

/** With a bar that runs down. */
export function timeLeft({ claimedAt, expiresAt }) {
  const title = `until ${new Date(expiresAt).toLocaleString()}`;
  return update(h('time.left', { datetime: expiresAt, 'data-from': claimedAt, title }));
}

setInterval(() => document.querySelectorAll('time').forEach(update), 1000);
