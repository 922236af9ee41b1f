// The list of problems and its filters, which follow the address.
const PAGE = 10;
const MOST_CHIPS = 12;
const MOST_PAIRED = 32;
const form = byId("filters");
const active = [...entries.keys()].filter((entry) => problems.some((p) => p.scores[entry] >= 0));
let matches = [];
let listed = null;
let lastChanged = null;

const filters = () => Object.fromEntries(new FormData(form));
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// The two entries of an outcome such as "a>b".
function duelOf(outcome) {
  const a = active.find((entry) => outcome.startsWith(`${names[entry]}>`)
    && names.includes(outcome.slice(names[entry].length + 1)));
  return a === undefined ? undefined : [a, names.indexOf(outcome.slice(names[a].length + 1))];
}

const duelOption = ([a, b]) => [`${names[a]}>${names[b]}`, `${labels[a]} beats ${labels[b]}`];

function offer(name, options, group) {
  const made = options.map(([value, label]) => new Option(label, value));
  if (group && made.length) form.elements[name].append(element("optgroup", { label: group }, ...made));
  else form.elements[name].append(...made);
}

function attemptTest({ method, verdict, status }) {
  const special = new Map([
    ["", () => true],
    ["not correct", (attempt) => attempt.verdict !== "correct"],
    ...CLOSE_CALLS.map((name) => [name, (attempt) => attempt.closeCall === name]),
  ]);
  const hasVerdict = special.get(verdict) ?? ((attempt) => attempt.verdict === verdict);
  return (attempt) => (method === "" || names[attempt.entry] === method)
    && (status === "" || attempt.status === status) && hasVerdict(attempt);
}

// As in the Overlap section, an entry solves a problem if half of its samples or more are correct,
// and those that a race dropped are left out.
function hasOutcome({ scores, dataset }, outcome, duel) {
  if (!outcome) return true;
  if (duel) return scores[duel[0]] > scores[duel[1]];
  const rivals = activeIn.get(dataset);
  const solve = rivals.filter((entry) => scores[entry] >= 0.5);
  const fail = rivals.filter((entry) => scores[entry] < 0.5);
  const isWhole = solve.length + fail.length === rivals.length;
  return {
    disagree: solve.length > 0 && fail.length > 0,
    all: solve.length === rivals.length,
    none: fail.length === rivals.length,
    [`only+${names[solve[0]]}`]: isWhole && solve.length === 1,
    [`only-${names[fail[0]]}`]: isWhole && fail.length === 1,
  }[outcome] === true;
}

function listItem(problem) {
  const tried = entriesTried(problem);
  const solvers = tried.filter((entry) => problem.scores[entry] >= 0.5).length;
  const chips = tried.length > MOST_CHIPS
    ? [element("span", { className: "chip" }, `Solved by ${solvers} of ${tried.length} entries`)]
    : tried.map((entry) => element("span", entryChip(problem, entry)));
  return element("li", {}, element(
    "a",
    { href: addressOf({ ...filters(), problem: problem.name }) },
    element("small", {}, describe(problem)),
    filled("preview", problem.pack, problem.place),
    element("div", { className: "chips" }, ...chips),
  ));
}

function showMore() {
  const start = byId("problems").children.length;
  byId("problems").append(...matches.slice(start, start + PAGE).map(listItem));
  byId("more").hidden = start + PAGE >= matches.length;
}

function list() {
  const chosen = filters();
  if (addressOf(chosen) === listed) return;
  listed = addressOf(chosen);
  for (const link of document.querySelectorAll("nav a")) {
    const { section } = link.dataset;
    link.href = addressOf({ ...chosen, section: section === "attempts" ? "" : section });
  }
  const wanted = attemptTest(chosen);
  const search = chosen.search.trim().toLowerCase();
  const duel = duelOf(chosen.outcome);
  let total = 0;
  matches = problems.filter((problem) => {
    if (chosen.dataset && problem.source !== chosen.dataset) return false;
    if (chosen.subject && problem.subject !== chosen.subject) return false;
    if (!problem.haystack.includes(search) || !hasOutcome(problem, chosen.outcome, duel)) return false;
    const found = problem.byEntry.flat().filter(wanted).length;
    total += found;
    return found > 0;
  });
  byId("matches").textContent = `${counted(matches.length, "problem")}, ${counted(total, "attempt")}`;
  byId("problems").replaceChildren();
  showMore();
}

