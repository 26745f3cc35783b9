import type { Masker } from "../base/secrets.js";

/** The real variables and both `.env` files, merged. */
export interface Environment {
  /** No value is blank, and `NAISYS_FOLDER` is always set. The endpoint rule has been applied to the keys. */
  variables: Readonly<Record<string, string>>;
  /** The names in `variables` whose values come from the current folder's `.env` alone. */
  fromProject: string[];
  /** What an agent's shell may inherit: nothing secret, and from `.env` files only the folders and `WEBSITE_URL`. */
  inheritable: Readonly<Record<string, string>>;
  /** Knows every secret of every source, also those that lost to another source. */
  masker: Masker;
  /** `NAISYS_FOLDER`, absolute. */
  dataFolder: string;
  /** `WEBSITE_FOLDER`, absolute. */
  websiteFolder?: string;
  userHome: string;
  cwd: string;
  /** Where the user's own `.env` belongs, whether or not it exists. */
  userFile: string;
  /** To print at the start: other hosts that the current folder's `.env` names, and keys withheld from them. */
  notices: string[];
  /** For an agent that will run on another host: `${env.NAME}` stays as it is written. */
  leavesUnresolved?: boolean;
}

export type McpServer =
  { command: string; args: string[]; env: Record<string, string> } | { url: string; headers: Record<string, string> };

/** An agent file with its defaults applied and its variables expanded. Paths are absolute. */
export interface AgentSettings {
  username: string;
  title: string;
  agentPrompt: string;
  spendLimitDollars: number;
  spendLimitHours?: number;
  shellModel: string;
  dreamModel: string;
  webModel: string;
  guardModel: string;
  fallbackModel?: string;
  imageModel?: string;
  modelPrices: Record<string, { input: number; output: number; cachedInput?: number }>;
  reasoningEffort?: "low" | "medium" | "high";
  commandFormat: "tool" | "text";
  tokenMax: number;
  replyTokenMax: number;
  outputTokenMax: number;
  commandTimeoutSeconds: number;
  debugPauseSeconds: number;
  wakeOnMessage: boolean;
  commandProtection: "none" | "manual" | "auto";
  sandbox: false | { network: boolean; writable: string[] };
  subagentMax: number;
  mailBlackoutCycles: number;
  mailMessageTokenMax?: number;
  initialCommands: string[];
  workingDirectory?: string;
  shellEnv: Record<string, string>;
  doneWhen?: string;
  mcpServers: Record<string, McpServer>;
  hosts: string[];
}

export interface AgentDefinition {
  /** Absolute. Absent for an agent that a program gave as an object. */
  file?: string;
  /** `${agent.directory}`. */
  directory: string;
  settings: AgentSettings;
  /** Such as a key that looks misspelt. */
  warnings: string[];
}

/** From the command line. They apply before defaults and variables, so `dreamModel` follows `--model`. */
export type AgentOverrides = Partial<Pick<AgentSettings, "shellModel" | "workingDirectory">>;
