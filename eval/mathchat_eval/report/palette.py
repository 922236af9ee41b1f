"""The colours of the charts, each with its counterpart for a dark page."""

INK, MUTED, GRID, PAPER = "#1c2330", "#5d6879", "#dfe3ea", "#ffffff"
_FRAME = {INK: "#e6e9ef", MUTED: "#9aa5b5", GRID: "#2f3744", PAPER: "#181d26"}
_ARMS = {
    "#2a6fdb": "#6ea8ff",
    "#e07000": "#ffa347",
    "#0a9472": "#3fd0a8",
    "#c7408f": "#f27fc0",
    "#7a52d1": "#b39bff",
    "#a68a00": "#e3c83f",
    "#0d96b8": "#55cbea",
    "#d2382f": "#ff7d73",
    "#5c8f1c": "#a0d45a",
    "#8c5a3c": "#cf9f80",
    "#27357e": "#c3cbff",
    "#7b8494": "#848ea0",
}
IN_THE_DARK = _FRAME | _ARMS


def colour_of(arm: int) -> str:
    """The colour of the arm with this index, on a light page."""
    return list(_ARMS)[arm % len(_ARMS)]
