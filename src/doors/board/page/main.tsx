import { options, render } from 'preact';
import { Board } from './board.js';
import { SignIn } from './sections/sign-in.js';
import { useSession } from './session.js';

/** Characters that show as nothing or reorder their neighbours, as a file name that poses as another would use. */
const HIDDEN = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function visible(child: unknown): unknown {
  if (Array.isArray(child)) return child.map(visible);
  if (typeof child !== 'string') return child;
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return child.replaceAll('\r\n', '\n').replace(HIDDEN, escaped);
}

// For every text on the page, so that no part can forget it.
options.vnode = ({ props }) => {
  if (props?.children) Object.assign(props, { children: visible(props.children) });
};

function Page() {
  const session = useSession();
  if (session.isOpening) return null;
  return session.pass ? (
    <Board key={session.pass} pass={session.pass} session={session} />
  ) : (
    <SignIn session={session} />
  );
}

render(<Page />, document.getElementById('page') as HTMLElement);
