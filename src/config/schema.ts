// The one definition of an agent file: validation, defaults, the JSON Schema and the manual's key table come from it.
// Each error text completes the sentence "KEY must be …".
import * as z from "zod/mini";

const RESERVED_USERNAMES = ["admin", "debug", "runner"];
/** Money is counted in billionths, which must stay exact. */
const MOST_DOLLARS = 1_000_000;
export const USUAL_OUTPUT_TOKENS = 4000;

const text = (error = "text"): z.ZodMiniString<string> => z.string(error).check(z.regex(/\S/, error));
const anyText = (): z.ZodMiniString<string> => z.string("text (put it in quotes)");
const model = (): z.ZodMiniString<string> => text("a model's name, such as auto or ollama/ID (see `naisys models`)");
const flag = (): z.ZodMiniBoolean<boolean> => z.boolean("true or false");

function positive(example: number, most = 1e9): z.ZodMiniNumber<number> {
  const error = `a plain number above 0, such as ${example}`;
  return z.number(error).check(z.gt(0, error), z.lte(most, `at most ${most}`));
}

function atLeastZero(): z.ZodMiniNumber<number> {
  const error = "a plain number, 0 or more";
  return z.number(error).check(z.gte(0, error));
}

function whole(least: number): z.ZodMiniNumberFormat {
  const error = `a whole number in plain digits, ${least} or more`;
  return z.int(error).check(z.gte(least, error));
}

function oneOf<const Word extends string>(...words: Word[]): z.ZodMiniEnum<{ [Key in Word]: Key }> {
  return z.enum(words, `one of ${words.join(", ")}`) as z.ZodMiniEnum<{ [Key in Word]: Key }>;
}

const COMMAND = 'text (quote a command that holds ": " or starts with a bracket)';
const variableName = z.string().check(z.regex(/^[A-Za-z_]\w*$/));
const variables = z.record(variableName, anyText(), "`NAME: value` lines, with letters, digits and _ in each name");

const price = z.strictObject(
  { input: atLeastZero(), output: atLeastZero(), cachedInput: z.optional(atLeastZero()) },
  "like {input: 3, output: 15, cachedInput: 0.3}",
);

const sandbox = z.strictObject(
  { network: z._default(flag(), true), writable: z._default(z.array(text("a path"), "a list of paths"), []) },
  "like {network: false, writable: [paths]}",
);

const mcpServer = z
  .strictObject(
    {
      type: z.optional(oneOf("stdio", "http", "streamable-http", "sse")),
      command: z.optional(text()),
      args: z.optional(z.array(anyText(), "a list")),
      env: z.optional(variables),
      url: z.optional(
        z.string("a URL").check(z.regex(/^https?:\/\/\S+$/i, "a URL that starts with http:// or https://")),
      ),
      headers: z.optional(z.record(z.string(), anyText(), "`Name: value` lines")),
    },
    "like {command, args, env} or {url, headers}",
  )
  .check(
    z.refine(
      ({ command, args, env, url, headers }) => (url ? !(command ?? args ?? env) : command && !headers),
      "either {command, args, env} or {url, headers}",
    ),
  );

const username = z.string("a name").check(
  z.regex(/^\w([\w-]|\.(?=[\w-]))*$/, "letters, digits, _, - and inner dots, such as smith"),
  z.maxLength(64, "at most 64 characters"),
  z.refine(
    (name) => !RESERVED_USERNAMES.includes(name.toLowerCase()),
    `a name other than ${RESERVED_USERNAMES.join(", ")}, which are reserved`,
  ),
);

/** `otherwise` words a default that is no fixed value. */
function key<Schema extends z.ZodMiniType>(schema: Schema, description: string, otherwise?: string): Schema {
  z.globalRegistry.add(schema, { description, ...(otherwise && { defaultDescription: otherwise }) });
  return schema;
}

