"""One token budget for all the workers of an evaluation."""

from dataclasses import dataclass

from homewatt.shared.context import Context
from homewatt.shared.models import Completion, LanguageModel, Prompt
from homewatt.shared.records import Put, until_committed, version_of
from homewatt.shared.stored import Stored


class BudgetSpent(Exception):
    pass


class Spending(Stored):
    tokens: int = 0


@dataclass(frozen=True)
class Budget:
    """It is checked before each call, so each worker can overshoot by one call."""

    ctx: Context
    key: str
    tokens: int

    @property
    def spent(self) -> int:
        return (self.ctx.records.get(Spending, self.key) or Spending()).tokens

    def check(self) -> None:
        if self.spent >= self.tokens:
            raise BudgetSpent

    def spend(self, tokens: int) -> None:
        def add() -> None:
            found = self.ctx.records.find(Spending, self.key)
            total = Spending(tokens=tokens + (found.value.tokens if found else 0))
            self.ctx.commit(Put(self.key, total, version_of(found)))

        if tokens:
            until_committed(add)


@dataclass(frozen=True)
class Metered:
    model: LanguageModel
    budget: Budget

    @property
    def name(self) -> str:
        return self.model.name

    def complete(self, prompt: Prompt) -> Completion:
        self.budget.check()
        completion = self.model.complete(prompt)
        self.budget.spend(completion.tokens)
        return completion
