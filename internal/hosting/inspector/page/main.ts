// The inspector's page. A report comes with its state, and a live page asks for one every second.

import { drawCorrections } from "./corrections.ts";
import { byID } from "./elements.ts";
import { aim, takeOrders } from "./orders.ts";
import { drawFigures, drawMatches, drawOverview } from "./overview.ts";
import { drawPlayer, drawPlayers } from "./players.ts";
import type { State } from "./state.ts";
import { drawTraffic } from "./traffic.ts";

let state = JSON.parse(byID("state").textContent ?? "") as State | null;
const live = state === null;
/** The match is in the address, so that a reload or a link keeps it. */
const choice = { match: new URLSearchParams(location.hash.slice(1)).get("match") ?? "", player: 0 };

function draw(): void {
	if (!state) return;
	const m = state.match;
	document.title = byID("title").textContent = `${state.title} ${live ? "inspector" : "report"}`;
	byID("about").textContent = state.run?.settings ?? (m && `match ${m.id} · tick ${m.tick.toLocaleString("en")}`);
	byID("idle").hidden = m !== null;
	byID("match").hidden = m === null;
	drawMatches(state, chooseMatch);
	if (!m) return;

	const chosen = m.players.find((p) => p.id === choice.player) ?? m.players.find((p) => p.role !== "bot");
	choice.player = chosen?.id ?? 0;
	drawOverview(m, live);
	drawPlayers(m, chosen, live, choosePlayer);
	drawPlayer(m, chosen, live);
	drawTraffic(m, live);
	drawCorrections(m, chosen, live);
	if (chosen) aim(m.id, chosen);
}

function chooseMatch(id: string): void {
	choice.match = id;
	choice.player = 0;
	history.replaceState(null, "", `#${new URLSearchParams({ match: id })}`);
	void refresh();
}

function choosePlayer(id: number): void {
	choice.player = id;
	draw();
}

let asked = 0;

async function refresh(): Promise<void> {
	const turn = ++asked, query = new URLSearchParams({ match: choice.match, player: String(choice.player) });
	let trouble = "";
	try {
		// An address that has a password in it cannot be fetched.
		const url = new URL(`inspector/state?${query}`, location.origin + location.pathname);
		const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
		const fresh = response.ok ? ((await response.json()) as State) : null;
		if (turn !== asked) return;
		trouble = fresh ? "" : `Refused: ${await response.text()}`;
		state = fresh ?? state;
		choice.match = state?.match?.id ?? choice.match;
	} catch {
		trouble = "The server does not answer. This is the last that it said.";
	}
	byID("status").textContent = trouble || "● live";
	byID("status").className = trouble ? "red" : "green";
	byID("match").classList.toggle("stale", trouble !== "");
	draw();
}

/** A hidden page asks for nothing, which lets the match stop counting. */
async function poll(): Promise<void> {
	if (!document.hidden) await refresh();
	setTimeout(poll, 1000);
}

for (const box of ["only", "every"]) byID(box).addEventListener("change", draw);
byID("orders").hidden = !live;
if (state?.run) {
	drawFigures(state.run.figures);
	draw();
} else {
	takeOrders(refresh);
	void poll();
}
