"""LaTeX's commands, formulas and comments. An unknown command's arguments are taken for prose."""

from __future__ import annotations

import re

from pparc.text.markup.parts import Markup, Treatment

_TOKEN = re.compile(
    r"""  (?P<comment> %.* )
        | (?P<formula> \$\$ (?:[^$\\]|\\.)++ \$\$ | \$ (?:[^$\\\n]|\\.|\n(?![ \t\r]*\n))++ \$
                     | \\\( (?:[^\\]|\\[^()])*+ \\\) | \\\[ (?:[^\\]|\\[^\[\]])*+ \\\]
                     | \\verb\*? (?P<mark>[^a-z\s]) .*? (?P=mark) )
        | \\(?:begin|end)\ *\{ (?P<environment> [\w*]+ ) \}
        | \\ (?P<command> [a-zA-Z@]++ ) \*?
        | (?P<accent> \{ \\['`"^~=.] [a-zA-Z] \} | \\['`"^~=.] (?:\{\\?[a-zA-Z]\})? )
        | (?P<escape> \\ ) [%&\#$_{}] | \\\\ (?:\[[^\[\]\n]*+\])? | \\[^(\[] | [{}~&]""",
    re.VERBOSE,
)
_BRACE = re.compile(r"\\.|%.*|[{}]")
_OPTIONS = re.compile(r"(?:\[[^\[\]]*+\])*+")
_CODE = re.compile(
    r"(?:equation|align(?:at)?|flalign|eqnarray|gather|multline|displaymath|math|[vV]erbatim|"
    r"lstlisting|minted|algorithmic|tikzpicture|comment|thebibliography|filecontents)\*?"
)
_HEADINGS = re.compile(
    r"(?:sub)*(?:section|paragraph|title)|part|chapter|caption|author|date|footnote|thanks|"
    r"item|bibitem|par|maketitle"
)
# Their argument names something, and the whole reads as one word.
_REFERENCES = re.compile(r"(?:eq|auto|page|[cC])?ref|url|citet|textcite|texttt")
# Their first argument is no prose.
_NOTES = re.compile(
    r"\w*cite\w*|label|index|[hv]space|href|(?:text)?color|includegraphics|input|include|"
    r"bibliography\w*|c(?:mid)?(?:line|rule)"
)
_DEFINITIONS = re.compile(r"(?:re)?new\w+|providecommand|set\w+|documentclass|usepackage")
_SWITCHES = re.compile(
    r"em|bf|it|sc|tt|rm|sf|\w+(?:series|shape|family|size|skip|rule|page|break)|tiny|small|"
    r"(?i:large|huge)|centering|noindent|hline|[hv]fill|q?quad|appendix|tableofcontents|newline"
)


def read_latex(markup: Markup) -> None:
    text, end = markup.text, 0
    groups, body = _groups(text), text.find("\\begin{document}")

    def after_arguments(place: int, most: int) -> int:
        for _ in range(most):
            place = _after_options(text, place)
            place = groups.get(place, place)
        return place

    while token := _TOKEN.search(text, end):
        (start, end), name = token.span(), token["command"]
        if token["comment"]:
            markup.leave_out(start, end, Treatment.HIDDEN)
        elif token["formula"]:
            markup.mark_code(start, end, (start, end))
        elif token["accent"]:
            markup.mark(start, end, Treatment.WHOLE)
        elif token["environment"] and text.startswith("\\end", start):
            markup.mark(start, end, Treatment.SKIPPED)
        elif token["environment"] and _CODE.fullmatch(token["environment"]):
            closer = f"\\end{{{token['environment']}}}"
            end = found + len(closer) if (found := text.find(closer, end)) >= 0 else len(text)
            markup.leave_out(start, end)
        elif token["environment"]:
            markup.mark(start, end := after_arguments(end, 3), Treatment.SKIPPED)
        elif not name:
            if markup.is_prose(start):  # A heading's last brace already has its treatment.
                treatment = Treatment.SKIPPED if token[0] == "&" else Treatment.HIDDEN
                markup.mark(start, start + 1 if token["escape"] else end, treatment)
        elif _HEADINGS.fullmatch(name):
            markup.mark(start, end := _after_options(text, end), Treatment.SKIPPED)
            if end in groups:
                markup.mark(groups[end] - 1, groups[end], Treatment.SKIPPED)
        elif start < body or _DEFINITIONS.fullmatch(name):
            markup.mark(start, end := after_arguments(end, 4), Treatment.SKIPPED)
        elif _REFERENCES.fullmatch(name):
            end = after_arguments(end, 1)
            markup.mark_code(start, end, (start, end))
        elif _NOTES.fullmatch(name):
            markup.mark(start, end := after_arguments(end, 1), Treatment.HIDDEN)
        else:  # With no argument, as in "\LaTeX" or "\LaTeX{}", a command stands for a word.
            has_argument = groups.get(_after_options(text, end), 0) > end + 2
            if has_argument or _SWITCHES.fullmatch(name):
                markup.mark(start, end := _after_options(text, end), Treatment.HIDDEN)
            else:
                markup.mark(start, end, Treatment.WHOLE)


def _groups(text: str) -> dict[int, int]:
    """The end of each group in braces, by its start."""
    ends, starts = {}, []
    for token in _BRACE.finditer(text):
        if token[0] == "{":
            starts.append(token.start())
        elif token[0] == "}" and starts:
            ends[starts.pop()] = token.end()
    return ends


def _after_options(text: str, place: int) -> int:
    return _OPTIONS.match(text, place).end()  # type: ignore[union-attr]
