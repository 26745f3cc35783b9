import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { Scene } from "../support/scene.js";

const fileIn = (text) => /is in (\/\S+)\]/.exec(text)[1];

test("the model sees what a person would", async () => {
  const { seen } = await new Scene().run([
    String.raw`printf '\e[3'; sleep .1; printf '1mred\e[0m \342\202'; sleep .1; printf '\254\n'`,
    String.raw`for i in $(seq 100); do printf '\r%3d%%' $i; done; echo; printf '\e[H\e[2J%0300d\n' 7`,
    "head -c 20000 /bin/sh",
  ]);
  expect(seen[0]).toMatch(/^red €\n/);
  expect(seen[1]).toMatch(/^100%\n0{299}7\n/);
  expect(seen[2]).toMatch(/^.{0,20}\[binary data, about \d+ kB\]/);
});

test("a flood shows its error and its end, and its file can be searched until the run ends", async () => {
  const { seen } = await new Scene().run([
    "seq 300000; echo 'fatal: disk is full' >&2; seq 300001 600000; false",
    ({ latest }) => `grep -n fatal ${fileIn(latest)}`,
  ]);
  expect(seen[0]).toMatch(/^1\n[^]{0,80}\n300000\nfatal: disk is full\n[^]{0,80}\n600000\n.*\n\[exit 1\]/);
  expect(seen[1]).toMatch(/^300001:fatal: disk is full\n/);
  expect(existsSync(fileIn(seen[0]))).toBe(false);
});

test("a secret that grep has coloured is masked in the result and in the file", async () => {
  const token = "ghp_0123456789abcdefghijklmnop";
  const { seen } = await new Scene().run(
    [
      'seq 9000 | sed "s/$/ $GITHUB_TOKEN/" | grep --color=always abcdef',
      ({ latest }) => `grep -c ghp_ ${fileIn(latest)}; grep -c secret ${fileIn(latest)}`,
    ],
    { config: { shellEnv: { GITHUB_TOKEN: "${env.GITHUB_TOKEN}" } }, env: { GITHUB_TOKEN: token } },
  );
  expect(seen[0]).toMatch(/^1 \[secret\]\n/);
  expect(seen[1]).toMatch(/^0\n9000\n/);
});

needing("vim")("vim is shown as its screen, which goes when it ends", async () => {
  const { seen } = await new Scene().run([
    "printf 'one\\n\\ttwo\\n' > f; vim -u NONE -i NONE -n f; cat f",
    "keys A ! Escape :wq Enter",
  ]);
  expect(seen[0]).toMatch(/one\n {8}two\n~\n"f" 2/);
  expect(seen[1]).toMatch(/^one!\n\ttwo\n/);
});

test("output that a dead runner left is cleared away, and another agent's is not", async () => {
  const scene = new Scene();
  const [own, other] = ["smith", "smith.2"].map((name) => scene.write(`data/output/${name}.99999999/out1.txt`, "left"));
  await scene.run(["true"]);
  expect([existsSync(own), existsSync(other)]).toEqual([false, true]);
});
