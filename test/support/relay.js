import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { listening } from "./scene.js";

/**
 * A network in front of a server on loopback, reached at `url`. `stall` holds everything back until `resume`, and `cut`
 * ends every connection. With `port` changed it leads to another server, and with none to nowhere.
 */
export async function startRelay(target) {
  const url = new URL(target);
  const sockets = new Set();
  let held;
  const pass = (step) => (held ? held.push(step) : step());
  const relay = {
    port: url.port,
    stall: () => void (held ??= []),
    resume() {
      const steps = held;
      held = undefined;
      for (const step of steps) step();
    },
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const forward = (from, to) => {
    sockets.add(from.on("error", () => {}));
    from.on("data", (data) => pass(() => to.write(data))).on("close", () => pass(() => to.end()));
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (!relay.port) return void client.destroy();
    const onward = connect({ port: relay.port, host: "127.0.0.1", noDelay: true });
    forward(client, onward);
    forward(onward, client);
  });
  onTestFinished(() => relay.cut());
  url.port = await listening(server);
  return Object.assign(relay, { url: url.href });
}
