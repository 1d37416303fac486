import math
import random

import pytest

from pparc.corpus.conventions import PP, Convention, base_relation, gold_pps
from pparc.corpus.formats.treebank import format_treebank, read_treebank
from pparc.corpus.sentence import word_on_cycle
from pparc.corpus.tree import DependencyTree
from pparc.parsing.editor import Move, TreeEditor
from pparc.parsing.scheme import Scheme
from trees import random_tree, tree
from validator import errors, random_ud_tree

UD = Convention()


def edited(sentence, *pp, sample=(), rebuilds=False, guide=None):
    editor = TreeEditor(sentence, Scheme.of([sentence, *sample], UD), guide=guide)
    return editor.move(Move(math.inf, PP(*pp), rebuilds)) or editor.result()


def changes(sentence, *pp, **options):
    old, new = DependencyTree(sentence), DependencyTree(edited(sentence, *pp, **options))
    return {word: new.arc(word) for word in new.words if new.arc(word) != old.arc(word)}


def rows(sentence):
    lines = "".join(format_treebank([sentence])).split("\n")
    return [line.split("\t") for line in lines if "\t" in line]


def random_moves(rng, sentence, rebuilds):
    words = range(1, len(sentence) + 1)
    if rebuilds:
        return [Move(rng.uniform(0, 5), PP(*rng.choices(words, k=3)), True) for _ in range(4)]
    pps = gold_pps(sentence, UD) * 2
    return [Move(rng.uniform(0, 5), pp._replace(head=rng.choice(words))) for pp in pps]


def assert_undamaged(old, new, *, projective):
    assert word_on_cycle(new.heads) is None
    assert [head == 0 for head in new.heads] == [head == 0 for head in old.heads]
    assert not errors(new) - errors(old), (old, new)
    before, after = (len(DependencyTree(s).nonprojective()) for s in (old, new))
    assert after <= before or not projective


@pytest.mark.parametrize("name", ["en_ewt", "nl_alpino", "sv_talbanken", "fr_sequoia"])
@pytest.mark.parametrize("rebuilds", [False, True])
def test_random_moves_keep_a_real_treebank_valid_and_its_deps_in_step(name, rebuilds, data):
    rng, treebank = random.Random(0), read_treebank(data / "ud" / f"{name}-ud-dev.conllu")
    scheme, moved = Scheme.of(treebank[:200], UD), 0
    for old in rng.sample(treebank, 80):
        projective = rng.random() < 0.5
        editor = TreeEditor(old, scheme, crossing_cost=math.inf if projective else 0)
        editor.move_all(random_moves(rng, old, rebuilds))
        if (new := editor.result()) is old:
            continue
        moved += len(editor.made)
        assert_undamaged(old, new, projective=projective)
        allowed = {word for move in editor.made.values() for word in move.pp[2 - rebuilds :]}
        for was, now in zip(rows(old), rows(new), strict=True):
            assert was[:6] + was[9:] == now[:6] + now[9:]
            if was[6:8] != now[6:8]:
                assert int(now[0]) in allowed or now[7] == "punct"
                deps = {tuple(arc.split(":")[:2]) for arc in now[8].split("|")}
                stale, fresh = ((row[6], base_relation(row[7])) for row in (was, now))
                if was[8] != "_" and ":ref" not in was[8]:
                    assert fresh in deps and (stale not in deps or stale == fresh)
    assert moved > 20


def test_random_moves_add_no_error_to_a_bad_tree_whatever_the_guide():
    rng, moved = random.Random(1), 0
    for _ in range(500):
        old = guide = random_ud_tree(rng)
        while len(guide := random_ud_tree(rng)) != len(old):
            pass
        editor = TreeEditor(old, Scheme.of([old], UD), crossing_cost=math.inf, guide=guide)
        editor.move_all(random_moves(rng, old, rebuilds=True))
        if editor.made and "goeswith" not in old.relations:
            moved += 1
            assert_undamaged(old, editor.result(), projective=True)
    assert moved > 50


def test_nonprojective_arcs_are_those_of_the_definition():
    rng = random.Random(0)
    for _ in range(300):
        t = DependencyTree(random_tree(rng, 12))
        spans = {word: range(*sorted((word, t.heads[word]))) for word in t.words}
        gaps = [w for w in t.words if not all(t.dominates(t.heads[w], x) for x in spans[w])]
        assert t.nonprojective() == gaps


def test_a_comma_goes_with_its_phrase():
    parse = tree(
        "ate/VERB/0/root soup/NOUN/1/obj with/ADP/4/case spoons/NOUN/2/nmod ,/PUNCT/2/punct "
        "slowly/ADV/1/advmod"
    )
    assert changes(parse, 1, 3, 4) == {4: (1, "obl"), 5: (4, "punct")}


