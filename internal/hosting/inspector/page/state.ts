// What state.go sends.

/** One line of a graph, the newest value last. Null is a gap. */
export type Series = readonly (number | null)[];

export interface State {
	title: string;
	matches: { id: string; people: number; work: Series }[];
	match: Match | null;
	/** Set in the report of a simulated run. */
	run: { settings: string; figures: [name: string, value: string][] } | null;
}

export interface Timeline {
	/** How many samples a graph has room for. */
	width: number;
	/** The seconds from one sample to the next. */
	period: number;
	/** When the last was taken. */
	seconds: number;
}

export interface Match extends Timeline, Record<"work" | "longest" | "down" | "up" | "connected", Series> {
	id: string;
	tick: number;
	tickRate: number;
	players: Player[];
	traffic: { total: number; flows: Flow[] };
	corrections: { total: number; late: number; fields: Cause[]; recent: Correction[] };
}

export type Figure = "ping" | "jitter" | "loss" | "missed" | "down" | "up" | "buffer" | "corrections";

export interface Player extends Record<Figure, Series> {
	id: number;
	/** The player's own choice: show it as text, never as markup. */
	name: string;
	role: "playing" | "watching" | "away" | "bot" | "left";
	address: string;
	imposed: string;
}

export interface Field {
	table: string;
	field: string;
}

export interface Flow extends Field {
	bytes: number;
}

export interface Cause extends Field {
	count: number;
	sum: number;
	worst: number;
}

export interface Correction {
	tick: number;
	player: number;
	name: string;
	late: boolean;
	mismatches: (Field & { by: number })[];
}
