"""JUnit XML, which nearly every runner can write."""

import re
from xml.etree import ElementTree

from tieout.testresults.model import Result, before_stack


def read(text: str) -> list[Result]:
    start, end = re.search(r"<testsuites?\b", text), text.rfind("</testsuite")
    try:
        # Starting at the root element also leaves out any entity declarations.
        root = ElementTree.fromstring(text[start.start() : text.find(">", end) + 1] if start else "")
    except ElementTree.ParseError:
        return []
    return [_result(test) for test in root.iter("testcase")]


def _result(test: ElementTree.Element) -> Result:
    name = ".".join(filter(None, (test.get("classname"), test.get("name"))))
    failure = next((child for child in test if child.tag in ("failure", "error")), None)
    if failure is None:
        return Result(name, "passed" if test.find("skipped") is None else "skipped")
    trace, kind = failure.text or "", failure.get("type", "")
    message = failure.get("message") or before_stack(trace)
    if kind not in message:
        message = f"{kind}: {message}"
    is_group = message == "collection failure" or message.endswith(": test failed")  # pytest's and node's.
    return Result(name, "failed", message, trace, is_group=is_group)
