"""A formula search: its options, the hints that it puts before a problem, and the tool."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from mathchat.config import Prompt
from mathchat.config.places import error_at, path_from
from mathchat.errors import InfrastructureError, InputError
from mathchat.runtime.attempt import Question
from mathchat.runtime.context import Context
from mathchat.runtime.resources import Runtime
from mathchat.sandbox import Limits
from mathchat.serial import digest
from mathchat.subjects import subject_key
from mathchat.tools.base import Action, Fingerprinted, Tool, ToolResult
from mathchat.tools.formulas.embeddings import Embeddings
from mathchat.tools.formulas.library import Formula, load_library
from mathchat.tools.functions import action_from

if TYPE_CHECKING:
    from mathchat.tools.formulas.index import Index


class FormulaPrompt(Prompt):
    """How formulas are shown: before a problem, and as the lookup tool's result."""

    default = "formulas"
    variables = frozenset({"formulas", "by_keywords"})
    variables_in = {
        "hints": frozenset({"problem"}),
        "topic": frozenset({"name"}),
        "nothing": frozenset({"topics"}),
    }
    must_show = {"hints": "problem"}

    listing: str
    hints: str
    found: str
    topic: str
    nothing: str


class FormulaSearch(Fingerprinted):
    """Which formulas are searched, how, and how many are shown."""

    # The formulas themselves are the fingerprint, so their files may move.
    operational = frozenset({"library"})

    k: int = Field(default=3, gt=0, le=50)
    library: tuple[Path, ...] = ()
    """The user's YAML files of further formulas."""
    bundled: bool = True
    embeddings: Embeddings | None = None
    """The model that searches by meaning. None searches by keywords alone."""
    prompt: FormulaPrompt = Field(default_factory=FormulaPrompt.standard)

    @field_validator("library", mode="before")
    @classmethod
    def _anchor_paths(cls, value: Any) -> Any:
        names = [value] if isinstance(value, str | Path) else value
        if not isinstance(names, list | tuple):
            return value
        return [_existing(name) if isinstance(name, str) else name for name in names]

    @field_validator("embeddings", mode="before")
    @classmethod
    def _name_as_model(cls, value: Any) -> Any:
        if value is False or value in ("none", "keywords"):
            return None
        if value is True:
            return {}
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_formulas(self) -> Self:
        if not self.formulas():
            raise ValueError("with 'bundled: false' there are no formulas. Name a 'library'.")
        return self

    def formulas(self) -> list[Formula]:
        """The whole library."""
        return load_library(self.library, with_bundled=self.bundled)

    def fingerprint(self) -> object:
        return digest(self.formulas())

    async def check(self, runtime: Runtime) -> None:
        try:
            await self.index(runtime)
        except InfrastructureError as error:
            raise InputError(str(error)) from None

    async def index(self, runtime: Runtime) -> "Index":
        """The searchable library, which is built once for a runtime."""

        @asynccontextmanager
        async def build() -> AsyncIterator["Index"]:
            from mathchat.tools.formulas.index import Index

            index = Index(self.formulas())
            if self.embeddings:
                await index.embed(await self.embeddings.open(runtime))
            yield index

        key = ("formulas", self.library, self.bundled, self.embeddings)
        return await runtime.shared(key, build)

    def show(self, key: str, formulas: list[Formula], **values: object) -> str:
        """One of the prompt's texts, with these formulas."""
        by_keywords = self.embeddings is None
        return self.prompt.render(key, formulas=formulas, by_keywords=by_keywords, **values)


def _existing(name: str) -> Path:
    path = path_from(name)
    if not path.is_file():
        raise error_at(name, f"there is no formula file {path}. Check the path.")
    return path


class FormulaHints(FormulaSearch):
    """A method's `formulas` option."""

    async def add_to(self, question: Question, context: Context) -> Question:
        """The question with the top `k` formulas before it. This is not one of the queries."""

        async def find() -> str:
            index = await self.index(context.runtime)
            formulas = await index.search(question.problem, self.k)
            return (
                self.show("hints", formulas, problem=question.text) if formulas else question.text
            )

        text = await context.recorded(["formulas", question.text], str, find)
        return replace(question, text=text, original=question.problem)


class FormulaLookup(FormulaSearch, Tool):
    """Find formulas by topic, or by a problem's own words."""

    async def actions(self, context: Context, limits: Limits) -> Sequence[Action]:
        return [action_from(self.formula_lookup)]

    async def formula_lookup(
        self,
        runtime: Runtime,
        query: Annotated[str, "A problem or a concept in words, or a subject to list."],
    ) -> ToolResult:
        """Look up formulas and theorems in a library that covers school maths and calculus."""
        library = self.formulas()
        if listed := [f for f in library if subject_key(f.topic) == subject_key(query)]:
            return ToolResult(True, self.show("topic", listed, name=listed[0].topic))
        if found := await (await self.index(runtime)).search(query, self.k):
            return ToolResult(True, self.show("found", found))
        topics = list(dict.fromkeys(formula.topic for formula in library))
        return ToolResult(False, self.show("nothing", [], topics=topics))
