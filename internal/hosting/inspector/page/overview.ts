import { byID, keep, make } from "./elements.ts";
import { Graph } from "./graph.ts";
import { brief, count } from "./numbers.ts";
import type { Match, State } from "./state.ts";

const parent = byID("overview");
const work = new Graph(parent, "ms", 0.1, "Real time to run the rules and to serve every player");
const bytes = new Graph(parent, "B/s", 1000, "All players together, with IP and UDP headers");
const people = new Graph(parent, "", 4, "Players and spectators who have a connection");

export function drawOverview(m: Match, live: boolean): void {
	work.draw(`Tick time, of ${(1000 / m.tickRate).toFixed(1)} ms`, [
		{ name: "mean", colour: "violet", values: m.work },
		{ name: "longest", colour: "grey", values: m.longest, peak: true },
	], m, live);
	bytes.draw("Bandwidth", [
		{ name: "down", colour: "green", values: m.down },
		{ name: "up", colour: "blue", values: m.up },
	], m, live);
	people.draw("People", [{ name: "connected", colour: "amber", values: m.connected }], m, live);
}

export function drawMatches(state: State, choose: (id: string) => void): void {
	const nav = byID("matches");
	nav.hidden = state.matches.length < 2;
	keep(nav, state.matches, (m) => m.id, (m) => {
		const button = make("button", "", m.id, make("small"));
		button.addEventListener("click", () => choose(m.id));
		return button;
	}, (button, m) => {
		button.ariaPressed = String(m.id === state.match?.id);
		button.lastElementChild?.replaceChildren(`${count(m.people, "person", "people")}, ${brief(m.work[0])} ms`);
	});
}

export function drawFigures(figures: readonly [string, string][]): void {
	const list = byID("figures");
	list.hidden = false;
	list.replaceChildren(...figures.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value))));
}
