import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress, searchAddress } from "../../../src/commands/llmynx/address.js";
import { convert } from "../../../src/commands/llmynx/convert.js";
import { layOut } from "../../../src/commands/llmynx/layout.js";
import { withLinkNumbers } from "../../../src/commands/llmynx/marks.js";

const converted = (body, type = "text/html", url = "http://site.test/a/page") =>
  convert({ url, type, bytes: Buffer.from(body), isSearch: false });

function shown(...args) {
  const { text, links } = converted(...args);
  return layOut(
    withLinkNumbers(
      text,
      links.map((_, index) => index + 1),
    ),
    Infinity,
  ).text;
}

test.each([
  ["white space", "<p>a \n b<b>c</b> <i>d</i></p><p>e<br>f&nbsp;g", "a bc d\ne\nf g"],
  ["headings", "<h2>Use<a href='#use'>¶</a></h2><h3></h3>text", "## Use\ntext"],
  ["lists", "<ol start=3><li><p>a<ul><li>b<li></ul><li>c</ol>", "3. a\n  - b\n4. c"],
  ["what a browser hides", "<script>x</script><p hidden>x<p style='display: none'>x<p>y<noscript>z</noscript>", "yz"],
  ["invisible characters", "soft&shy;ware\u{e0041}", "software"],
  ["powers and deletions", "10<sup>3</sup> <del>$5</del> $4", "10^3 ~~$5~~ $4"],
  ["images", "<img alt='A cat'><img src=x><a href=b><img alt=Home></a>", "<image: A cat> Home [1]"],
  ["one number for each URL", "<a href=b>x</a>, <a href=/a/b>y </a>and <a href=c>z</a>", "x [1], y [1] and z [2]"],
  ["a card", "<a href=b><h3>Name</h3><p>Price</p></a><p>next", "Name Price [1]\nnext"],
  ["links that cannot be opened", "<a href='javascript:x()'>a</a> <a href=file:///x>b</a> <a href=#c>c</a>", "a b c"],
  ["mail addresses", "<a href='mailto:a@site.test'>Write</a>", "Write (a@site.test)"],
  [
    "the page's own brackets",
    "arr[0] f()[1] see [<i>2</i>] <code>x = [3]</code>",
    "arr[0] f()[1] see \\[2\\] `x = [3]`",
  ],
  ["code", "<pre>if a:\n    b = [1] &lt; 2\n</pre>", "```\nif a:\n    b = [1] < 2\n```"],
  ["links in code", "<pre><a href=b>Vec</a>::new()</pre>", "```\nVec::new()\n```\nLinks: Vec [1]"],
  ["a fence in code", "<pre>```\nx</pre>", "````\n```\nx\n````"],
  ["code with a block for each line", "<pre><div>a</div><div>b\n</div><div>c</div></pre>", "```\na\nb\nc\n```"],
  ["unclosed cells", "<table><tr><th>k<th>v<tr><td><p>a<p>b<td></table>", "| k | v |\n| a; b | |"],
  ["bars in cells", "<table><tr><td>a | b<td><code>c | d</code></table>e | f", "| a \\| b | `c | d` |\ne | f"],
  ["spanning cells", "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>", "| a | b ||\n| ^ | c | d |"],
  ["a layout table", "<table><tr><td><p>menu<td><h1>Title</h1>text</table>", "menu\n# Title\ntext"],
  [
    "forms",
    "<form method=post action=/in><label>Name <input name=n value='A B' required></label><select name=s><option value=1>One<option selected>Two</select><textarea name=t>hi</textarea><button>Go</button></form>",
    '<form method=post action=/in>\n  Name <input name=n value="A B" required> <select name=s: 1=One, Two (selected)> <textarea name=t: hi> <button: Go>',
  ],
  ["frames", "<frameset><frame src=b name=nav></frameset>", "<frame: nav> [1]"],
  ["a refresh", "<meta http-equiv=Refresh content='0; URL=b'>", "Redirects to [1]"],
  ["escape sequences", "<p>\x1b[31mred&#27;[0m<pre>\x1b]0;x\x07</pre>", "^[[31mred^[[0m\n```\n^[]0;x^G\n```"],
])("%s", (_, html, text) => expect(shown(html)).toBe(text));

test("links resolve against <base>, and redirectors are unwrapped", () => {
  const { links } = converted("<base href=/x/><a href=y>a</a><a href='/l/?uddg=https%3A%2F%2Fb.test%2F&rut=1'>b</a>");
  expect(links.map(({ url }) => url)).toEqual(["http://site.test/x/y", "https://b.test/"]);
});

test.each([
  ["the header", "text/html; charset=ISO-8859-1", Buffer.from("\x93caf\xe9\x94", "latin1"), "“café”"],
  ["a meta tag", "text/html", Buffer.from("<meta charset=shift_jis>\x93\xfa\x96\x7b", "latin1"), "日本"],
  ["a byte order mark", "text/plain; charset=latin1", Buffer.from("\ufeffé", "utf16le"), "é"],
  ["nothing", "text/html", "é", "é"],
  ["nothing but a quoted tag", "application/json", '"<meta charset=koi8-r>é"', '"<meta charset=koi8-r>é"'],
])("a character set declared by %s", (_, type, body, text) => expect(shown(body, type)).toBe(text));

test("binary data and endless nesting are refused", () => {
  expect(() => converted("\x89PNG\0", "image/png")).toThrow(/image\/png, not text.*curl/);
  expect(() => converted("<div>".repeat(1001))).toThrow(/nests over 1000/);
  expect(shown("<p>a".repeat(2000))).toHaveLength(3999);
});

test("any tag soup keeps its words, and shows no control character and no number but a link's", () => {
  const tags = "p div li ol ul dd h2 b sup table tr td th main blockquote form button br".split(" ");
  const piece = fc.oneof(
    fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`]), "<a href=x>", "</a>", " word ", " [7] "),
    fc.constantFrom("\0", "\x01", "\x02", "\x03", "\x1b", "\x9b", "\r", "&#1;", "<img alt='\x02 [7]'>"),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
      const text = shown(pieces.join(""));
      expect(text).not.toMatch(/[\0-\x09\x0b-\x1f\x7f-\x9f]|\[7\]/);
      expect(text.split("word").length - 1).toBe(pieces.filter((each) => each === " word ").length);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["site.test/a", "https://site.test/a"],
  ["localhost:8000", "http://localhost:8000/"],
  ["localhost/a", "http://localhost/a"],
  ["127.0.0.1/a", "http://127.0.0.1/a"],
  ["HTTP://Site.test", "http://site.test/"],
  ["index.html#top", "file:///home/index.html#top"],
  ["www/a b.html", "file:///home/www/a%20b.html"],
  ["Makefile", "file:///home/Makefile"],
  ["localhost", "http://localhost/"],
  ["../x", "file:///x"],
])("%s means %s", (typed, url) => expect(parseAddress(typed, "/home").href).toBe(url));

test("what is no address is refused", () => {
  for (const typed of ["ftp://site.test", "two words"]) expect(() => parseAddress(typed, "/")).toThrow(/llmynx search/);
  expect(() => searchAddress("a", "http://site.test/")).toThrow(/SEARCH_URL.*%s/);
});
