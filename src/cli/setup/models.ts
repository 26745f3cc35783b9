import { table } from "../../base/text.js";
import { listModels, type ModelEntry, type ModelListing } from "../../model/resolve.js";
import { cliEnvironment } from "../environment.js";
import { print } from "../stdio.js";

export async function models({ json }: { json?: boolean }): Promise<void> {
  const { variables, masker, userFile } = cliEnvironment();
  const listing = masker.maskData(await listModels({ variables }));
  print(json ? JSON.stringify(listing, null, 2) : worded(listing, userFile));
}

function worded({ models: entries, servers, pricesDate }: ModelListing, userFile: string): string {
  const heading = ["MODEL", "INPUT", "CACHED", "OUTPUT", "WINDOW", "STATUS", "ALIASES"];
  return [
    table([heading, ...entries.map(rowOf)]),
    "",
    `Prices are dollars per million tokens, as of ${pricesDate}. An agent file's modelPrices adds or replaces them.`,
    `"ready" means that its key is set or its server answered. Keys go in ./.env or ${userFile}.`,
    ...servers
      .filter(({ answered }) => !answered)
      .map(({ provider, origin }) => `No ${provider} server answered at ${origin}.`),
  ].join("\n");
}

function rowOf({ name, kind, price, window, needs, aliases }: ModelEntry): string[] {
  const missing = needs ?? (price ? undefined : "modelPrices");
  return [
    kind === "image" ? `${name} (images)` : name,
    ...[price?.input, price?.cachedInput, price?.output, window].map((figure) => String(figure ?? "-")),
    missing ? `needs ${missing}` : "ready",
    aliases.join(", "),
  ];
}
