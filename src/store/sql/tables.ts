import type { Generated } from "kysely";

/** Names are matched without regard to case, so tables refer to an agent or account by this form of its name. */
export const keyOf = (name: string): string => name.toLowerCase();

/** The schema that the migrations build, which also explain each table. */
export interface Tables {
  agents: {
    key: string;
    username: string;
    epoch: Generated<number>;
    holder: number | null;
    host: string | null;
    pid: number | null;
    head: Generated<number>;
    state: Generated<string>;
    tokens: Generated<number>;
    last_command: Generated<string>;
    updated_at: number;
  };
  profiles: { agent: string; profile: string };
  events: { agent: string; seq: number; time: number; type: string; event: string };
  reservations: {
    account: string;
    id: number;
    holder: number;
    lease: string | null;
    account_name: string;
    agent_name: string;
    model: string;
    purpose: string;
    amount: number;
  };
  charges: { account: string; time: number; total: number; agent: string; amount: number };
  spend_totals: {
    account: string;
    agent: string;
    model: string;
    purpose: string;
    account_name: string;
    agent_name: string;
    calls: number;
    amount: number;
    unknown_calls: number;
    unknown_amount: number;
    input_tokens: number;
    cached_input_tokens: number;
    cache_write_tokens: number;
    output_tokens: number;
  };
  mails: {
    id: Generated<number>;
    thread: number | null;
    time: number;
    sender: string;
    recipients: string;
    folded: string;
    subject: string;
    body: string;
  };
  mailboxes: { owner: string; mail: number; received: number; unread: number };
  orders: { id: Generated<number>; agent: string; kind: string; content: string };
  deployments: {
    key: string;
    name: string;
    definition: string;
    hosts: string;
    wanted: "running" | "stopped";
    version: number;
    course: string;
  };
}
