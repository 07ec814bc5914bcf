"""What the arms that talk to a model through Inspect share."""

import re
from typing import TYPE_CHECKING, Any, TypeVar

from tieout.trials.arms.player import Attempt, PaidPlayer
from tieout.trials.study import ModelArm

if TYPE_CHECKING:
    from tieout.trials.conversation import Conversation

M = TypeVar("M", bound=ModelArm)
# Their client libraries retry by themselves, which would send requests that the cap never saw.
_RETRYING = ("openai", "openai-api", "openrouter", "anthropic")


class ModelPlayer(PaidPlayer[M]):
    def connect(self) -> None:
        from inspect_ai.model import GenerateConfig, get_model

        arm = self.arm
        config = GenerateConfig(
            max_tokens=arm.limits.reply_tokens,
            max_retries=0,
            max_connections=self.setting.study.settings.concurrency,
            temperature=arm.temperature,
            reasoning_effort=arm.reasoning_effort,
        )
        options: dict[str, Any] = {"max_retries": 0} if arm.model.partition("/")[0] in _RETRYING else {}
        if arm.model.startswith(("openrouter/", "openai-api/")):
            options["strict_tools"] = False  # Strict servers refuse a tool that has an optional parameter.
        if arm.model.startswith("openrouter/"):
            options["provider"] = self._routing()
        try:
            self.model = get_model(arm.model, config=config, base_url=arm.base_url, memoize=False, **options)
        except Exception as error:  # Inspect's class for a missing key or package is private.
            said = " ".join(
                re.sub(r"\[/?(?:bold|blue| )+\]|ERROR:", "", str(getattr(error, "message", error))).split()
            )
            raise self.refuse(f"cannot use the model '{arm.model}': {said}") from None

    def _routing(self) -> dict[str, Any]:
        routing: dict[str, Any] = {"zdr": True, "data_collection": "deny"}
        if self.arm.provider:
            routing |= {"only": [self.arm.provider], "allow_fallbacks": False}
        if self.arm.price:  # A dearer endpoint would cost more than was reserved.
            routing["max_price"] = {"prompt": self.arm.price.input, "completion": self.arm.price.output}
        return routing

    def converse(self, attempt: Attempt) -> "Conversation":
        from tieout.trials.conversation import Conversation

        assert self.model is not None
        return Conversation(self.model, attempt.messages, attempt.meter, self.arm.provider)
