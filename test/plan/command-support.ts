// What the tests of `naisys plan` share.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const sh = (id, command, more = {}) => ({ id, text: `do ${id}`, tool: "shell", input: { command }, ...more });
export const plan = (...steps) => ({ text: JSON.stringify({ steps }) });
export const replies =
  (...list) =>
  () =>
    list.shift() ?? { text: "SUMMARY" };
export const GIVE_UP = { text: '{"answer":"NO-WAY"}' };
export const RUN = ["plan", "--yes", "--model", "local"];
export const ASK = { id: "q", text: "ask", tool: "Ask User", input: { question: "Which city?" } };
export const read = (scene, name) => readFileSync(join(scene.folder, name), "utf8");
export const has = (scene, name) => existsSync(join(scene.folder, name));
export const planFiles = (scene) => scene.stored().filter(([file]) => file.includes("/plans/"));
