"""Dependency trees and the rules of Universal Dependencies. _native/trees.pyi documents them.

They do no arithmetic, so they come from the build of the core that every processor can run.
"""

from typing import TypeAlias

from pparc._native.core_baseline import trees

DependencyTree: TypeAlias = trees.DependencyTree

UD_TAGS = trees.UD_TAGS
UD_RELATIONS = trees.UD_RELATIONS
is_universal = trees.is_universal
suits_head = trees.suits_head
