import pickle

import numpy as np
import pytest
from safetensors.numpy import save

from pparc.base.kinds import Kind, kind_of


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        (b"\n \n", Kind.EMPTY),
        (b"\xef\xbb\xbf1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\r\n", Kind.TREEBANK),
        (b"1 Hi _ UH UH _ 0 ROOT\n", Kind.TREEBANK),
        (b"# global.columns = FORM ID\nHi\t1\n", Kind.TREEBANK),
        (b"1 sold 3 for 5 V\n", Kind.RRR),
        (b'{"preposition": "of"}\n', Kind.INSTANCES),
        (b'{\n "a": 1}', Kind.JSON),
        (b"5 4\nthe 1 2 3 4\n", Kind.VECTORS),
        (b"the 0.1 -2e-3\n", Kind.VECTORS),
        (b"1 2\nthe " + np.float32([1, 2]).tobytes(), Kind.VECTORS),
        (save({"a": np.zeros(2)}), Kind.MODEL),
        (pickle.dumps([]), Kind.PICKLE),
        (b"( (S (NP she)", Kind.BRACKETS),
        (b"<!DOCTYPE html>", Kind.MARKUP),
        (b"<!-- saved from\na site -->\n<html>", Kind.MARKUP),
        (b'<?xml version="1.0"?>\n<html xmlns="x">', Kind.MARKUP),
        (b'<?xml version="1.0"?>\n<corpus>', Kind.XML),
        (b"<!-- toc -->\n# Markdown\nIt is prose.", Kind.TEXT),
        (b"{\\rtf1\\ansi", Kind.RTF),
        (b"%PDF-1.4", Kind.PDF),
        (b"Reviews\nid\tText\tx\ty\n1\tGo.\t2\t3\n2\tSit.\t2\t3\n", Kind.TABLE),
        (b"1\ttext\ttext\tNOUN\t_\t_\t0\troot\t_\t_\n" * 2, Kind.TREEBANK),
        (b"Images, text, and video\nare all, in the end, data.", Kind.TEXT),
        (b"\tIt was dark\n\tand it rained\n\tall night\n", Kind.TEXT),
        (b"Ann:\tHello there\nBob:\tHello\nAnn:\tBye\n", Kind.TEXT),
        (b"version https://git-lfs.github.com/spec/v1\n", Kind.GIT_LFS),
        (b"# sent_id = 1,,,\n1,Hi,_,_,_,_,0,root,_,_\n", Kind.TABLE),
        (b"She ate soup.", Kind.TEXT),
        (b"# A heading and no more", Kind.TEXT),
        (b"Chapter 1 2\nIt was dark in the hall.\n", Kind.TEXT),
        (b"1 man went to mow in 1990 with dogs\n", Kind.TEXT),
        (b'["Quoted", he said.]', Kind.TEXT),
    ],
)
def test_kind_is_judged_by_content(start, kind):
    assert kind_of(start) is kind
