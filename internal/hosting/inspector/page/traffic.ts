import { bar, byID, make } from "./elements.ts";
import { percent, quantity } from "./numbers.ts";
import type { Flow, Match } from "./state.ts";

const sum = (flows: readonly Flow[]) => flows.reduce((total, flow) => total + flow.bytes, 0);

export function drawTraffic({ traffic: { total, flows } }: Match, live: boolean): void {
	const list = byID("flows");
	byID("bytes-note").textContent = total ? `${quantity(total, "B/s")} to a player${live ? ", lately" : ""}` : "";
	if (!total) {
		list.replaceChildren(make("p", "empty", "Nothing has been counted yet."));
		return;
	}
	const tables = [...new Set(flows.map((flow) => flow.table))]
		.map((name) => ({ name, flows: flows.filter((flow) => flow.table === name && flow.bytes >= 0.05) }))
		.filter((table) => table.flows.length > 0)
		.toSorted((a, b) => sum(b.flows) - sum(a.flows));
	const rest = Math.max(total - sum(flows), 0);
	const longest = Math.max(rest, ...tables.map((table) => sum(table.flows)));
	const row = (kind: string, label: Node | string, colour: string, bytes: number) =>
		bar(kind, label, colour, bytes / longest, quantity(bytes, "B/s"), percent(bytes, total));

	const every = byID<HTMLInputElement>("every").checked;
	const rows = [row("table", "Packet headers and the rest", "grey", rest)];
	for (const table of tables) {
		rows.push(row("table", table.name || "Snapshot headers", table.name ? "green" : "grey", sum(table.flows)));
		if (!table.flows.some((flow) => flow.field)) continue; // events are counted whole
		const shown = every ? table.flows : table.flows.filter((flow, i) => i < 6 && flow.bytes >= total / 200);
		for (const { field, bytes } of shown) {
			rows.push(row("field", field ? make("code", "", field) : "which rows and fields changed", "green", bytes));
		}
		const others = table.flows.slice(shown.length);
		if (shown.length > 0 && others.length > 0) rows.push(row("field", `${others.length} more`, "green", sum(others)));
	}
	list.replaceChildren(...rows);
}
