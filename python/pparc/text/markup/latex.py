"""LaTeX's formulas and commands, in a paper or amid other text."""

from __future__ import annotations

import re

from pparc.text.markup.parts import BLANK_LINE, Markup, Role

_SIGN = re.compile(r"[\\$]")
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]{0,300}+\}){0,600}+\}"
_OPTION = r"(?:\[[^\[\]]{0,99}+\]){0,2}"
_LATEX = re.compile(
    rf"""(?=[\\$])(?:
      (?P<display> \\begin\{{(?P<name>(?:equation|align|eqnarray|gather|multline|displaymath|
                                         verbatim|lstlisting|tabular|tikzpicture)\*?)\}}
                   .{{0,5000}}? \\end\{{(?P=name)\}}
                 | \\(?:begin|end|documentclass|usepackage|includegraphics|bibliography\w*+)
                   {_OPTION}{_ARGUMENT}
                 | \\(?:item|maketitle)\b{_OPTION} )
    | (?P<formula> (?<!\$) \$\$ (?=[^$]{{0,2000}}?[\\^_=]) [^$]{{1,2000}}+ \$\$ (?!\$)
                 | \\\( .{{1,300}}? \\\) | \\\[ (?=[^\]]{{0,300}}[=^_]) .{{1,2000}}? \\\]
                 | (?<![\w$\\]) \$ (?=[A-Za-z\\(|{{]|[^$\s]{{0,20}}\ ?[\\^_=<])
                   (?![A-Z_]{{2,}}+[\ /]) [^$\n]{{1,300}}+ (?<=\S) \$ (?![\w$])
                 | \\(?:eq|auto|[cC])?ref{_ARGUMENT} | \\(?:url|citet|texttt){_ARGUMENT} )
    | (?P<note> \\(?:cite\w*+|label|footnote|index|[hv]space)\*?{_OPTION}{_ARGUMENT}
              | (?<![A-Za-z:])\\(?=[%&#$_*]) )
    | (?P<command> \\(?P<heading>(?:sub)*section|chapter|paragraph|title|caption)?[a-zA-Z]*+\*?\{{
                 | (?<=\{{) \\(?P<switch>em|bf|it|sc)\b )
      (?= (?:[^{{}}]|{_ARGUMENT}){{0,600}}+ (?P<close>\}}) )
    )""",
    re.VERBOSE | re.DOTALL,
)


def read_latex(markup: Markup) -> None:
    text, end = markup.text, 0
    for sign in _SIGN.finditer(text) if "\\" in text or "$" in text else ():
        start = sign.start()
        if start < end or not markup.is_prose(start) or not (found := _LATEX.match(text, start)):
            continue
        if not found["display"] and BLANK_LINE.search(found[0]):
            continue
        end = found.end()
        if text[start - 1 : start] == "~" or found["switch"]:
            markup.mark(start - 1, start, Role.HIDDEN)
        if found["formula"]:
            markup.mark_code(start, end, (start, end))
            continue
        role = Role.SKIPPED if found["display"] or found["heading"] else Role.HIDDEN
        if found["command"]:
            markup.mark(*found.span("close"), role)
        markup.mark(start, end, role)
