const PRIVATE_NAME = /(^|\.)localhost$|\.(local|lan|internal|home\.arpa)$|^[^.[]+$/;
/** Loopback, unspecified, RFC 1918, and the shared range that VPNs such as Tailscale use. */
const PRIVATE_IPV4 = /^(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+){2,3}$/;
const PRIVATE_IPV6 = /^\[(::1?\]|f[cd][\da-f]{2}:|fe[89ab][\da-f]:|::ffff:(7f|a)[\da-f]{2}:|::ffff:(c0a8|ac1[\da-f]):)/;

/** Whether a URL names this machine or its private network. Judged by its spelling alone, with no look-up. */
export function isPrivate({ hostname }: URL): boolean {
  const host = hostname.replace(/\.$/, "");
  return [PRIVATE_NAME, PRIVATE_IPV4, PRIVATE_IPV6].some((pattern) => pattern.test(host));
}

/** `OLLAMA_HOST` as Ollama reads it: every part is optional, and the port is 11434 unless a scheme is given. */
export function ollamaUrl(value: string): string {
  const text = value
    .trim()
    .replace(/^["']+|["']+$/g, "")
    .trim();
  if (text === "ollama.com") return "https://ollama.com";
  const [, scheme, authority = "", path = ""] = /^(?:(\w+):\/\/)?([^/]*)([^]*)$/.exec(text) ?? [];
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(authority);
  const [, host, port] = /^([^]*?)(?::(\d*))?$/.exec(isBareIpv6 ? `[${authority}]` : authority) ?? [];
  // An address that means "listen everywhere" is reached on loopback.
  const reachable = !host || host === "0.0.0.0" ? "127.0.0.1" : host === "[::]" ? "[::1]" : host;
  const usedPort = port && Number(port) <= 65_535 ? `:${port}` : scheme ? "" : ":11434";
  return `${scheme ?? "http"}://${reachable}${usedPort}${path}`;
}
