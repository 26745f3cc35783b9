import { describe, expect, test } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { ALIASES, IMAGE_ALIASES } from "../../src/model/catalogue.js";
import {
  checkModel,
  listModels,
  NoModelError,
  resolveImageModel,
  resolveModel,
  resolvePrivateModel,
} from "../../src/model/resolve.js";
import { KEYS, Scene } from "../support/scene.js";
import { CHAT_OK, failureOf, refusal, request, wireServer } from "./support.js";

const MILLION = { inputTokens: 1e6, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
const info = { "general.architecture": "llama", "llama.context_length": 8000 };
const OLLAMA_MODELS = {
  renamed: { remote_host: "https://ollama.invalid" },
  "big:cloud": {},
  embedder: { model_info: info, capabilities: ["embedding"] },
  plain: { model_info: info, capabilities: ["completion"] },
  able: { model_info: info, capabilities: ["completion", "tools"] },
};
const OLLAMA = {
  "/api/tags": { models: Object.entries(OLLAMA_MODELS).map(([name, { remote_host }]) => ({ name, remote_host })) },
  "/api/show": ({ model }) => OLLAMA_MODELS[model],
};

describe("names", () => {
  test.each([...ALIASES])("%s runs %s, in any letter case, and says so", async (alias, successor) => {
    const { variables } = await wireServer([]);
    const notices = [];
    const model = await resolveModel(alias.toUpperCase(), { variables, onNotice: (text) => notices.push(text) });
    expect([model.name, notices]).toEqual([successor, [expect.stringContaining(successor)]]);
    expect((await resolveModel(successor.toUpperCase(), { variables })).name).toBe(successor);
  });

  test.each([
    ["claude3sonet", /Did you mean claude3sonnet\?/],
    ["claude-sonnet-5-6", /Did you mean anthropic\/claude-sonnet-5-6\?/],
    ["antropic/claude-opus-5-6", /Did you mean anthropic\/claude-opus-5-6\?/],
    ["sonnet", /Did you mean anthropic\/claude-sonnet/],
    ["anthropic/claude-opus-6-1", /Did you mean anthropic\/claude-opus/],
    ["constructor/x", /not a model for text\. Write/],
    ["ollama/", /not a model/],
    ["openai/gpt-image-2.6-flare", /not a model for text/],
    ["openai/unheard-of", /\nmodelPrices:\n {2}"openai\/unheard-of": \{input/],
    ["ollama/big:cloud", /modelPrices/],
  ])("%s is refused", async (name, words) => {
    const { variables } = await wireServer([]);
    const failure = await failureOf(resolveModel(name, { variables }));
    expect(failure).toBeInstanceOf(UsageError);
    expect(failure.message).toMatch(words);
    expect(checkModel(name, { variables }, "text")).toEqual({ errors: [failure.message], warnings: [] });
  });

  test.each([
    ["claude3opus", "ANTHROPIC_API_KEY"],
    ["local", "LOCAL_LLM_URL"],
  ])("%s needs %s, which check only warns of", async (name, variable) => {
    const settings = { variables: { [variable]: " " } };
    await expect(resolveModel(name, settings)).rejects.toThrow(variable);
    expect(checkModel(name, settings, "text")).toEqual({ errors: [], warnings: [expect.stringContaining(variable)] });
  });

  test("a key with a line break is refused without being shown", () => {
    const { errors } = checkModel("gpt4o", { variables: { OPENAI_API_KEY: "first\nsecond" } }, "text");
    expect(errors).toEqual([expect.stringMatching(/^OPENAI_API_KEY(?!.*first)/)]);
  });
});

describe("prices", () => {
  test("a public server is not free", () => {
    const variables = { LOCAL_LLM_URL: "https://models.invalid/v1" };
    expect(checkModel("local", { variables }, "text").errors[0]).toMatch(/modelPrices/);
  });

  test.each([
    ["local", "other", 0],
    ["local", "LOCAL", 7e9],
    ["local", "local/served", 7e9],
    ["local/served", "local", 7e9],
    ["local/another", "local", 7e9],
    ["local/vendor/big", "vendor/big", 7e9],
    ["local", "served", 7e9],
    ["gpt4o", "gpt4o", 14e9],
    ["gpt4o", "openai/gpt-6.2-sol", 14e9],
  ])("%s, with a price under %s, costs %i", async (name, key, cost) => {
    const variables = { ...(await wireServer([])).variables, LOCAL_LLM_NAME: "served" };
    const model = await resolveModel(name, { variables, prices: { [key]: { input: 7, output: 7 } } });
    expect(model.cost(MILLION)).toBe(cost);
  });
});

describe("servers", () => {
  test("auto takes a key, then a configured server, then Ollama's best", async () => {
    const { variables } = await wireServer([], OLLAMA);
    const chosen = [];
    for (const variable of [...Object.keys(KEYS), "LOCAL_LLM_URL", "none"]) {
      chosen.push((await resolveModel("Auto", { variables })).name.replace(/^(?!ollama)(\w+).*/, "$1"));
      delete variables[variable];
    }
    expect(chosen).toEqual(["openai", "anthropic", "google", "local", "ollama/able"]);
  });

  test("auto with nothing says in three lines how to add a model", async () => {
    const settings = { variables: { OLLAMA_HOST: (await wireServer([])).url } };
    const failure = await failureOf(resolveModel("auto", settings));
    expect(failure).toBeInstanceOf(NoModelError);
    expect(failure.message.split("\n")).toHaveLength(3);
    expect(checkModel("auto", settings, "text")).toEqual({ errors: [], warnings: [expect.any(String)] });
    expect(await resolvePrivateModel(settings)).toBeUndefined();
  });

  test("Ollama's context is within the model's own, and a renamed cloud model is not free", async () => {
    const { variables } = await wireServer([], OLLAMA);
    const windowAt = async (contextTokens) => (await resolveModel("ollama/able", { variables, contextTokens })).window;
    expect([await windowAt(5000), await windowAt(50_000)]).toEqual([5000, 8000]);
    await expect(resolveModel("ollama/renamed", { variables })).rejects.toThrow(/modelPrices/);
  });

  test("a local server tells its model's name and window", async () => {
    const about = { "/v1/models": { data: [null, { id: "served", max_model_len: 7000 }] } };
    const { variables, requests } = await wireServer([CHAT_OK], about);
    const model = await resolveModel("local", { variables });
    await model.complete(request());
    expect([model.window, requests[0].body.model]).toEqual([7000, "served"]);
  });

  test("the private model is never a hosted or a cloud one", async () => {
    const { variables } = await wireServer([], { ...OLLAMA, "/v1/models": { data: [{ id: "renamed" }] } });
    const nameWith = async (more) => (await resolvePrivateModel({ variables: { ...variables, ...more } }))?.name;
    const far = "https://models.invalid";
    expect(await nameWith({})).toBe("local");
    expect(await nameWith({ LOCAL_LLM_NAME: "renamed" })).toBe("ollama/able");
    expect(await nameWith({ LOCAL_LLM_URL: far })).toBe("ollama/able");
    expect(await nameWith({ LOCAL_LLM_URL: far, OLLAMA_HOST: far })).toBeUndefined();
  });

  test("the listing has known and served models", async () => {
    const { variables } = await wireServer([], OLLAMA);
    const { models, servers } = await listModels({ variables: { ...variables, GOOGLE_API_KEY: "" } });
    expect(Object.fromEntries(models.map((model) => [model.name, model]))).toMatchObject({
      "openai/gpt-6.2-sol": { aliases: ["gpt4turbo", "gpt4o"], reachable: true, price: { input: 2 } },
      "google/gemini-4-neon": { reachable: false, needs: "GOOGLE_API_KEY" },
      "openai/gpt-image-2.6-sunburst": { kind: "image" },
      "ollama/able": { price: { input: 0, output: 0 } },
      "ollama/renamed": { price: undefined },
    });
    expect(servers.map(({ answered }) => answered)).toEqual([false, true]);
  });
});

describe("script/FILE", () => {
  function settingsWith(text) {
    const scene = new Scene();
    scene.write("Tour.yaml", text);
    return { variables: {}, directory: scene.folder };
  }

  test("plays one command a turn, is not moved on by side calls, and then completes", async () => {
    const model = await resolveModel("Script/Tour.yaml", settingsWith("\ufeff- true\r\n\r\n- echo '```'\r\n"));
    const say = async (more) => (await model.complete(request({ turn: 0, ...more }))).message;
    expect((await say({})).calls).toMatchObject([{ name: "shell", input: { command: "true" } }]);
    for (const side of [{ toolChoice: "none" }, { turn: undefined }]) expect((await say(side)).calls).toEqual([]);
    expect((await say({ tool: undefined, turn: 1 })).text).toBe("````bash\necho '```'\n````");
    expect((await say({ turn: 2 })).calls[0].input.command).toMatch(/^completetask /);
    expect(model.worstCost({ inputTokens: 1e6, outputTokens: 1e6, cached: true })).toBe(0);
  });

  test.each([
    ["Tour.yaml", "- ls\n- echo a: b", /Command 2 .* quotes/],
    ["Tour.yaml", "ls", /must be a YAML list/],
    ["Tour.yaml", "- 'ls", /line 1/],
    ["absent.yaml", "", /absent\.yaml: no such file/],
  ])("%s holding %j is explained", (file, text, words) => {
    expect(checkModel(`script/${file}`, settingsWith(text), "text").errors[0]).toMatch(words);
  });
});

describe("images", () => {
  const picture = { description: "a fox", format: "webp" };

  test.each([...IMAGE_ALIASES])("%s", async (alias, { model: name, quality }) => {
    const answer = { data: [{ b64_json: "UklGRg==" }], usage: { input_tokens: 10, output_tokens: 200 } };
    const { variables, requests } = await wireServer([refusal(200, answer, { "content-type": "application/json" })]);
    const model = resolveImageModel(alias.toUpperCase(), { variables });
    const { image, usage } = await model.generate(picture);
    expect([model.name, image.toString(), model.cost(usage)]).toEqual([name, "RIFF", 6_050_000]);
    expect(model.worstCost(picture)).toBeGreaterThan(model.cost(usage));
    const sent = { model: name.split("/")[1], prompt: "a fox", size: "1024x1024", quality, output_format: "webp" };
    expect(requests[0].body).toEqual(sent);
  });

  test("a refused description is free, and other kinds of model are refused", async () => {
    const { variables } = await wireServer([refusal(400, { error: { code: "moderation_blocked" } })]);
    const failure = await failureOf(resolveImageModel("dalle2-256", { variables }).generate(picture));
    expect(failure).toMatchObject({ kind: "rejected", details: { mayBeBilled: false } });
    for (const name of ["local", "auto", "gpt4o", "openai/gpt-6-luna"]) {
      expect(checkModel(name, { variables }, "image").errors[0]).toMatch(/not an image model/);
    }
    expect(() => resolveImageModel("openai/painter", { variables })).toThrow(/modelPrices/);
  });
});
