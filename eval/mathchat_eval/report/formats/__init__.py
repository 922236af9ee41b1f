"""One document in each of its formats. In all of them, text stays text."""

from mathchat_eval.report.formats.data import to_csv, to_json
from mathchat_eval.report.formats.html import to_html
from mathchat_eval.report.formats.latex import to_latex
from mathchat_eval.report.formats.markdown import to_markdown

__all__ = ["to_csv", "to_html", "to_json", "to_latex", "to_markdown"]
