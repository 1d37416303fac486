"""Keeping what a CoNLL-U sentence derives from its tree, above all DEPS, in step with the tree.

DEPS holds the enhanced graph: the tree's arcs with the preposition added to the relation
(`obl:with`), and further arcs for conjuncts, relative pronouns and controlled subjects.
"""

import re
from collections import defaultdict

from pparc.corpus.conventions import base_relation
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tree import DependencyTree

# For each node's ID, its (head, relation) pairs. An empty node has an ID such as "8.1".
_Graph = dict[str, set[tuple[str, str]]]

# Keys of MISC that describe a word's place in the tree or in the enhanced graph.
_TREE_KEYS = (
    *("CopiedFrom", "CopyOf", "Cxn", "CxnElt", "Depictive", "Enhanced", "FlatType"),
    *("Promoted", "Subject", "TemporalNPAdjunct", "orig_deprel"),
)
_TREE_KEY = re.compile(f"(?:{'|'.join(_TREE_KEYS)})=")
_MARKED_RELATIONS = ("obl", "nmod")


def without_tree(sentence: Sentence) -> Sentence:
    """A copy with no heads, relations, DEPS or empty nodes, and no notes on the tree in MISC."""
    source = sentence.source
    if source and "DEPS" in source.columns:
        width, node, deps = len(source.columns), *map(source.columns.index, ("ID", "DEPS"))
        lines = []
        for line in source.text.split("\n"):
            if len(fields := line.split("\t")) == width:
                if "." in fields[node]:
                    continue
                fields[deps] = BLANK
            lines.append("\t".join(fields))
        source = source._replace(text="\n".join(lines))
    if sentence.misc and _TREE_KEY.search("|".join(sentence.misc)):
        sentence = sentence.with_misc({}, drop=_TREE_KEYS)
    return sentence.replace(heads=None, relations=None, source=source)


def with_tree(sentence: Sentence, tree: DependencyTree) -> Sentence:
    """A copy with the heads and relations of an edited tree, and DEPS changed to match."""
    edited = sentence.replace(
        heads=list(tree.heads[1:]), relations=sentence.relations and list(tree.relations[1:])
    )
    source = sentence.source
    if not source or "DEPS" not in source.columns:
        return edited
    node, deps = map(source.columns.index, ("ID", "DEPS"))
    lines = [line.split("\t") for line in source.text.split("\n")]
    rows = {f[node]: f for f in lines if len(f) == len(source.columns) and ":" in f[deps]}
    before = {key: _parse_arcs(fields[deps]) for key, fields in rows.items()}
    if not before:
        return edited

    old, graph = DependencyTree(sentence), {key: set(arcs) for key, arcs in before.items()}
    for word in tree.words:
        if tree.arc(word) != old.arc(word) and str(word) in graph:
            _move(graph, word, old, tree)
    for word in _unreachable(graph, tree) - _unreachable(before, old):
        graph[str(word)].add((str(tree.heads[word]), tree.relations[word]))
    for key, arcs in graph.items():
        if arcs != before[key]:
            rows[key][deps] = _format_arcs(arcs)
    edited.source = source._replace(text="\n".join(map("\t".join, lines)))
    return edited


def _parse_arcs(text: str) -> set[tuple[str, str]]:
    return {item.partition(":")[::2] for item in text.split("|")}


def _format_arcs(arcs: set[tuple[str, str]]) -> str:
    ordered = sorted(arcs, key=lambda arc: ([*map(int, re.findall("[0-9]+", arc[0]))], arc[1]))
    return "|".join(map(":".join, ordered)) or BLANK


def _move(graph: _Graph, word: int, old: DependencyTree, new: DependencyTree) -> None:
    """Move a word's arc, and the copies that its conjuncts or its antecedent hold."""
    old_head, base = str(old.heads[word]), base_relation(old.relations[word])
    # In "the house in which she lives" the arc from "lives" goes to "house".
    antecedents = [head for head, relation in graph[str(word)] if relation == "ref"]
    for node in [a for a in antecedents if a.isdecimal() and not new.dominates(int(a), word)]:
        # The pronoun has left its relative clause.
        antecedents.remove(node)
        graph[str(word)].remove((node, "ref"))
        copies = {arc for arc in graph.get(node, ()) if base_relation(arc[1]) == base}
        graph.get(node, set()).difference_update(arc for arc in copies if arc[0] == old_head)
    conjuncts = [str(w) for w in old.children(word) if old.relations[w] == "conj"]
    # A dependent of coordinated words has an arc from each, and from any elided one.
    sharing = {old_head, *(str(w) for w in old.children(old.heads[word]) if _is_conjunct(old, w))}
    for node in (str(word), *antecedents, *conjuncts):
        arcs, is_own = graph.get(node, set()), node == str(word)
        stale = {
            (head, relation)
            for head, relation in arcs
            if (base_relation(relation) == base and (head in sharing or "." in head))
            or (is_own and relation != "ref" and (head == old_head or relation.endswith(":xsubj")))
        }
        arcs -= stale
        if (is_own and not antecedents) or (
            stale and node != str(new.heads[word]) and base_relation(new.relations[word]) != "conj"
        ):
            previous = min((relation for _, relation in stale), default="")
            marked = int(node) if node in conjuncts and _marker(new, int(node)) else word
            relation = _enhanced_relation(
                previous, old.relations[word], new.relations[word], _marker(new, marked)
            )
            arcs.add((str(new.heads[word]), relation))


def _is_conjunct(tree: DependencyTree, word: int) -> bool:
    return base_relation(tree.relations[word]) == "conj"


def _enhanced_relation(previous: str, old: str, new: str, marker: str) -> str:
    """The relation `new` for DEPS, with the preposition that it had there or else `marker`."""
    if base_relation(new) not in _MARKED_RELATIONS or new == "obl:agent" or not marker:
        return new
    if base_relation(old) in _MARKED_RELATIONS and previous.startswith(f"{old}:"):
        return new + previous.removeprefix(old)
    return new if previous in _MARKED_RELATIONS else f"{new}:{marker}"


def _marker(tree: DependencyTree, word: int) -> str:
    """The word's preposition as DEPS spells it, such as "because_of", or "" if it has none."""
    cases = [child for child in tree.children(word) if tree.relations[child] == "case"]
    if not cases:
        return ""
    parts = [cases[0], *(w for w in tree.children(cases[0]) if tree.relations[w] == "fixed")]
    spellings = [(tree.sentence.lemmas or tree.sentence.words)[part - 1].lower() for part in parts]
    return "_".join(spellings) if all(map(str.isalpha, spellings)) else ""


def _unreachable(graph: _Graph, tree: DependencyTree) -> set[int]:
    below = defaultdict(list)
    for node, arcs in graph.items():
        for head, _ in arcs:
            below[head].append(node)
    reached = ["0"]
    for node in reached:
        reached += below.pop(node, ())
    return {word for word in tree.words if str(word) in graph.keys() - set(reached)}
