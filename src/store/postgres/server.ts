import { Socket } from "node:net";
import pg from "pg";
import { messageOf, NaisysError, UsageError } from "../../base/errors.js";

const CONNECT_TIMEOUT_MS = 10_000;
const ANSWER_TIMEOUT_MS = 60_000;
const URL_ADVICE =
  "NAISYS_DATABASE_URL must look like postgres://user:password@host:5432/database. " +
  "Percent-encode any @ : / ? # or % in the name or password, as in %40 for @.";

/**
 * A frozen client must not keep its row locks, nor a vanished host its holder's lock. Those that wait for a lock give
 * up sooner and try again, or each of a frozen client's transactions would keep it for five seconds in turn.
 */
const SETTINGS = `set search_path = naisys; set idle_in_transaction_session_timeout = '5s'; set lock_timeout = '3s';
  set tcp_keepalives_idle = 5; set tcp_keepalives_interval = 2; set tcp_keepalives_count = 3; set jit = off;
  set default_transaction_isolation = 'read committed'`;

/** Lost connection, shutdown or start-up, too many clients, a killed transaction, locks, a demoted primary. */
const PASSING_CODES = /^(08|57P0[1235]|53300|25P03|40001|40P01|55P03|25006)/;

/** The database cannot be reached for now. */
export class Away extends NaisysError {}

/** One PostgreSQL database: how to connect to it, and what its errors mean. */
export class Server {
  /** With no password. */
  readonly name: string;
  readonly config: pg.ClientConfig;
  private readonly sockets = new Set<Socket>();
  private reached = false;
  private abandoned = false;

  constructor(url: string) {
    this.name = nameOf(url);
    const { INT8, NUMERIC } = pg.types.builtins;
    const types = new pg.TypeOverrides();
    for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
    this.config = {
      connectionString: url,
      application_name: "naisys",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: ANSWER_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 5000,
      types,
      stream: () => this.newSocket(),
    };
  }

  /** A connection outside the pool. */
  async connect(): Promise<pg.Client> {
    const client = new pg.Client(this.config);
    try {
      await this.call(() => client.connect());
      await this.setUp(client);
      return client;
    } catch (error) {
      void client.end();
      throw error;
    }
  }

  async setUp(client: pg.ClientBase): Promise<void> {
    // The query under way fails too, or else the next one does.
    client.on("error", () => {});
    const [row] = await this.script<{ server_encoding: string }>(client, `${SETTINGS}; show server_encoding`);
    if (row?.server_encoding !== "UTF8" && row?.server_encoding !== "SQL_ASCII") {
      throw new UsageError(`The database ${this.name} cannot hold all text. Create it with \`createdb -E UTF8\`.`);
    }
    this.reached = true;
  }

  /** Runs statements with no parameters in one round trip, and gives the rows of the last. */
  async script<Row>(client: pg.ClientBase, statements: string): Promise<Row[]> {
    const results = await this.call(() => client.query(statements));
    return [results].flat().at(-1)?.rows as Row[];
  }

  /** Wraps each call into pg, so that its failures are told from our own. */
  async call<Result>(action: () => Promise<Result>): Promise<Result> {
    if (this.abandoned) throw new Away(`The database ${this.name} does not answer.`);
    try {
      return await action();
    } catch (error) {
      // Trying several addresses gives an error with no message of its own.
      const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, "");
      if (!this.reached) {
        throw new UsageError(
          `Cannot connect to the database ${this.name}: ${cause}. Check NAISYS_DATABASE_URL, and that the server is running.`,
        );
      }
      if (error instanceof pg.DatabaseError && !PASSING_CODES.test(error.code ?? "")) {
        throw new NaisysError(`The database ${this.name} refused: ${cause}. Check its rights, settings and log.`);
      }
      throw new Away(`The database ${this.name} is away (${cause}).`);
    }
  }

  /** Ends every connection without waiting for the server, which may never answer. */
  abandon(): void {
    this.abandoned = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private newSocket(): Socket {
    const socket: Socket = new Socket().on("close", () => this.sockets.delete(socket));
    this.sockets.add(socket);
    return socket;
  }
}

function nameOf(url: string): string {
  // An @ after the host means that the password was cut short, and the rest of it would be shown as a name.
  if (!/^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/i.test(url)) throw new UsageError(URL_ADVICE);
  try {
    const { user, host, port, database } = new pg.Client({ connectionString: url });
    return `${user}@${host}:${port}/${database}`;
  } catch (error) {
    // Only the failure to read a certificate is sure not to quote the URL.
    throw new UsageError(
      error instanceof Error && "path" in error ? `NAISYS_DATABASE_URL: ${error.message}` : URL_ADVICE,
    );
  }
}
