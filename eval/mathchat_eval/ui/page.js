// Gradio reloads the page after any loss of the connection, so what must last is kept with the tab.
window.mathchat = (() => {
  const tab = (() => {
    try {
      return sessionStorage;
    } catch {
      return {}; // The visitor forbids storage, and the page works without it.
    }
  })();
  // A duplicated tab gets a copy of the storage of a page that is still open, and a reloaded one
  // gets that of a page that has been left.
  if (tab["mathchat-open"] && !document.wasDiscarded) {
    for (const key of ["id", "asked", "edits"]) delete tab[`mathchat-${key}`];
  }
  tab["mathchat-open"] = true;
  const id = (tab["mathchat-id"] ??= crypto.getRandomValues(new Uint32Array(6)).join("-"));
  const before = { ...tab };
  const address = new URL(`presence/${id}`, location.href);

  // The server stops this tab's work once this stream has been gone for a while. It names each of
  // its starts, as a page of an earlier one would wait for ever.
  let start;
  function attend() {
    const stream = new EventSource(address);
    stream.onmessage = ({ data }) => {
      document.documentElement.classList.remove("mc-cut-off");
      if ((start ??= data) !== data) location.reload();
    };
    stream.onerror = () => {
      stream.close();
      document.documentElement.classList.add("mc-cut-off");
      setTimeout(attend, 1000);
    };
  }
  attend();

  let reloading = false;
  window.navigation?.addEventListener("navigate", (event) => {
    reloading = event.navigationType === "reload";
  });
  addEventListener("pageshow", () => { tab["mathchat-open"] = true; });
  addEventListener("pagehide", () => {
    delete tab["mathchat-open"];
    if (!reloading) navigator.sendBeacon(address);
  });

  // Not Gradio's own event, which also fires for the first tab, at some time after each load.
  document.addEventListener("click", ({ target }) => {
    const name = target.closest?.(".tab-wrapper button")?.textContent.trim();
    if (name) tab["mathchat-tab"] = JSON.stringify(name);
  }, true);

  // A pane is drawn anew at each change, so the folds that were opened in it are opened again.
  const opened = new Set();
  const folds = (pane) => [...pane.querySelectorAll("details")].map((fold, index) =>
    [fold, `${pane.id} ${index} ${fold.firstChild.textContent}`]);
  document.addEventListener("click", ({ target }) => {
    const clicked = target.closest?.("summary")?.parentElement;
    const pane = clicked?.closest("[id^=pane-]");
    for (const [fold, key] of pane ? folds(pane) : []) {
      if (fold === clicked) opened[fold.open ? "delete" : "add"](key);
    }
  });
  new MutationObserver(() => {
    for (const pane of opened.size ? document.querySelectorAll("[id^=pane-]") : []) {
      for (const [fold, key] of folds(pane)) fold.open ||= opened.has(key);
    }
  }).observe(document.documentElement, { childList: true, subtree: true });

  return {
    id,
    keep(name, values) {
      tab[`mathchat-${name}`] = JSON.stringify(values);
      return values;
    },
    kept: (name) => JSON.parse(before[`mathchat-${name}`] ?? "null"),
  };
})();
