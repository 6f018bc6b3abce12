// Elements are made here, from nodes and text. Nothing on the page is parsed from a string, so no name becomes markup.

export function make<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag, className = "", ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
	const element = document.createElement(tag);
	element.className = className;
	element.append(...children);
	return element;
}

export function byID<T extends HTMLElement = HTMLElement>(id: string): T {
	return document.getElementById(id) as T;
}

/** A row of a bar chart, whose bar is a share of the longest possible. */
export function bar(kind: string, label: Node | string, colour: string, share: number, ...figures: string[]): Node {
	const fill = make("i", colour);
	fill.style.width = `${100 * Math.min(share, 1)}%`;
	const name = make("span", "", label);
	name.title = name.textContent ?? "";
	return make("div", `bar ${kind}`, name, make("span", "", fill), ...figures.map((text) => make("span", "", text)));
}

/**
 * Gives a parent one child for each key, in order. A child stays the same element from one call to the next, so a
 * refresh takes away neither the focus nor a click that has begun.
 */
export function keep<T>(
	parent: HTMLElement, items: readonly T[], keyOf: (item: T) => string,
	create: (item: T) => HTMLElement, update: (child: HTMLElement, item: T) => void,
): void {
	const old = new Map([...parent.children].map((child) => [(child as HTMLElement).dataset.key, child as HTMLElement]));
	const keys = new Set<string | undefined>(items.map(keyOf));
	for (const [key, child] of old) {
		if (!keys.has(key)) child.remove();
	}
	items.forEach((item, i) => {
		const child = old.get(keyOf(item)) ?? create(item);
		child.dataset.key = keyOf(item);
		if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
		update(child, item);
	});
}
