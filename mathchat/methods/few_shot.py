"""Few-shot prompting: one request that opens with solved problems of the same subject."""

from pydantic import Field

from mathchat.attempt import Attempt, Question
from mathchat.context import Context
from mathchat.methods.base import conclude, open_with
from mathchat.methods.examples import WorkedExamples
from mathchat.methods.vanilla import VanillaPrompt


class FewShotPrompt(VanillaPrompt):
    """The vanilla texts, which also get the `examples`."""

    default = "few_shot"
    variables = VanillaPrompt.variables | {"examples"}


class FewShot(WorkedExamples):
    """Show k solved problems of the same subject, then ask once."""

    prompt: FewShotPrompt = Field(default_factory=FewShotPrompt.standard)

    async def __call__(self, question: Question, context: Context) -> Attempt:
        open_with(context, self.prompt, question, examples=self.examples_in(context))
        return conclude(await context.reply(), question)
