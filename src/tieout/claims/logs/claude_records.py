"""The fields of Claude Code's records that are read. The rest is skipped without being decoded."""

from msgspec import Raw, Struct, json

from tieout.claims.logs.events import Place
from tieout.claims.logs.lines import texts


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class Body(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] = ""


class Extra(Struct, rename="camel"):
    """A progress record's `data`, or an attachment."""

    type: str = ""
    message: Raw = Raw()
    agent_id: str | None = None
    prompt: Raw = Raw()


class Detail(Struct, rename="camel", gc=False):
    """Any tool may use these names, for values of any type."""

    type: object = None
    interrupted: object = None
    background_task_id: object = None
    return_code_interpretation: object = None
    stdout: Raw = Raw()
    original_file: object = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    message: Body | None = None
    tool_use_result: Detail | str | list[Raw] | float | bool | None = None
    data: Extra | None = None
    attachment: Extra | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None


class Input(Struct):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    old_string: str = ""
    new_string: str = ""
    content: str = ""
    edits: "list[Input]" = []
    task_id: str = ""
    bash_id: str = ""
    message: str = ""
    cell_type: str | None = None


class Post(Struct):
    title: object = None
    body: object = None


class Result(Struct, gc=False):
    at: Place
    block: Block
    detail: Detail

    def text(self) -> str:
        return "\n".join(texts(self.block.content))


NO_DETAIL = Detail()
RECORD = json.Decoder(Record)
INPUT = json.Decoder(Input)
POST = json.Decoder(Post)
