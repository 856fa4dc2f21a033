// Signing in, and staying connected.
import { clear, render, toggleFocus } from './render.js';
import { getPass, readFeed, returnPass } from './server.js';

const RETRY_MS = 2000;
// Not a cookie: those go to every port of a host, and so to any development server that an agent starts.
const PASS_KEY = `comunicate pass ${location.pathname}`;

const element = (id) => document.getElementById(id);
let connection = new AbortController();

function showConnection(state, text) {
  if (element('connection').textContent !== text) element('connection').textContent = text;
  document.body.dataset.connection = state;
}

function showBoard(shown) {
  element('board').hidden = element('sign-out').hidden = !shown;
  element('sign-in').hidden = shown;
}

function askForToken(fault = '') {
  connection.abort();
  clear();
  showBoard(false);
  showConnection('none', '');
  element('sign-in-fault').textContent = fault;
  element('token').focus();
}

async function connect(pass) {
  connection.abort();
  connection = new AbortController();
  const { signal } = connection;
  const receive = (update) => {
    render(update);
    if (update.failure) showConnection('stale', 'Out of date');
    else if (update.now) showConnection('live', 'Live');
  };
  showBoard(true);
  showConnection('none', 'Connecting…');
  while (!signal.aborted) {
    const error = await readFeed(pass, receive, signal).catch((thrown) => thrown);
    if (signal.aborted) return;
    if (error?.status === 401) {
      if (localStorage.getItem(PASS_KEY) === pass) localStorage.removeItem(PASS_KEY);
      askForToken('You were signed out: the server started again, or the admin token changed.');
      return;
    }
    showConnection('stale', error?.status ? `Reconnecting: ${error.message}` : 'Reconnecting…');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Gives the fault, if there is one. `wrong` is what to say of a secret that the server does not know. */
async function signIn(secret, wrong) {
  try {
    const pass = await getPass(secret);
    localStorage.setItem(PASS_KEY, pass);
    connect(pass);
    return undefined;
  } catch (error) {
    if (!error.status) return 'The server does not answer. Is it still running?';
    return error.status === 401 ? wrong : `Not opened: ${error.message}.`;
  }
}

async function start() {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  let fault;
  if (code) {
    history.replaceState(null, '', location.pathname);
    fault = await signIn(code, 'That link has been used already, or is too old.');
    if (!fault) return;
  }
  const pass = localStorage.getItem(PASS_KEY);
  if (pass) connect(pass);
  else askForToken(fault);
}

element('sign-in').addEventListener('submit', async (event) => {
  event.preventDefault();
  const fault = await signIn(element('token').value.trim(), 'That is not the admin token.');
  element('token').value = '';
  if (fault) askForToken(fault);
});

element('sign-out').addEventListener('click', () => {
  const pass = localStorage.getItem(PASS_KEY);
  localStorage.removeItem(PASS_KEY);
  askForToken();
  // A server that cannot be reached has ended, and its passes with it, or will never see this one again.
  if (pass) returnPass(pass).catch(() => {});
});

element('agents').addEventListener('click', ({ target }) => {
  const card = target.closest('[data-agent]');
  if (card) toggleFocus(card.dataset.agent);
});

addEventListener('keydown', ({ key }) => {
  if (key === 'Escape') toggleFocus(undefined);
});

// A new link, pasted into a tab that is open already, changes only the fragment.
addEventListener('hashchange', () => {
  if (location.hash.startsWith('#code=')) start();
});

// The map may scroll, and not every browser lets the keyboard reach what does.
element('map').tabIndex = 0;
start();
