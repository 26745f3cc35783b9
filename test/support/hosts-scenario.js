// Agents on three workers mail each other while one worker is killed, one is frozen, and the database restarts.
// bench/hosts.js runs it at full size, and test/e2e/hosts-scenario.test.ts small.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fleet } from "./fleet.js";

const PRICES = { input: 10, output: 30 };
const AMPLE_DOLLARS = 1000;
const TIGHT_DOLLARS = 10;
/** What each reply to a family with the tight limit bills, once the faults are over. */
const DEAR_TOKENS = 8000;
const LONG_MS = 240_000;

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
const repeated = (values) => [...tally(values)].filter(([, count]) => count > 1).map(([value]) => value);
const tally = (values) => values.reduce((counts, value) => counts.set(value, (counts.get(value) ?? 0) + 1), new Map());
const billed = ({ usage }) => (usage ? (usage.input * PRICES.input + usage.output * PRICES.output) / 1e6 : 0);

/** The model. Every command has a number of its own, which it appends to `ranFile`. */
class Script {
  /** Then `spending`, in which each lead and its subagent use up their limit, and `draining`. */
  phase = "working";
  commands = 0;
  /** While draining: how many more of those who are woken pass a mail on. */
  linksLeft = 0;
  delegated = new Set();

  constructor({ names, leads, ranFile, thinkMs }) {
    Object.assign(this, { names, leads, ranFile, thinkMs, readers: names.filter((name) => !leads.includes(name)) });
  }

  reply(request) {
    const [, role, child] = /ROLE-(\w+)\.|CHILD-OF-(\w+)\./.exec(request.text) ?? [];
    const account = role ?? child;
    Object.assign(request, { account, agent: role ?? `${child}-helper` });
    if (!request.tool) return { text: "Go on." };
    const number = ++this.commands;
    const note = `echo ${number} >> ${this.ranFile}`;
    const delayMs = this.thinkMs * (0.5 + (number % 10) / 10);
    const isLead = this.leads.includes(role);
    if (isLead && !this.delegated.has(role)) {
      this.delegated.add(role);
      return { command: `${note}; subagent create helper 'CHILD-OF-${role}.'` };
    }
    if (this.phase !== "working" && (isLead || child)) {
      return { command: `${note}; echo ${number}`, outputTokens: DEAR_TOKENS };
    }
    const { readers } = this;
    const send = (index) => `${note}; llmail send ${readers[index % readers.length]} hello M${number}`;
    if (this.phase !== "draining") return { command: send(number * 7919), delayMs };
    if (this.linksLeft === 0) return { command: `${note}; llmail wait` };
    this.linksLeft--;
    return { command: `${send(readers.indexOf(role) + 1)}; llmail wait` };
  }
}

/** `agents` counts subagents too: every tenth agent is one. Gives `faults`, all empty if nothing went wrong, and `figures`. */
export async function runScenario(postgres, { agents, thinkMs, steadyMs, onStep = () => {} }) {
  const names = Array.from({ length: agents - Math.ceil(agents / 10) }, (_, i) => `agent${i}`);
  const leads = names.slice(0, agents - names.length);
  const fleet = await Fleet.create(await postgres.newDatabase(), (request) => forget(request, script.reply(request)));
  const script = new Script({ names, leads, ranFile: join(fleet.folder, "ran"), thinkMs });
  try {
    for (const name of names) {
      const own = leads.includes(name) ? { spendLimitDollars: TIGHT_DOLLARS, subagentMax: 1 } : {};
      fleet.agent(name, { spendLimitDollars: AMPLE_DOLLARS, modelPrices: { local: PRICES }, ...own });
    }
    const figures = await disturb(fleet, postgres, script, { agents, steadyMs, onStep });
    const { faults, counts } = await audit(fleet, script);
    return { faults, figures: { ...figures, ...counts } };
  } finally {
    await fleet.close();
  }
}

/** Keeps the server's list of requests small. */
function forget(request, reply) {
  Object.assign(request, { body: { ...request.body, messages: undefined }, prompt: "", text: "", latest: "" });
  return reply;
}

