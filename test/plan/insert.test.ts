import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { insertResults } from "../../src/plan/shell/insert.js";
import { scratchFolder } from "../support/scene.js";

const AWKWARD = `it's "two  words" $(touch ran) \`touch ran\` $HOME \\n * ;\nEOF\nEND\n\t) } {{a}} #`;

function bash(command, value, cwd) {
  const script = insertResults(command, new Map([["a", value]]));
  const { stdout, stderr } = spawnSync("bash", ["--norc", "-c", script], { cwd, encoding: "utf8" });
  return stdout + stderr;
}

/** Each command, and what it prints with § for the result. */
const PLACES = [
  ["printf '[%s]' {{a}}", "[§]"],
  ["printf '[%s]' x{{a}}y {{ a }}", "[x§y][§]"],
  ["printf '[%s]' '{{a}}' 'x $y {{a}} z'", "[§][x $y § z]"],
  ['printf "[%s]" "{{a}}" "it\'s {{a}}z"', "[§][it's §z]"],
  ["printf '[%s]' $'\\'\\t{{a}}\\t'", "['\t§\t]"],
  ['printf "[%s]" ${{a}} "${{a}}" \\\\{{a}} "\\{{a}}"', "[$§][$§][\\§][\\§]"],
  ['printf "[%s]" "$(printf "%s." {{a}} \'{{a}}\' "{{a}}")"', "[§.§.§.]"],
  ['printf "[%s]" "`printf %s. {{a}}`"', "[§.]"],
  ['printf "[%s]" "${none:-{{a}}}" ${none:-x{{a}}}', "[§][x§]"],
  ['printf "[%s]" "$(case x in x) printf %s. {{a}};; esac) {{a}}"', "[§. §]"],
  ['v={{a}}; list=({{a}} b); printf \'[%s]\' "$v" "${list[@]}"', "[§][§][b]"],
  ["# don't {{a}}\nprintf '[%s]' a#'{{a}}' $((1 << 2)) \\\n {{a}}", "[a#§][4][§]"],
  ["cat <<< {{a}}", "§\n"],
  ['cat <<EOF\nit\'s "{{a}}" $((1+1)) $(printf %s. {{a}})\nEOF\nprintf %s {{a}}', 'it\'s "§" 2 §.\n§'],
  ["cat <<'EOF' | cat\n$x `y` \\ ${{a}} END\\\nEOF\nprintf %s {{a}}", "$x `y` \\ $§ END\\\n§"],
  ['cat <<-"E F"\n\t{{a}}\n\tE F', "§\n"],
  ["cat <<\\A; cat <<B\nit's\nA\n{{a}}\nB", "it's\n§\n"],
  ["printf %s \"$(cat <<'EOF'\n(it's {{a}}.\nEOF\n)\"", "(it's §."],
  ["sh -c 'printf %s \"$1\"' _ {{a}}", "§"],
  ["cat <(printf %s {{a}}) 2>&1", "§"],
];

test.each(PLACES)("a result stays one word of data in %j", (command, printed) => {
  const folder = scratchFolder();
  expect(bash(command, AWKWARD, folder)).toBe(printed.replaceAll("§", () => AWKWARD));
  expect(readdirSync(folder)).toEqual([]);
});

test("any text survives any place", () => {
  const folder = scratchFolder();
  const text = fc.string({ unit: fc.constantFrom(..."'\"\\$`(){}[]*!#;&|<> \n\tEOFé%".split("")) });
  fc.assert(
    fc.property(text, fc.constantFrom(...PLACES), (value, [command, printed]) => {
      expect(bash(command, value, folder)).toBe(printed.replaceAll("§", () => value));
    }),
  );
});

test("whatever the command, it is read to its end and no slot is left", () => {
  const pieces = [
    "{{a}}",
    "'",
    '"',
    "$(",
    "${",
    "$'",
    "((",
    ")",
    "}",
    "`",
    "\\",
    "$",
    "\n",
    " ",
    "#",
    "<<E",
    "<<'E'",
    "E",
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 }), (command) => {
      expect(insertResults(command, new Map([["a", "1"]]))).not.toContain("\0");
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ["echo $(( {{a}} + 1 ))", "3"],
  ["(( {{a}} > 1 )) && echo yes", "yes"],
  ["[[ 1 -lt 2 && {{a}} -gt 1 ]] && echo yes", "yes"],
  ["let n={{a}}+1; echo $n", "3"],
  ["w=word; echo ${w:{{a}}}", "rd"],
  ["l[{{a}}]=x; echo ${l[{{a}}]}", "x"],
])("arithmetic takes only a number: %s", (command, printed) => {
  expect(bash(command, "2").trim()).toBe(printed);
  expect(() => insertResults(command, new Map([["a", "x[$(true)]"]]))).toThrow(/not a whole number/);
});

test.each([
  "eval echo {{a}}",
  "bash -ec 'echo {{a}}'",
  'echo | xargs sh -c "echo {{a}}"',
  "sh <<'EOF'\necho {{a}}\nEOF",
  "node -e 'console.log(\"{{a}}\")'",
  "awk -v n=1 'BEGIN { print \"{{a}}\" }'",
])("source code for another program takes only a plain word: %j", (command) => {
  expect(bash(command, "src/a-1.txt").trim()).toBe("src/a-1.txt");
  expect(() => insertResults(command, new Map([["a", "x; true"]]))).toThrow(/read as code/);
});

test("a command with no result in it is left alone", () => {
  expect(insertResults("echo '{{.State}}' {{!a}} {{other}}", new Map([["a", "x"]]))).toBe(
    "echo '{{.State}}' {{a}} {{other}}",
  );
});