export const agentSchema = z.object({
  username: key(
    username,
    "Name in the prompt, mail, logs and home folder. Letters, digits, `_`, `-` and inner dots; matched without regard to case.",
  ),
  agentPrompt: key(text("text that gives the agent's role and job"), "Role and job."),
  spendLimitDollars: key(
    positive(2.5, MOST_DOLLARS),
    "Hard limit for the agent and all its descendants, across restarts.",
  ),
  spendLimitHours: key(
    z.optional(positive(24)),
    "Makes the limit a rolling window; the agent sleeps until money frees up.",
  ),
  title: key(z._default(text(), "Assistant"), "How others see its role."),
  shellModel: key(z._default(model(), "auto"), "The model at the shell."),
  dreamModel: key(z.optional(model()), "Writes the hand-over between sessions.", "`shellModel`"),
  webModel: key(z.optional(model()), "Reduces long web pages.", "`shellModel`"),
  guardModel: key(z.optional(model()), "Judges commands under `commandProtection: auto`.", "`shellModel`"),
  fallbackModel: key(z.optional(model()), "Takes over when `shellModel` stays unavailable."),
  imageModel: key(z.optional(model()), "Enables `genimg`."),
  modelPrices: key(
    z._default(z.record(z.string(), price, "lines like `local: {input: 3, output: 15}`"), {}),
    "Dollars per million tokens by model name, such as `local: {input: 3, output: 15, cachedInput: 0.3}`.",
  ),
  reasoningEffort: key(z.optional(oneOf("low", "medium", "high")), "`low`, `medium` or `high`.", "the provider's"),
  commandFormat: key(
    z._default(oneOf("tool", "text"), "tool"),
    "`text` for models with no tool calling; also chosen when a server says it has none.",
  ),
  tokenMax: key(z._default(whole(1), 60_000), "Most tokens in one session's context. Enforced."),
  replyTokenMax: key(z._default(whole(1), 8192), "Most tokens in one model reply, thinking included."),
  outputTokenMax: key(
    z.optional(whole(1)),
    "Most tokens shown for one command.",
    `${USUAL_OUTPUT_TOKENS}, at most a quarter of \`tokenMax\``,
  ),
  commandTimeoutSeconds: key(
    z._default(positive(15), 15),
    "When a running command hands control back. Fractions work.",
  ),
  debugPauseSeconds: key(z._default(atLeastZero(), 0), "Pause at the debug prompt; 0 waits for Enter. Fractions work."),
  wakeOnMessage: key(z._default(flag(), false), "Mail ends that pause."),
  commandProtection: key(
    z._default(oneOf("none", "manual", "auto"), "none"),
    "`none`; `manual` asks you about each command; `auto` asks `guardModel`.",
  ),
  sandbox: key(
    z._default(z.union([flag(), sandbox], "true, false or like {network: false, writable: [paths]}"), false),
    "`true`, or `{network: false, writable: [paths]}`. The network stays on unless it is turned off.",
  ),
  subagentMax: key(z._default(whole(0), 0), "Most descendants running at once, at any depth."),
  mailBlackoutCycles: key(z._default(whole(0), 0), "Turns after a delivery in which further mail is held back."),
  mailMessageTokenMax: key(z.optional(whole(1)), "Longest mail that this agent may send."),
  initialCommands: key(
    z._default(z.array(text(COMMAND), "a list of commands, each on a line that starts with `- `"), []),
    "Run at the start of each session and shown to the model. A failure is not fatal.",
  ),
  workingDirectory: key(
    z.optional(text("a path")),
    "Where the shell starts. `HOME` is always the agent's own home.",
    "its home",
  ),
  shellEnv: key(
    z._default(variables, {}),
    "Variables to hand to the shell, such as `GITHUB_TOKEN: ${env.GITHUB_TOKEN}`.",
  ),
  doneWhen: key(
    z.optional(text(COMMAND)),
    "A command that must exit 0 before `completetask` is accepted. The model is told of it.",
  ),
  mcpServers: key(
    z._default(z.record(z.string(), mcpServer, "servers by name, like `files: {command: npx, args: [...]}`"), {}),
    "MCP servers by name, each `{command, args, env}` or `{url, headers}`.",
  ),
  hosts: key(z._default(z.array(text(), "a list of labels"), []), "Labels of the workers that may run it.", "any"),
});

export const AGENT_KEYS = Object.keys(agentSchema.shape);
export const MODEL_KEYS = [
  "shellModel",
  "dreamModel",
  "webModel",
  "guardModel",
  "fallbackModel",
  "imageModel",
] as const;

/** What an agent file holds, as an object. Any other key is a custom variable. */
export type AgentInput = z.input<typeof agentSchema> & Record<string, unknown>;
