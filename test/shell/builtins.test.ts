import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellQuote } from "../../src/base/text.js";
import { until } from "../support/scene.js";
import { exited, openShell, WAITING } from "./support.js";

test("arguments, input, output and errors pass byte for byte", async () => {
  const { shell, home } = await openShell();
  const text = fc.string({ unit: fc.constantFrom(..."a \t\n\r\\'\"%-c0é🦜\ufeff".match(/./gsu)) });
  const read = (name) => readFileSync(join(home, name), "utf8");
  const passes = async (args, input) => {
    writeFileSync(join(home, "in"), `${input}\0${input}`);
    const command = `say ${args.map(shellQuote).join(" ")} > said; slurp < in > out; fail ${shellQuote(input)} 2> error`;
    expect(await shell.run(command)).toEqual({ outcome: exited(7), output: "out" });
    expect([JSON.parse(read("said")).args, read("out"), read("error")]).toEqual([args, read("in"), input]);
  };
  await fc.assert(fc.asyncProperty(fc.array(text), text, passes), { numRuns: 30 });
});

test("they work in subshells, scripts, loops and many at once", async () => {
  const { output } = await openShell();
  expect(await output("(cd /usr; sh -c 'say a')")).toBe('{"args":["a"],"cwd":"/usr"}');
  expect(await output("seq 3 | while read n; do say $n; done | wc -l")).toBe("3");
  expect(await output("seq 200 | xargs -P 200 -n 1 say | sort -u | wc -l")).toBe("200");
  expect(await output("seq 400000 | slurp | slurp | tail -n 1")).toBe("400000");
  expect(await output("seq 400000 | slurp | head -n 1; slurp")).toBe("1\nno input");
  expect(await output("PATH=/nowhere; say b")).toContain('["b"]');
});

test("input that is not asked for is not waited for", async () => {
  const { shell } = await openShell();
  expect((await shell.run("mkfifo p; say 0<>p")).outcome).toEqual(exited());
});

test("input past the limit is refused", async () => {
  const { shell } = await openShell();
  expect(await shell.run("yes | slurp")).toEqual({ outcome: exited(1), output: expect.stringContaining("16 MB") });
});

test("the program that feeds one may ask", async () => {
  const { shell } = await openShell();
  expect((await shell.run("head -n 1 | slurp")).outcome).toEqual(WAITING);
  expect((await shell.reply("a")).output).toBe("a\na");
});

test("time in the foreground does not count against the timeout", async () => {
  const { shell, output, held } = await openShell();
  await output("true");
  const result = shell.run("hold >/dev/null; echo woke", { timeoutSeconds: 1 });
  await until(() => held.length, "the call came");
  setTimeout(() => held[0].release(), 1500);
  expect(await result).toEqual({ outcome: exited(), output: "woke" });
});

test.each(["hold &", "(hold &)", "sh -c 'hold &'"])("time in the background does: %s", async (command) => {
  const { shell, held } = await openShell();
  await shell.run(command);
  await until(() => held.length, "the call came");
  expect((await shell.run("sleep 300", { timeoutSeconds: 0.1 })).outcome.state).toBe("running");
  await shell.close();
  expect(held[0].signal.aborted).toBe(true);
});

test("a call is aborted when its caller is killed, and leaves nothing behind", async () => {
  const { shell, held, output } = await openShell();
  await shell.run("hold &");
  await until(() => held.length, "the call came");
  const exchange = await output("kill -9 $!; wait 2>/dev/null; cd ${PATH%%:*}/../exchange; pwd");
  await until(() => held[0].signal.aborted, "the call was aborted");
  await until(() => readdirSync(exchange.split("\n").at(-1)).length === 0, "its FIFOs went");
});

test("stray files in the exchange folder are neither read nor written", async () => {
  const { shell, output, home } = await openShell();
  await shell.run(`echo intact > file; mkfifo pipe; cd \${PATH%%:*}/../exchange
    ln -s ~/file 1.ask; ln -s ~/file 1.answer; ln -s ~/pipe 2.ask; truncate -s 1G 3.ask; mkdir 4.ask; chmod 0 4.ask
    mkfifo 5.ask 5.answer 6.ask; ln -s ~/file 6.answer; exec 7<>6.ask; printf '%s\\n' 1 2 3 4 5 6 7 ../x > ../calls`);
  expect(await output("say a")).toContain('["a"]');
  expect(readFileSync(join(home, "file"), "utf8")).toBe("intact\n");
});
