// A tiny llama-architecture GGUF that answers every prompt with one fixed reply, so that a real llama-server or
// Ollama can be tested without model weights.
//
// Attention and feed-forward weights are zero, so the next token depends only on the last one:
// any prompt token -> piece 0 -> piece 1 -> ... -> <|im_end|>. A prompt costs about a token a byte.

// ChatML with Hermes-style tool calls. llama-server derives its tool-call parser from this.
const template = String.raw`
{%- if tools %}
  {{- '<|im_start|>system\n<tools>\n' }}
  {%- for tool in tools %}{{- (tool | tojson) + '\n' }}{%- endfor %}
  {{- '</tools><|im_end|>\n' }}
{%- endif %}
{%- for m in messages %}
  {{- '<|im_start|>' + m.role + '\n' + (m.content or '') }}
  {%- for call in m.tool_calls or [] %}
    {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
    {{- (call.function.arguments | tojson) + '}\n</tool_call>' }}
  {%- endfor %}
  {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\n' }}{%- endif %}`.trim();

// GGUF v3 is little-endian: header, typed key/values, tensor index, then 32-byte-aligned data.
const raw = (typed) => Buffer.from(typed.buffer);
const u32 = (n) => raw(Uint32Array.of(n));
const u64 = (n) => raw(BigUint64Array.of(BigInt(n)));
const str = (s) => Buffer.concat([u64(Buffer.byteLength(s)), Buffer.from(s)]);
const TYPES = {
  // name: [GGUF type id, encoder]
  u32: [4, u32],
  i32: [5, u32],
  f32: [6, (n) => raw(Float32Array.of(n))],
  bool: [7, (b) => Buffer.of(b ? 1 : 0)],
  str: [8, str],
};
function entry(key, type, value) {
  const [id, encode] = TYPES[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(id), u64(value.length), ...value.map(encode)]
    : [u32(id), encode(value)];
  return Buffer.concat([str(key), ...body]);
}

export function parrotGguf(reply) {
  // Cut the reply into tokens of 4+ characters. They must all differ: a token has one successor.
  const pieces = [];
  let rest = "";
  for (const char of reply.replaceAll(" ", "▁")) {
    // SentencePiece spells a space "▁"
    rest += char;
    if (rest.length >= 4 && !pieces.includes(rest)) {
      pieces.push(rest);
      rest = "";
    }
  }
  while (pieces.includes(rest)) rest = pieces.pop() + rest;
  if (rest) pieces.push(rest);

  const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];
  const hex = (n) => n.toString(16).toUpperCase().padStart(2, "0");
  const vocab = [
    ["<unk>", UNKNOWN],
    ["<s>", CONTROL],
    ["<|im_end|>", CONTROL],
    ["<|im_start|>", CONTROL],
    ...Array.from({ length: 256 }, (_, n) => [`<0x${hex(n)}>`, BYTE]),
    ...(pieces.includes("▁") ? [] : [["▁", NORMAL]]),
    ...pieces.map((piece) => [piece, NORMAL]),
  ];
  const EOS = 2;
  const first = vocab.length - pieces.length; // id of piece 0
  const dim = 64 * Math.ceil((pieces.length + 1) / 64);
  const FF = 32;

  // A token's embedding is one-hot: "how many pieces have been said". The output row of the token
  // that should come next is large at that same position, so it wins at any usual temperature.
  const embed = new Float32Array(vocab.length * dim);
  const output = new Float32Array(vocab.length * dim);
  vocab.forEach((_, id) => (embed[id * dim + Math.max(0, id - first + 1)] = 1));
  pieces.forEach((_, i) => (output[(first + i) * dim + i] = 20));
  output[EOS * dim + pieces.length] = 20;

  const zeros = (name, ...shape) => [name, shape, new Float32Array(shape[0] * shape[1])];
  const ones = (name) => [name, [dim], new Float32Array(dim).fill(1)];
  const tensors = [
    ["token_embd.weight", [dim, vocab.length], embed],
    ["output.weight", [dim, vocab.length], output],
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((n) => ones(`${n}.weight`)),
    ...["q", "k", "v", "output"].map((n) => zeros(`blk.0.attn_${n}.weight`, dim, dim)),
    ...["gate", "up"].map((n) => zeros(`blk.0.ffn_${n}.weight`, dim, FF)),
    zeros("blk.0.ffn_down.weight", FF, dim),
  ];

  const metadata = [
    entry("general.architecture", "str", "llama"),
    entry("general.name", "str", "parrot"),
    entry("general.file_type", "u32", 0), // all F32
    entry("llama.context_length", "u32", 131072),
    entry("llama.embedding_length", "u32", dim),
    entry("llama.feed_forward_length", "u32", FF),
    entry("llama.block_count", "u32", 1),
    entry("llama.attention.head_count", "u32", dim / 64),
    entry("llama.attention.head_count_kv", "u32", dim / 64),
    entry("llama.attention.layer_norm_rms_epsilon", "f32", 1e-6),
    entry("tokenizer.ggml.model", "str", "llama"),
    entry(
      "tokenizer.ggml.tokens",
      "str",
      vocab.map(([text]) => text),
    ),
    entry(
      "tokenizer.ggml.token_type",
      "i32",
      vocab.map(([, type]) => type),
    ),
    entry(
      "tokenizer.ggml.scores",
      "f32",
      vocab.map(() => 0),
    ),
    entry("tokenizer.ggml.bos_token_id", "u32", 1),
    entry("tokenizer.ggml.eos_token_id", "u32", EOS),
    entry("tokenizer.ggml.add_bos_token", "bool", false),
    entry("tokenizer.ggml.add_space_prefix", "bool", false),
    entry("tokenizer.chat_template", "str", template),
  ];

  let offset = 0; // every tensor's size is a multiple of 32 bytes, so only the header needs padding
  const index = tensors.flatMap(([name, shape, data]) => {
    const fields = [str(name), u32(shape.length), ...shape.map(u64), u32(0 /* F32 */), u64(offset)];
    offset += data.byteLength;
    return fields;
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length),
    u64(metadata.length),
    ...metadata,
    ...index,
  ]);
  const padding = Buffer.alloc(-head.length & 31);
  return Buffer.concat([head, padding, ...tensors.map(([, , data]) => raw(data))]);
}
