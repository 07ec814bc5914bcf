"""Gemini CLI. It tells a hook neither when a subagent starts nor when it stops."""

from tieout.hooks.event import BEFORE_TOOL, Event, Fields


class GeminiEvent(Event):
    names = {"SessionStart": "SessionStart", "BeforeTool": BEFORE_TOOL, "AfterAgent": "Stop"}
    # `prompt_response` joins all that was said in the turn, also what was true only of earlier code.
    tells_whole_turn = True

    def translate(self) -> Fields:
        said = self.text("prompt_response")
        return {"last_assistant_message": None if said == "[no response text]" else said}

    def refusal(self, reason: str) -> Fields:
        return {"decision": "deny", "reason": reason}
