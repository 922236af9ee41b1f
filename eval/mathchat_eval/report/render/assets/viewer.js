// One problem, with each entry's transcript side by side.
const MOST_COLUMNS = 32;
const COLOURS = 12;

function entryColumn(problem, entry, wanted, view) {
  const tries = problem.byEntry[entry];
  const card = element("article", { className: `card colour-${entry % COLOURS}`, hidden: view.hide.includes(names[entry]) });
  const nameOf = (attempt) => `${names[entry]}:${attempt.sample}`;
  const heading = element("h3", {});
  const body = element("div", {});
  const buttons = tries.map((attempt) => element("button", {
    className: `chip ${attempt.verdict}`,
    textContent: `${MARKS[attempt.verdict]} ${attempt.sample}`,
    title: `Sample ${attempt.sample}: ${spoken(attempt.verdict)}`,
    onclick: () => {
      const own = tries.map(nameOf);
      view.sample = [...view.sample.filter((name) => !own.includes(name)), nameOf(attempt)];
      rewriteAddress(view);
      show(attempt);
    },
  }));

  function show(attempt) {
    const verdict = [spoken(attempt.verdict), attempt.closeCall].filter(Boolean).join(", ");
    heading.replaceChildren(
      labels[entry],
      element("span", { className: `chip ${attempt.verdict}` }, verdict),
    );
    buttons.forEach((button, place) => { button.ariaPressed = tries[place] === attempt; });
    const key = `${problem.place}.${entry}.${attempt.sample}`;
    body.replaceChildren(filled("transcript", attempt.pack, key));
    if (key in samples) {
      body.append(element("div", { className: "mc-speaker" }, "Each sample"));
      body.append(filled("samples", samples[key], `${key}.samples`));
    }
  }

  show(tries.find((attempt) => view.sample.includes(nameOf(attempt))) ?? tries.find(wanted) ?? tries[0]);
  const chips = element("div", { className: "chips" }, ...buttons);
  card.append(heading, tries.length > 1 ? chips : "", body);
  return card;
}

function entryToggle(problem, entry, column, view) {
  const button = element("button", { ...entryChip(problem, entry), ariaPressed: !column.hidden });
  button.onclick = () => {
    column.hidden = !column.hidden;
    view.hide = column.hidden ? [...view.hide, names[entry]] : view.hide.filter((n) => n !== names[entry]);
    rewriteAddress(view);
    button.ariaPressed = !column.hidden;
  };
  return button;
}

// The entries with an attempt that is `wanted` come first. `view` says what is hidden and chosen.
function showProblem(problem, wanted, view) {
  const rank = (entry) => (problem.byEntry[entry].some(wanted) ? 0 : 1);
  const tried = entriesTried(problem).sort((a, b) => rank(a) - rank(b));
  const order = tried.slice(0, MOST_COLUMNS);
  const columns = order.map((entry) => entryColumn(problem, entry, wanted, view));
  const toggles = order.map((entry, place) => entryToggle(problem, entry, columns[place], view));
  byId("viewer-title").textContent = describe(problem);
  byId("problem").replaceChildren(filled("", problem.pack, problem.place));
  const more = tried.length > order.length ? " To see one that is not here, filter by it." : "";
  const hint = element("span", { className: "note" }, `Click an entry to hide or show it.${more}`);
  byId("shown").replaceChildren(...(order.length > 1 ? [...toggles, hint] : []));
  byId("columns").replaceChildren(...columns);
  if (!byId("viewer").open) byId("viewer").showModal();
  byId("viewer").scrollTo(0, 0);
}