def test_a_determiner_stays_a_leaf():
    parse = tree("all/DET/2/det came/NOUN/0/root of/ADP/4/case us/PRON/2/nmod")
    assert edited(parse, 1, 3, 4) == "it would break UD's rule leaf-det"


@pytest.mark.parametrize(
    ("text", "pp", "rebuilds", "expected"),
    [
        ("go/VERB/0/root fair/NOUN/1/obj on/ADP/2/dep May/PROPN/2/nmod:unmarked", (2, 3, 4), True,
         "nmod"),
        ("sat/VERB/0/root seen/VERB/1/advcl by/ADP/4/case us/PRON/2/obl:agent", (1, 3, 4), False,
         "obl"),
        ("was/AUX/2/aux:pass seen/VERB/0/root it/PRON/2/obj by/ADP/5/case us/PRON/3/nmod",
         (2, 4, 5), False, "obl:agent"),
        ("go/VERB/0/root fair/NOUN/1/obj in/ADP/4/case May/PROPN/2/nmod", (1, 3, 4), False,
         "obl:mod"),
    ],
)  # fmt: skip
def test_the_subtype_is_the_one_that_the_treebank_would_use(text, pp, rebuilds, expected):
    sample = [tree("seen/VERB/0/root by/ADP/3/case us/PRON/1/obl:agent")]
    if expected == "obl:mod":
        sample.append(tree("go/VERB/0/root at/ADP/3/case two/NUM/1/obl:mod"))
    assert edited(tree(text), *pp, sample=sample, rebuilds=rebuilds).relations[-1] == expected


def test_a_guide_turns_round_a_phrase_that_the_parser_has_upside_down():
    parse = tree("saw/VERB/0/root some/DET/4/det of/ADP/4/case us/PRON/1/obl")
    guide = tree("saw/VERB/0/root some/DET/1/obj of/ADP/4/case us/PRON/2/nmod")
    assert edited(parse, 2, 3, 4) == "it would make a cycle"
    assert edited(parse, 2, 3, 4, guide=guide) == guide


@pytest.mark.parametrize(
    ("text", "pp", "expected"),
    [
        (  # A conjunct holds a copy of the arc, and so does a verb that shares the PP.
            "ate/VERB/0/root/0:root soup/NOUN/1/obj/1:obj with/ADP/4/case/4:case "
            "peas/NOUN/1/obl/1:obl:with|7:obl:with ham/NOUN/4/conj/1:obl:with|4:conj "
            "and/CCONJ/7/cc/7:cc left/VERB/1/conj/1:conj:and",
            (2, 3, 4),
            {4: "2:nmod:with", 5: "2:nmod:with|4:conj"},
        ),
        (  # An antecedent holds the arc of its relative pronoun.
            "house/NOUN/0/root/0:root|4:obl:in in/ADP/3/case/3:case which/PRON/4/obl/1:ref "
            "hopes/VERB/1/acl:relcl/1:acl:relcl live/VERB/4/xcomp/4:xcomp",
            (5, 2, 3),
            {1: "0:root|5:obl:in"},
        ),
        (  # Now and then the pronoun holds that arc too.
            "house/NOUN/0/root/0:root|4:obl:in in/ADP/3/case/3:case "
            "which/PRON/4/obl/1:ref|4:obl:in hopes/VERB/1/acl:relcl/1:acl:relcl "
            "live/VERB/4/xcomp/4:xcomp",
            (5, 2, 3),
            {1: "0:root|5:obl:in", 3: "1:ref|5:obl:in"},
        ),
        (  # A pronoun that leaves its relative clause takes its arc back.
            "saw/VERB/0/root/0:root it/PRON/1/obj/1:obj|5:obl:in in/ADP/4/case/4:case "
            "which/PRON/5/obl/2:ref lives/VERB/2/acl:relcl/2:acl:relcl",
            (1, 3, 4),
            {2: "1:obj", 4: "1:obl:in"},
        ),
    ],
)
def test_every_copy_of_an_arc_in_deps_moves(text, pp, expected, tmp_path):
    items = enumerate((item.split("/") for item in text.split()), 1)
    lines = (f"{i}\t{w}\t{w}\t{t}\t_\t_\t{h}\t{r}\t{d}\t_\n" for i, (w, t, h, r, d) in items)
    (tmp_path / "tree").write_text("".join(lines) + "\n")
    (old,) = read_treebank(tmp_path / "tree")
    pairs = zip(rows(old), rows(edited(old, *pp)), strict=True)
    assert {int(now[0]): now[8] for was, now in pairs if was[8] != now[8]} == expected
