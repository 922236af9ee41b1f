"""Puts the formulas nearest to a problem before it, for any method."""

from dataclasses import replace

from mathchat.attempt import Question
from mathchat.context import Context
from mathchat.tools.formulas.settings import FormulaSearch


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
