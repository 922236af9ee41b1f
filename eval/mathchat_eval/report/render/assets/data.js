// The report's packs: gzipped JSON, in the page or in a file beside it.
const KEPT_PACKS = 48;
const CLOSE_CALLS = ["rounded", "unboxed", "unsimplified"];
const MARKS = { correct: "✓", wrong: "✗", no_answer: "∅", undecided: "?", error: "!" };
const NO_PACK = "This needs the transcripts folder beside the page. If the run is going on, reload "
  + "the page once it has written its report.";
const packs = new Map();

const byId = (id) => document.getElementById(id);
const spoken = (name) => name.replaceAll("_", " ");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A run that has gone on has replaced this report. The address holds the view, so nothing is lost.
function reloadOnce() {
  const edition = Object.values(files).join();
  if (history.state?.reloaded === edition) return;
  history.replaceState({ ...history.state, reloaded: edition }, "");
  location.reload();
}

// A page opened from disk may not fetch its neighbours, but it may load them as scripts.
function loadPack(name) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: `transcripts/${files[name]}` });
    script.onload = () => { resolve(script.dataset.pack); script.remove(); };
    script.onerror = () => { reloadOnce(); reject(new Error(NO_PACK)); };
    document.head.append(script);
  });
}

async function unpack(name) {
  const text = byId(`pack-${name}`)?.textContent ?? await loadPack(name);
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

// Fills `node` with HTML that was escaped when the report was written.
async function fill(node, pack, key) {
  if (!packs.has(pack)) {
    if (packs.size >= KEPT_PACKS) packs.delete(packs.keys().next().value);
    packs.set(pack, unpack(pack));
  }
  try {
    node.innerHTML = (await packs.get(pack))[key];
  } catch (error) {
    packs.delete(pack);
    node.textContent = error.message;
  }
}

function filled(className, pack, key) {
  const node = element("div", { className });
  fill(node, pack, key);
  return node;
}

// A vote's sample is unpacked when it is unfolded.
document.addEventListener("toggle", ({ target }) => {
  const { pack, key } = target.dataset;
  if (key && target.open) fill(target.lastElementChild, Number(pack), key);
}, true);

const { entries, problems, attempts, samples, files } = await unpack("index");
const labels = entries.map((entry) => entry.label);
const names = entries.map((entry) => entry.name);
problems.forEach((problem, place) => {
  Object.assign(problem, { place, byEntry: entries.map(() => []) });
  problem.haystack = `${problem.id}\n${problem.text}`.toLowerCase();
});
for (const [place, entry, sample, verdict, status, closeCall, pack] of attempts) {
  problems[place].byEntry[entry].push({ entry, sample, verdict, status, closeCall, pack });
}
for (const problem of problems) {
  // Each entry's share of correct samples, or NaN where it has no scored one.
  problem.scores = problem.byEntry.map((tries) => {
    const scored = tries.filter((attempt) => attempt.verdict !== "error");
    return scored.filter((attempt) => attempt.verdict === "correct").length / scored.length;
  });
}

function describe(problem) {
  return [problem.dataset, problem.id, problem.subject, problem.level && `level ${problem.level}`]
    .filter(Boolean).join(" · ");
}

// How one entry did on a problem, as a chip's class and text.
function entryChip(problem, entry) {
  const verdicts = problem.byEntry[entry].map((attempt) => attempt.verdict);
  const scored = verdicts.filter((verdict) => verdict !== "error");
  const correct = scored.filter((verdict) => verdict === "correct").length;
  const lone = verdicts.length === 1 || !scored.length;
  const tone = lone ? verdicts[0] : !correct ? "wrong" : correct < scored.length ? "mixed" : "correct";
  const mark = lone ? MARKS[verdicts[0]] : `${correct}/${scored.length}`;
  return { className: `chip ${tone}`, textContent: `${mark} ${labels[entry]}`, title: spoken(tone) };
}

const entriesTried = (problem) => [...entries.keys()].filter((entry) => problem.byEntry[entry].length);
