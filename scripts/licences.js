import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence notices of every package that has code in the bundle that esbuild's `metafile` describes. */
export function licenceNotices(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(
    inputs.flatMap((input) => /^(?!\()(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []),
  );
  const notices = [...folders].map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
    const credit = author ? `, by ${author.name ?? author}` : "";
    return [`${name} ${version} (${license})${credit}`, ...texts].join("\n\n");
  });
  return `${["naisys bundles these packages.", ...notices.sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