function open(problem, { hide, sample }) {
  const chosen = filters();
  const duel = duelOf(chosen.outcome);
  const wanted = attemptTest(chosen);
  const view = { ...chosen, problem: problem.name, hide, sample };
  const isWanted = (attempt) => wanted(attempt) && (!duel || duel.includes(attempt.entry));
  showProblem(problem, isWanted, view);
  const asked = [chosen.method, chosen.outcome.slice(5), ...(duel ?? []).map((entry) => names[entry])];
  const place = matches.indexOf(problem);
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    const neighbour = place < 0 ? undefined : matches[place + step];
    byId(id).disabled = !neighbour;
    byId(id).onclick = () => location.replace(addressOf({
      ...chosen, problem: neighbour.name, hide: view.hide.filter((name) => !asked.includes(name)),
    }));
  }
}

// What a link asks for and this report lacks stays a filter, which nothing passes.
function setFilters(wanted) {
  form.querySelectorAll(".absent").forEach((option) => option.remove());
  for (const [name, value] of Object.entries(wanted)) {
    const field = form.elements[name];
    field.value = value;
    if (field.selectedIndex < 0 && name === "outcome" && duelOf(value)) {
      offer(name, [duelOption(duelOf(value))]);
      field.value = value;
    } else if (field.selectedIndex < 0) {
      field.append(element("option", { className: "absent", value }, `Not in this report: ${value}`));
      field.value = value;
      field.parentNode.hidden = false;
    }
  }
}

function followAddress(isAsked) {
  const view = viewInAddress();
  const problem = view.problem ? problemNamed(view.problem) : undefined;
  setFilters(view.filters);
  list();
  const absent = [...form.querySelectorAll(".absent")].map((option) => option.value);
  if (view.problem && !problem) absent.push(view.problem);
  byId("absent").hidden = !absent.length;
  byId("absent").textContent = `This link names what this report doesn't hold: ${absent.join(", ")}`;
  const isFromList = problem && byId("problems").contains(document.activeElement);
  if (!view.isPlain && (isAsked || !history.state?.seen) && !isFromList && !byId("viewer").open) {
    reveal(view.section || "attempts")?.scrollIntoView();
  }
  history.replaceState({ ...history.state, seen: true }, "");
  lastChanged = null;
  if (problem) open(problem, view);
  else byId("viewer").close();
}

function keepInAddress() {
  byId("absent").hidden = true;
  rewriteAddress(filters());
  list();
}

// Each change of a filter is a step that Back undoes. Typing a search is one step.
function onFilter({ target }) {
  if (target.name !== "search" || lastChanged !== "search") history.pushState({ seen: true }, "");
  lastChanged = target.name;
  keepInAddress();
}

const distinct = (values) => [...new Set(values)].filter(Boolean);
const asOptions = (values, say = String) => values.map((value) => [value, say(value)]);
const sources = distinct(problems.map((problem) => problem.dataset));
const activeIn = new Map(["", ...sources].map((dataset) => [dataset, active.filter(
  (entry) => !entries[entry].dropped
    && problems.some((problem) => problem.dataset === dataset && problem.scores[entry] >= 0),
)]));
offer("dataset", asOptions(distinct(problems.map((problem) => problem.source))));
form.elements.dataset.parentNode.hidden = !sources.length;
offer("method", names.map((name, entry) => [name, labels[entry]]));
offer("subject", asOptions(distinct(problems.map((problem) => problem.subject)).sort()));
offer("verdict", asOptions([...Object.keys(MARKS), "not correct", ...CLOSE_CALLS], spoken));
offer("status", asOptions(distinct(attempts.map(([, , , , status]) => status)).sort(), spoken));
if (active.length > 1) {
  const only = (sign, verb) => active.map((a) => [`only${sign}${names[a]}`, `Only ${labels[a]} ${verb} it`]);
  offer("outcome", [["disagree", "Entries disagree"], ["all", "All solve it"], ["none", "None solves it"]]);
  offer("outcome", [...only("+", "solves"), ...only("-", "fails")], "One against the rest");
  const paired = active.length > MOST_PAIRED ? [] : active;
  const duels = paired.flatMap((a) => paired.filter((b) => b !== a).map((b) => [a, b]));
  offer("outcome", duels.map(duelOption), "Pairs");
}
form.oninput = onFilter;
form.onreset = (event) => setTimeout(onFilter, 0, event);
form.onsubmit = (event) => event.preventDefault();
byId("more").onclick = showMore;
byId("close").onclick = () => byId("viewer").close();
byId("viewer").onclose = () => {
  if (!byId("viewer").open && problemNamed(viewInAddress().problem)) keepInAddress();
};
// A link to the view that is already showing changes no address, but should still lead to it.
document.addEventListener("click", ({ target }) => {
  if (target.closest("td a, nav a")?.hash === location.hash) followAddress(true);
});
window.onhashchange = () => followAddress(false);
followAddress(true);
