"""Each format is read by its own rules, and plain text loses nothing."""

import random

import pytest

import pparc
from pparc.text.shown import without_markup

UNNAMED = [
    ("Run it.\n```\nfor a in b\n\nwith c\n```\nThen stop.", "Run it . / Then stop ."),
    ("Go.\n\n~~~sql\nSELECT a\n~~~", "Go ."),
    ("```Go to it.\n\n```py\nf(a)\n```\nStop.", "``` Go to it . / Stop ."),
    ("A.\n\n~~~\n\nWe sat in it.\n\n~~~\n\nB.", "A . / ~~~ / We sat in it . / ~~~ / B ."),
    ("Pay:\n\n    Fee = 4 under 552(a)", "Pay : / Fee = 4 under 552 ( a )"),
    ("<p>We left</p><p class=a>In May it <b>fell</b></p>", "We left / In May it fell"),
    ("<script defer>if (a<b) for (x in y)\n\n{}</script>Hi", "Hi"),
    ("Put a <script> tag in it. End it.</script>", "Put a < script > tag in it . / End it ."),
    ("<style>\nGo to it.", "< style > Go to it ."),
    ("Use <code>x in y</code> on it.<sup>[1]</sup>", "Use y on it ."),
    ('<a title="go to it"><img src="a"></a>\n\nHi', "Hi"),
    ("Mail <jo@a.org> if x<a and y>b", "Mail < jo@a.org > if x < a and y > b"),
    ("One<br>Two of<br>three", "One / Two of three"),
    ("<!DOCTYPE html><!-- in\na b --><title>Hi</title><x-y>Go</x-y>", "Hi / Go"),
]
MARKDOWN = [
    ("Run it:\n\n    for a in b:\n        f(a)\n\nStop.", "Run it : / Stop ."),
    ("Type `for x in y` at `a.b(c)`.", "Type y at a.b(c) ."),
    ("é **à** [b *c*](d 'e') ![f](g) ~~h~~, 2 * 3", "é à b c f h , 2 * 3"),
    ("a | b\n--|--\nGo in | To bed | At ten", "a / b / Go in / To bed / At ten"),
    ('See [it][r].\n\n[r]: http://a.org "Notes on it"\n\nGo.', "See it . / Go ."),
    ("---\ntitle: On soup\n---\nGo.\n\n---\nNote: in it\n---", "Go . / --- / Note : in it / ---"),
    ("Go.[^1]\n\n[^1]: Rome", "Go . / Rome"),
    (r"It \(made in Rome\) is $5 or 6$.", "It ( made in Rome ) is $ 5 or 6 $ ."),
    ("<div>Go</div>\n\nA <b>cat</b> <!-- in it --> sat `<p>`", "Go / A cat sat <p>"),
    ("A <script> tag is in it.", "A < script > tag is in it ."),
]
HTML = [
    ("<div>\n\n    Go to a_b = *c* or `d e`\n</div>", "Go to a_b = * c * or ` d e `"),
    ("<pre>Go to it.</pre><pre><b><code>f(a)</code></b></pre>", "Go to it ."),
    ("<p>Go<![if x]></p><svg><title>in it</title></svg><script>for (a in", "Go"),
    ("<svg/><p>Go</p><template><p>in it", "Go / in it"),
]
LATEX = [
    (r"\section{Aim} It is \emph{in $a \to b$}~\cite[p. 2]{x}.", "Aim / It is in b$ ."),
    (r"{\em Use} 5\% of Table~\ref{a} % in it", r"Use 5 % of Table \ref{a}"),
    ("So\n\\begin{equation}\na \\in b\n\\end{equation}\nGo.", "So / Go ."),
    (r"\hypersetup{a=b}\title{On it}\begin{document}We use \ours{}.", r"On it / We use \ours ."),
    (r"Go.\footnote{In \emph{May}.} Sit.", "Go . / In May . / Sit ."),
    (r"\begin{tabular}{ll}To bed & At ten\end{tabular}", "To bed / At ten"),
    ("See \\href{a b}{the caf\\'e}.\n\n    x = *y*", "See the caf\\'e . / x = * y *"),
]
CASES = {None: UNNAMED, "markdown": MARKDOWN, "html": HTML, "latex": LATEX}
SIGNS = [
    *"*_`$|#%&\\{}[]()<>=~\n\t ",
    *("\n\n", "\n    ", "```", "~~~~", "<!--", "-->", "---\n", "$$", "\\(", "\\)", "](", "(a) "),
    *("b. ", "[a]", "[citation needed]", "jo_smith", " to ", "The ", "é", "ж ", "a<b c>", "o "),
]
TAGS = ["\n```\n", "<script>", "</script>", "<p>", "<pre><code>", "<html>", "\\cite{", "<!["]


@pytest.mark.parametrize(
    ("format", "text", "wanted"), [(format, *case) for format in CASES for case in CASES[format]]
)
def test_what_a_model_is_shown(format, text, wanted):
    for written in text, text.replace("\n", "\r\n"), "\ufeff" + text:
        sentences = pparc.tokenize(written, language="en", format=format)
        assert " / ".join(" ".join(without_markup(s).words) for s in sentences) == wanted


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("format", ["text", None])
def test_every_letter_of_plain_text_is_in_a_token(format, language):
    """With no format, the texts hold everything but closed fences and well-formed tags."""
    rng = random.Random(0)
    for _ in range(400):
        text = "".join(rng.choices(SIGNS + TAGS if format else SIGNS, k=rng.randrange(30)))
        if not format and text.count("```") + text.count("~~~~") > 1:
            continue
        sentences = pparc.tokenize(text, language=language, format=format)
        covered = {place for s in sentences for span in s.spans for place in range(*span)}
        assert all(i in covered for i, c in enumerate(text) if c.isalpha()), repr(text)


@pytest.mark.parametrize("format", CASES)
def test_any_text_can_be_read_in_any_format(format):
    rng = random.Random(0)
    for _ in range(400):
        text = "".join(rng.choices(SIGNS + TAGS, k=25))
        spans = [
            span for s in pparc.tokenize(text, language="en", format=format) for span in s.spans
        ]
        assert spans == sorted(spans) and all(0 <= a < b <= len(text) for a, b in spans)


def test_an_unknown_format_is_refused():
    with pytest.raises(pparc.InputError, match="text, markdown, html, latex"):
        pparc.attach("Go to bed.", format="md")