async function disturb(fleet, postgres, script, { agents, steadyMs, onStep }) {
  const { requests } = fleet.model;
  /** Waits until each of these has asked the model after `since`. */
  const resumed = async (names, since) => {
    const allAsked = () => {
      const asked = new Set(requests.filter(({ receivedAt }) => receivedAt > since).map(({ agent }) => agent));
      return names.every((name) => asked.has(name));
    };
    await fleet.until(allAsked, `${names.length} agents going on`, LONG_MS);
  };
  const hit = async (worker, signal) => {
    const names = Object.entries(await fleet.places()).flatMap(([name, pid]) => (pid === worker.pid ? name : []));
    const [start, startedAt] = [performance.now(), Date.now()];
    worker.child.kill(signal);
    const taken = async () => {
      const places = await fleet.places();
      return names.every((name) => places[name] && places[name] !== worker.pid);
    };
    const seconds = () => (performance.now() - start) / 1000;
    await fleet.until(taken, `a takeover after ${signal}`, LONG_MS);
    const takenSeconds = seconds();
    const toldSince = `select distinct agent from naisys.events
      where type = 'message' and time >= ${startedAt} and event like '%You have moved%'`;
    const told = async () => {
      const agents = new Set((await fleet.sql(toldSince)).map(({ agent }) => agent));
      return names.every((name) => agents.has(name));
    };
    await fleet.until(told, "each being told that it moved", LONG_MS);
    return { agents: names.length, takenSeconds, resumedSeconds: seconds() };
  };

  // The two that will fail get a third each.
  const slots = (count) => ["--slots", `${count}`];
  const third = Math.floor(script.names.length / 3);
  const [first, second] = [await fleet.worker(slots(third)), await fleet.worker(slots(third))];
  const start = performance.now();
  await fleet.ok("deploy", "team");
  const heldCount = async () => Object.keys(await fleet.places()).length;
  await fleet.until(async () => (await heldCount()) >= 2 * third, "two full workers", LONG_MS);
  const last = await fleet.worker(slots(agents));
  const everyone = [...script.names, ...script.leads.map((name) => `${name}-helper`)];
  await resumed(everyone, 0);
  const startSeconds = (performance.now() - start) / 1000;

  onStep("steady work");
  const from = Date.now();
  await sleep(steadyMs);
  const mail = await timeMail(fleet, from);

  onStep("working flat out");
  const { thinkMs } = script;
  script.thinkMs = 0;
  await resumed(everyone, performance.now());
  const [flatOut, asked] = [performance.now(), requests.length];
  await sleep(steadyMs / 2);
  const turnsPerSecond = ((requests.length - asked) * 1000) / (performance.now() - flatOut);
  script.thinkMs = thinkMs;
  await resumed(everyone, performance.now());

  onStep("killing a worker");
  const killed = await hit(first, "SIGKILL");
  await fleet.worker(slots(agents));
  onStep("freezing a worker");
  const frozen = await hit(second, "SIGSTOP");
  second.child.kill("SIGCONT");
  await sleep(steadyMs / 4);

  onStep("restarting the database");
  const before = await fleet.places();
  await postgres.stop({ crash: true });
  await sleep(steadyMs / 2);
  await postgres.start();
  const back = performance.now();
  await resumed(everyone, back);
  const after = await fleet.places();
  const restart = {
    seconds: (performance.now() - back) / 1000,
    moved: everyone.filter((name) => before[name] !== after[name]).length,
  };

  onStep("ending a worker");
  const terminated = await hit(last, "SIGTERM");

  onStep("spending the shared limits");
  script.phase = "spending";
  const spentOut = `select from naisys.deployments where course::json->>'ending' = 'spend-limit'`;
  await fleet.until(async () => (await fleet.sql(spentOut)).length === script.leads.length, "the limits", LONG_MS);
  script.phase = "draining";
  const restless = `select from naisys.agents where holder is not null and state <> 'waiting for mail'
    union all select from naisys.mailboxes where unread = 1 and owner not in ('${script.leads.join("', '")}')`;
  const allRead = async () => (await fleet.sql(restless)).length === 0;
  await fleet.until(allRead, "all mail being read", LONG_MS);

  onStep("passing mail along a chain of waiting agents");
  const chainStart = Date.now();
  script.linksLeft = agents;
  await fleet.ok("mail", "send", script.readers[0], "hello", "M0");
  await fleet.until(async () => script.linksLeft === 0 && (await allRead()), "the end of the chain", LONG_MS);
  const wake = await timeMail(fleet, chainStart);
  return { startSeconds, turnsPerSecond, mail, wake, killed, frozen, restart, terminated };
}

/** Milliseconds from sending to the reader's context, which includes the rest of the reader's turn. */
async function timeMail(fleet, from) {
  const rows = await fleet.sql(`select (events.time - mails.time)::int as ms from naisys.events join naisys.mails
    on id = substring(event from '\\[mail (\\d+) from')::bigint where type = 'message' and mails.time >= ${from}`);
  const times = rows.map(({ ms }) => ms);
  return { medianMs: percentile(times, 0.5), p99Ms: percentile(times, 0.99) };
}

async function audit(fleet, script) {
  const rows = await fleet.sql("select agent, event from naisys.events where type in ('message', 'output', 'command')");
  const events = rows.map(({ agent, event }) => ({ agent, ...JSON.parse(event) }));
  const found = (type, pattern) =>
    events.flatMap((event) => {
      const match = event.type === type && pattern.exec(event.text ?? event.command);
      return match ? [{ agent: event.agent, value: match[1] }] : [];
    });
  const mails = await fleet.sql("select id, body, recipients from naisys.mails where subject = 'hello'");
  const stored = new Set(mails.map(({ id }) => id));
  const deliveries = found("message", /^\[mail (\d+) from/).map(({ agent, value }) => `${value} to ${agent}`);
  const delivered = new Set(deliveries);
  const ran = readFileSync(script.ranFile, "utf8").trim().split("\n");
  const journalled = new Set(found("command", /^echo (\d+)/).map(({ value }) => value));

  const agents = JSON.parse(await fleet.ok("status", "--json")).filter(({ lead }) => !lead);
  const bills = new Map();
  for (const request of fleet.model.requests)
    bills.set(request.account, (bills.get(request.account) ?? 0) + billed(request));
  const namesOf = (isWrong) => agents.filter(isWrong).map(({ username }) => username);
  const faults = {
    mailLost: [
      ...found("output", /^Sent mail (\d+)/).flatMap(({ value }) => (stored.has(value) ? [] : value)),
      ...mails
        .map(({ id, recipients }) => `${id} to ${JSON.parse(recipients)[0]}`)
        .filter((one) => !delivered.has(one)),
    ],
    mailRepeated: [...repeated(deliveries), ...repeated(mails.map(({ body }) => body))],
    commandsRepeated: repeated(ran),
    commandsNotJournalled: ran.filter((number) => !journalled.has(number)),
    limitsPassed: namesOf((agent) => Math.max(agent.spentDollars, bills.get(agent.username)) > agent.spendLimitDollars),
    spendUncounted: namesOf((agent) => bills.get(agent.username) > agent.spentDollars + 1e-6),
  };
  return { faults, counts: { mails: mails.length, commands: ran.length } };
}
