// A section that an address or a link names is unfolded, and all of them are for printing.
function reveal(id) {
  const section = document.getElementById(id);
  if (section?.matches("details")) section.open = true;
  return section;
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("nav a");
  if (link) reveal(link.dataset.section);
});
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details.section")) section.open = true;
});
reveal(location.hash.slice(1));
