import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** MIT packages that ship no licence text, with the copyright lines from the top of their code. */
const COPYRIGHTS = {
  "@xterm/headless": [
    "Copyright (c) 2014-2024 The xterm.js authors. All rights reserved.",
    "Copyright (c) 2012-2013, Christopher Jeffrey",
    "Copyright (c) 2011 Fabrice Bellard",
    "Copyright (c) Microsoft Corporation. All rights reserved.",
  ],
};

function licenceTexts(folder, name) {
  if (COPYRIGHTS[name])
    return [COPYRIGHTS[name].join("\n"), /Permission is[^]*/.exec(readFileSync("LICENSE", "utf8"))[0]];
  const textsOf = (names) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && names.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  const files = textsOf(/^(licen[cs]e|copying|notice)/i);
  return files.length
    ? files
    : textsOf(/^readme/i).flatMap((readme) => /^#+ *licen[cs]e[^]*/im.exec(readme)?.[0] ?? []);
}

/** The licence notices of every package that has code in the bundle that esbuild's `metafile` describes. */
export function licenceNotices(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(
    inputs.flatMap((input) => /^(?!\()(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []),
  );
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return [`${name} ${version} (${license})`, ...licenceTexts(folder, name)].join("\n\n");
  });
  return `${["naisys bundles these packages.", ...notices.sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
