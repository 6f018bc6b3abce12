/** Returns an element of body.html. */
export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.querySelector<T>(`#${id}`);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** Makes an element. Strings become text, never markup. */
export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Wraps a function so that it runs only when its argument differs from the last. */
export function onChange<T>(show: (value: T) => void): (value: T) => void {
  let shown = "";
  return (value) => {
    const key = JSON.stringify(value);
    if (key !== shown) show(value);
    shown = key;
  };
}
