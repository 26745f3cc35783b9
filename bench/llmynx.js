// Peak memory and time of a scripted run that loads one page with llmynx from a loopback server.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { listenOnLoopback } from "../test/support/loopback.js";
import { BIN, scratchFolder } from "./support.js";

const section = (n) =>
  `<section id="part-${n}"><h2>Part ${n}</h2><p class="lead text-body">Some words on <a href="/reference/topics/${n % 500}.html">a topic</a>, with <code>code(${n})</code> in them. ${"And a plain sentence follows it. ".repeat(4)}</p></section>\n`;
const page = (bytes) => Array.from({ length: bytes / section(1000).length }, (_, n) => section(n)).join("");
const server = createServer(({ url }, response) =>
  response.writeHead(200, { "content-type": "text/html" }).end(page(Number(url.slice(1)))),
);
const port = await listenOnLoopback(server);
const folder = scratchFolder();
const agent = { username: "reader", agentPrompt: "Read.", spendLimitDollars: 1, shellModel: "script/steps.yaml" };
writeFileSync(join(folder, "agent.yaml"), JSON.stringify(agent));
const REPORT_PEAK = `data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))`;

const rows = {};
for (const [name, bytes] of Object.entries({ "no page": 0, "150 KB": 150e3, "5 MB": 5e6 })) {
  const load = bytes ? `llmynx links 127.0.0.1:${port}/${bytes}` : "true";
  writeFileSync(join(folder, "steps.yaml"), JSON.stringify([`${load} && completetask loaded`, "completetask failed"]));
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", REPORT_PEAK, BIN, "run", "agent.yaml"], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
  });
  const [result, kilobytes] = stdout.split("\n");
  if (result !== "loaded") throw new Error(`llmynx failed on ${name}`);
  rows[name] = { "peak MB": Math.round(kilobytes / 1024), "whole run, ms": Math.round(performance.now() - start) };
}
console.table(rows);
server.close();
