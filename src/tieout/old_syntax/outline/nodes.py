"""Small questions about tree-sitter nodes."""

from collections.abc import Iterator

from tree_sitter import Node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node | None, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next((child for name in names if node and (child := node.child_by_field_name(name))), None)


def parts(node: Node | None) -> list[Node]:
    """Named children, less comments."""
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def walk(root: Node) -> Iterator[Node]:
    """Every node in source order, less comments. It does not recurse: generated code nests deeply."""
    pending = [root]
    while pending:
        node = pending.pop()
        if not node.type.endswith("comment"):
            yield node
            pending += reversed(node.children)
