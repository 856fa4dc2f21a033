// Building the page. Text only ever becomes text nodes and attribute values, never markup.

/** Characters that show as nothing or reorder their neighbours, as a file name that poses as another would use. */
function visible(text) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/\r\n/g, '\n').replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

function nodes(children) {
  const shown = [children].flat(Infinity).filter((child) => child || child === 0);
  return shown.map((child) => (child instanceof Node ? child : visible(String(child))));
}

/** `h('li.row', { title, vars: { hue: 40 } }, …children)`. `vars` are CSS variables. What is false or empty is left out. */
export function h(selector, { vars = {}, ...attributes }, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) element.setAttribute(name, value === true ? '' : visible(String(value)));
  }
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  element.append(...nodes(children));
  return element;
}

/** Replaces what an element holds. What has a `data-key` keeps its focus, and stays open or closed. */
export function refill(element, children) {
  const keyed = () => [...element.querySelectorAll('[data-key]')];
  const before = new Map(keyed().map((old) => [old.dataset.key, old]));
  const focused = element.contains(document.activeElement) && document.activeElement.closest('[data-key]');
  element.replaceChildren(...nodes(children));
  for (const fresh of keyed()) {
    const old = before.get(fresh.dataset.key);
    if (old instanceof HTMLDetailsElement) fresh.open = old.open;
    if (old && old === focused) (fresh.querySelector(':scope > summary') ?? fresh).focus({ preventScroll: true });
  }
}
