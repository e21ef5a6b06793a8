// Text from users and from the server reaches the page only as text nodes.

const MOST_COMPARED = 4_000_000; // pairs of words, beyond which differences are not marked
const [form, first, second, format, key, source, count, status, results] = [
  "form", "first", "second", "format", "key", "source", "count", "status", "results",
].map((id) => document.getElementById(id));
let models = [];
let settings = {};
let running = new AbortController();

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The server answered ${response.status}.`);
  return body;
}

const chosen = (select) => models.find((model) => model.name === select.value);
const option = ({ name, source, target }) =>
  new Option(`${name}: ${source.name} → ${target.name}`, name);

function showChoices() {
  const model = chosen(first);
  const rivals = models.filter((other) => other !== model && other.source.code === model.source.code);
  const samePair = rivals.find((other) => other.target.code === model.target.code);
  second.replaceChildren(new Option("No other model", ""), ...rivals.map(option));
  second.value = samePair?.name ?? "";
  second.closest("label").hidden = !rivals.length;
  source.lang = model.source.code;
  document.getElementById("source-label").textContent = `Text in ${model.source.name}`;
}

function showCount() {
  const length = [...source.value].length;
  const isText = format.value === "text"; // In HTML, the limit is on each block.
  const limit = isText ? ` of ${settings.charLimit.toLocaleString("en")}` : "";
  count.textContent = `${length.toLocaleString("en")}${limit} characters`;
  count.classList.toggle("over", isText && length > settings.charLimit);
}

async function translate(model, signal) {
  const start = performance.now();
  const body = JSON.stringify({
    q: source.value.toWellFormed(),
    source: model.source.code,
    target: model.target.code,
    format: format.value,
    model: model.name,
    api_key: key.value,
  });
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await ask("translate", { method: "POST", headers, body, signal });
    const error = (reply.errors ?? []).map((each) => each.error).join("\n");
    return { model, text: reply.translatedText, error, time: performance.now() - start };
  } catch (error) {
    return { model, error: error.message };
  }
}

// Returns, for each list, the indices of its words in their longest common subsequence.
function common(one, other) {
  const lengths = Array.from({ length: one.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      lengths[i][j] = one[i] === other[j]
        ? lengths[i + 1][j + 1] + 1
        : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const shared = [new Set(), new Set()];
  for (let i = 0, j = 0; i < one.length && j < other.length; ) {
    if (one[i] === other[j]) {
      shared[0].add(i++);
      shared[1].add(j++);
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return shared;
}

// Returns both texts as nodes in which the differing words are marked, or null if they are too long.
function withDifferences(texts) {
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  const parts = texts.map((text) => Array.from(segmenter.segment(text), (part) => part.segment));
  const words = parts.map((own) => own.filter((part) => part.trim()));
  if (words[0].length * words[1].length > MOST_COMPARED) return null;
  const shared = common(...words);
  return parts.map((own, side) => {
    let index = 0;
    return own.map((part) => {
      if (!part.trim() || shared[side].has(index++)) return part;
      return Object.assign(document.createElement("mark"), { textContent: part });
    });
  });
}

function section({ model, text, error, time }, nodes) {
  const made = document.getElementById("result").content.cloneNode(true);
  const took = time === undefined ? "" : `, ${Math.round(time).toLocaleString("en")} ms`;
  made.querySelector(".name").textContent = model.name;
  made.querySelector(".note").textContent = model.target.name + took;
  made.querySelector(".translation").lang = model.target.code;
  made.querySelector(".translation").append(...(nodes ?? [text ?? ""]));
  Object.assign(made.querySelector(".error"), { textContent: error, hidden: !error });
  return made;
}

function show(replies) {
  const [one, other] = replies;
  let marked = null;
  status.textContent = "";
  if (one.text && other?.text && one.model.target.code === other.model.target.code) {
    marked = withDifferences([one.text, other.text]);
    if (one.text === other.text) status.textContent = "The two translations are the same.";
    else status.textContent = marked ? "The words that differ are marked." : "The two translations differ.";
  }
  results.replaceChildren(...replies.map((reply, side) => section(reply, marked?.[side])));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  running.abort();
  const { signal } = (running = new AbortController());
  status.textContent = "Translating…";
  results.ariaBusy = "true";
  const wanted = [first, second].map(chosen).filter(Boolean);
  const replies = await Promise.all(wanted.map((model) => translate(model, signal)));
  if (signal.aborted) return;
  show(replies);
  results.ariaBusy = "false";
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

try {
  [models, settings] = await Promise.all([ask("models"), ask("frontend/settings")]);
  first.replaceChildren(...models.map(option));
  key.closest("label").hidden = !settings.keyRequired;
  first.addEventListener("change", showChoices);
  form.addEventListener("input", showCount);
  showChoices();
  showCount();
} catch (error) {
  status.textContent = error.message;
}
