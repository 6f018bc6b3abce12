import { make } from "./elements.ts";
import { clock, highest, quantity, roundUp, typical } from "./numbers.ts";
import type { Series, Timeline } from "./state.ts";

export interface Line {
	name: string;
	colour: string;
	values: Series;
	/** Set if a whole run is told by its highest value, and not by its mean. */
	peak?: boolean;
}

/** The least width, in samples, so that a young match's graphs grow into their space. */
const leastWidth = 30;

export function widthOf(time: Timeline, live: boolean): number {
	const taken = Math.round(time.seconds / time.period);
	return Math.max(live ? Math.min(Math.max(taken, leastWidth), time.width) : time.width, 2);
}

/** Draws lines that end at the right edge, with zero at the bottom. */
export function plot(lines: readonly Omit<Line, "name">[], width: number, top: number): SVGElement {
	const svg = shape("svg", { viewBox: `0 0 ${width - 1} 100`, preserveAspectRatio: "none", "aria-hidden": "true" });
	for (const { colour, values } of lines.toReversed()) {
		let stroke = "", area = "";
		for (const run of runs(values, width, top)) {
			const points = run.map(([x, y]) => `${x},${y.toFixed(1)}`).join(" ");
			stroke += `M${points}h0`;
			area += `M${run[0]?.[0]},100 ${points}V100z`;
		}
		svg.append(shape("path", { class: `area ${colour}`, d: area }), shape("path", { class: colour, d: stroke }));
	}
	return svg;
}

/** Splits a series at its gaps. */
function runs(values: Series, width: number, top: number): [number, number][][] {
	const all: [number, number][][] = [[]];
	values.forEach((value, i) => {
		if (value === null) all.push([]);
		else all.at(-1)?.push([width - values.length + i, 100 - (100 * value) / top]);
	});
	return all.filter((run) => run.length > 0);
}

function shape(tag: string, attributes: Record<string, string>): SVGElement {
	const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
	for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
	return element;
}

/** A graph with a legend. Pointing at one reads all of them at that moment. */
export class Graph {
	static #all: Graph[] = [];
	/** From 0 at the left edge to 1 at the right. */
	static #pointer: number | null = null;

	readonly #legend = make("figcaption");
	readonly #plot = make("div", "plot");
	readonly #cursor = make("div", "cursor");
	readonly #axis = make("div", "axis");
	#read = () => {};

	/** The scale reaches at least floor, so that noise about zero looks flat. */
	constructor(parent: HTMLElement, readonly unit: string, readonly floor: number, help: string) {
		this.#legend.title = help;
		parent.append(make("figure", "", this.#legend, this.#plot, this.#axis));
		this.#plot.addEventListener("pointerleave", () => Graph.#point(null));
		this.#plot.addEventListener("pointermove", (event) => {
			const box = this.#plot.getBoundingClientRect();
			Graph.#point(Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1));
		});
		Graph.#all.push(this);
	}

	static #point(at: number | null): void {
		Graph.#pointer = at;
		for (const graph of Graph.#all) graph.#read();
	}

	draw(title: string, lines: readonly Line[], time: Timeline, live: boolean): void {
		const width = widthOf(time, live);
		const most = Math.max(1.05 * highest(lines.map((line) => line.values)), this.floor);
		const top = Math.min(roundUp(most), this.unit === "%" ? 100 : Infinity);
		const moment = (back: number) =>
			live ? (back === 0 ? "now" : `${clock(back * time.period)} ago`) : clock(time.seconds - back * time.period);
		this.#plot.replaceChildren(plot(lines, width, top), make("span", "top", quantity(top, this.unit)), this.#cursor);

		this.#read = () => {
			const back = Graph.#pointer === null ? null : Math.round((1 - Graph.#pointer) * (width - 1));
			this.#cursor.hidden = back === null;
			this.#cursor.style.right = `${(100 * (back ?? 0)) / (width - 1)}%`;
			this.#legend.replaceChildren(make("b", "", title), ...lines.map(({ name, colour, values, peak }) => {
				const overall = peak && !live ? highest([values]) : typical(values, live);
				const value = back === null ? overall : values.at(-1 - back);
				return make("span", colour, `${name} ${quantity(value, this.unit)}`);
			}));
			const labels = [live ? moment(width) : clock(0), back === null ? "" : moment(back), moment(0)];
			this.#axis.replaceChildren(...labels.map((text) => make("span", "", text)));
		};
		this.#read();
	}
}
