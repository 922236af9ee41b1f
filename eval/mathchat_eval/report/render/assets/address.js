// The address holds the whole view, and names what it shows, so that it means the same in a later
// report on the same run.
const FILTERS = ["search", "dataset", "method", "subject", "verdict", "status", "outcome"];

function addressOf(view) {
  const pairs = Object.entries(view).flatMap(([key, value]) => [value].flat().map((v) => [key, v]));
  const set = pairs.filter(([, value]) => value !== "" && value !== undefined);
  const isPlain = set.every(([key]) => key === "section");
  return isPlain ? `#${view.section || "attempts"}` : `#${new URLSearchParams(set)}`;
}

function viewInAddress() {
  const hash = location.hash.slice(1);
  const given = new URLSearchParams(hash.includes("=") ? hash : "");
  const one = (key) => [key, given.get(key) ?? ""];
  return {
    filters: Object.fromEntries(FILTERS.map(one)),
    ...Object.fromEntries(["section", "problem"].map(one)),
    hide: given.getAll("hide"),
    sample: given.getAll("sample"),
    isPlain: !hash.includes("="),
  };
}

// Marked, so that going back to it leaves the scrolling to the browser.
const rewriteAddress = (view) =>
  history.replaceState({ ...history.state, seen: true }, "", addressOf(view));

// A problem by its name. A data set's label may have been added to it, or dropped, since.
function problemNamed(name) {
  const exact = problems.find((problem) => problem.name === name);
  const near = problems.filter(({ id, source }) => id === name || `${source}/${id}` === name);
  const isPlace = /^\d+$/.test(name) && !problems.some(({ id }) => /^\d+$/.test(id));
  return exact ?? (near.length === 1 ? near[0] : isPlace ? problems[name] : undefined);
}
