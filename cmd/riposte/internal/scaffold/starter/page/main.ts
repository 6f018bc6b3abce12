// riposte.js is generated from the Go rules. "go run ." writes its types beside this file.
import { open } from "./riposte.js";
import { draw } from "./draw.ts";

const held = new Set<string>();
addEventListener("keydown", event => held.add(event.code));
addEventListener("keyup", event => held.delete(event.code));
addEventListener("blur", () => held.clear());

const pressed = (...keys: string[]): number => (keys.some(key => held.has(key)) ? 1 : 0);

const match = await open();
match.join();

requestAnimationFrame(function frame(): void {
	const view = match.frame({
		move: {
			x: pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
			y: pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
		},
	});
	if (view) draw(view);
	requestAnimationFrame(frame);
});
