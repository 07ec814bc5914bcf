"""A revision, a work tree or a folder as one read-only Tree."""

from tieout.trees.folder import Folder
from tieout.trees.git import Repository
from tieout.trees.revision import Revision
from tieout.trees.tree import Entry, Memory, Tree
from tieout.trees.worktree import WorkTree

__all__ = ["Entry", "Folder", "Memory", "Repository", "Revision", "Tree", "WorkTree"]
