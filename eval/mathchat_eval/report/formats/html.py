"""The report as one page that needs no network."""

import base64
import hashlib
import re
from collections.abc import Mapping
from importlib.resources import files

import jinja2
from markupsafe import Markup

from mathchat.display import stylesheet
from mathchat_eval.report.document import Document, Figure
from mathchat_eval.report.palette import IN_THE_DARK, colour_of

_TAG = re.compile(r"<[^>]+>")
_COLOUR = re.compile(r"(?<=: )#[0-9a-f]{6}")
_ID = re.compile(r'( id="|href="#|url\(#)')
_SHARED_STYLE = re.compile(r"<style.*?</style>", re.DOTALL)


def to_html(document: Document, packs: Mapping[str, str], arms: int) -> str:
    """The page, with the browser's `packs` and the colours of so many `arms` inside it."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["drawing"] = _drawing
    script = "\n".join(_asset(name) for name in ("data.js", "viewer.js", "browser.js"))
    colours = [f".arm-{arm} {{ --arm: {_themed(colour_of(arm))}; }}" for arm in range(arms)]
    styles = [stylesheet(), _asset("report.css"), _asset("browser.css"), *colours]
    return environment.from_string(_asset("page.html.jinja")).render(
        document=document,
        sections=[section for section in document.sections if section.shown],
        packs=packs,
        style=Markup("\n".join(styles)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("mathchat_eval.report").joinpath("assets", name).read_text(encoding="utf-8")


def _drawing(figure: Figure) -> Markup:
    """A figure's SVG, in the page's theme and with ids that no other figure has."""

    def restyle(tag: re.Match[str]) -> str:
        themed = _COLOUR.sub(lambda colour: _themed(colour[0]), tag[0])
        return _ID.sub(rf"\1{figure.name}-", themed)

    svg = _SHARED_STYLE.sub("", figure.svg[figure.svg.index("<svg") :])
    return Markup(_TAG.sub(restyle, svg))


def _themed(colour: str) -> str:
    return f"light-dark({colour}, {IN_THE_DARK.get(colour, colour)})"
