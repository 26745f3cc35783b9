import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** With any port, since an SSH tunnel may end on another. A name that DNS leads here is not among them. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

/** Every request carries the token in its URL. A cookie would also go to any server that an agent runs on this host. */
export function guard(token: string): MiddlewareHandler {
  const expected = Buffer.from(token);
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { host = "", origin } = context.req.header();
    if (!LOOPBACK_HOST.test(host)) return context.text("The dashboard answers only to 127.0.0.1 and localhost.", 403);
    if (origin !== undefined && origin !== `http://${host}`) {
      return context.text("The dashboard answers only its own page.", 403);
    }
    const given = Buffer.from(context.req.query("token") ?? "");
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return context.text("Open the whole address that `naisys web` printed. Its token is new at each start.", 401);
    }
    return next();
  };
}
