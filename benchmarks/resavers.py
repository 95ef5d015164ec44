"""The ways in which systems store a note. Each takes its plain text, with lines that end in a line feed."""

import json
import re
import textwrap
from collections.abc import Callable, Iterator
from html import escape
from html.entities import codepoint2name
from itertools import groupby, pairwise, zip_longest

_EMPHASIS = re.compile(r"(^[A-Z][A-Za-z /]{1,30}:|\d+(?:\.\d+)?%?|\b[A-Z]{3,}\b)")
_COLUMN_GAP = re.compile(r"\S   +\S")
_DATE = re.compile(r"\b(0?\d|1[0-2])/(\d\d?)/(\d{4})\b")
_DOCTOR = re.compile(r"(?<=Dr\. )[A-Z][a-z]+")


def hard_wrap(text: str, width: int = 72) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def _styled(line: str, plain: Callable[[str], str], emphasis: str) -> str:
    """Labels, numbers and words in capitals each get a format of their own."""
    parts = _EMPHASIS.split(line)
    return "".join(
        emphasis.replace("…", plain(part)) if i % 2 else plain(part) for i, part in enumerate(parts)
    )


def _lines_and_tables(text: str) -> Iterator[str | list[list[str]]]:
    """Lines that are all blank in the same places are a table's rows."""
    for has_gap, group in groupby(text.split("\n"), lambda line: bool(_COLUMN_GAP.search(line))):
        lines = list(group)
        blank = "".join(
            "x" if "".join(column).strip() else " " for column in zip_longest(*lines, fillvalue=" ")
        )
        cuts = [0, *(gap.end() for gap in re.finditer("(?<=x)  +(?=x)", blank)), len(blank)]
        if has_gap and len(lines) > 1 and len(cuts) > 2:
            yield [[line[start:end].strip() for start, end in pairwise(cuts)] for line in lines]
        else:
            yield from lines


def _entities(text: str) -> str:
    named = (
        f"&{codepoint2name[ord(c)]};" if ord(c) > 127 and ord(c) in codepoint2name else c
        for c in escape(text)
    )
    return re.sub("^ +| (?= )", lambda spaces: "&nbsp;" * len(spaces[0]), "".join(named))


def _numbered(text: str) -> str:
    return escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()


def html_with_breaks(text: str) -> str:
    return "<html><body>" + escape(text).replace("\n", "<br>\n") + "</body></html>"


def html_paragraphs(text: str) -> str:
    return "\n".join(f"<p>{_entities(block)}</p>".replace("\n", "<br/>") for block in text.split("\n\n"))


def html_preformatted(text: str) -> str:
    return f'<div xmlns="http://www.w3.org/1999/xhtml"><pre>{_numbered(text)}</pre></div>'


def html_styled(text: str) -> str:
    """As a browser's editor writes it, in Cerner's and Epic's manner."""
    body = ""
    for part in _lines_and_tables(text):
        if isinstance(part, str):
            line = _styled(part, _entities, '<span style="font-weight: bold; width: 25%">…</span>')
            body += f'<div class="line" data-paragraph="1">{line or "<br>"}</div>'
        else:
            rows = ("".join(f'<td style="width:33%">{_entities(cell)}</td>' for cell in row) for row in part)
            body += f'<table width="100%"><tbody><tr>{"</tr><tr>".join(rows)}</tr></tbody></table>'
    return f'<div style="font-family: tahoma, arial; font-size: 90%">{body}</div>'


def html_from_word(text: str) -> str:
    """Word wraps its source, inside tags too."""

    def paragraph(line: str) -> str:
        shown = _styled(line, _entities, "<b style='mso-bidi-font-weight:normal'>…</b>") or "&nbsp;"
        source = f"<p class=MsoNormal><span style='font-size:11.0pt'>{shown}<o:p></o:p></span></p>"
        return textwrap.fill(source, 78, expand_tabs=False, replace_whitespace=False, **_WHOLE_WORDS) + "\n\n"

    body = ""
    for part in _lines_and_tables(text):
        if isinstance(part, str):
            body += paragraph(part)
            continue
        body += "<table class=MsoTableGrid border=1 cellspacing=0>\n"
        for row in part:
            cells = (f"  <td width=208 valign=top>\n  {paragraph(cell)}  </td>\n" for cell in row)
            body += f" <tr>\n{''.join(cells)} </tr>\n"
        body += "</table>\n\n"
    head = (
        '<meta charset="utf-8">\n<!--[if gte mso 9]><xml><w:Zoom>100</w:Zoom></xml><![endif]-->\n'
        "<style>\n<!--\np.MsoNormal {margin:0in; line-height:107%;}\n-->\n</style>"
    )
    return f"<html>\n<head>\n{head}\n</head>\n<body lang=EN-US>\n{body}</body>\n</html>".replace("\n", "\r\n")


_WHOLE_WORDS = {"break_long_words": False, "break_on_hyphens": False}


def cda(text: str) -> str:
    body = ""
    for part in _lines_and_tables(text):
        if isinstance(part, str):
            body += _styled(part, _numbered, '<content styleCode="Bold">…</content>') + "<br/>"
        else:
            rows = ("".join(f"\n    <td>{_numbered(cell)}</td>" for cell in row) for row in part)
            body += "<table>" + "".join(f"\n  <tr>{row}\n  </tr>" for row in rows) + "\n</table>"
    return (
        '<?xml version="1.0"?>\n<ClinicalDocument xmlns="urn:hl7-org:v3">\n'
        '  <templateId root="2.16.840.1.113883.10.20.22.1.1"/>\n  <effectiveTime value="20240105"/>\n'
        f"  <component><structuredBody><component><section>\n    <text>{body}</text>\n"
        "  </section></component></structuredBody></component>\n</ClinicalDocument>"
    )


def xml_element(text: str) -> str:
    return f'<?xml version="1.0"?>\n<Note id="35">\n  <NoteText>{_numbered(text)}</NoteText>\n</Note>'


def xml_cdata(text: str) -> str:
    return f"<report><text><![CDATA[{text}]]></text></report>"


def html_in_xml(text: str) -> str:
    return xml_element(html_paragraphs(text))


def _rtf(text: str, unicode: str = "\\u{}?") -> str:
    def coded(character: re.Match[str]) -> str:
        if byte := character[0].encode("cp1252", "ignore"):
            return f"\\'{byte.hex()}"
        units = character[0].encode("utf-16-le")
        return "".join(map(unicode.format, memoryview(units).cast("h")))

    return re.sub(r"[^\0-\x7f]", coded, re.sub(r"[\\{}]", r"\\\g<0>", text)).replace("\t", "\\tab ")


def rtf_from_wordpad(text: str) -> str:
    """As Windows' rich edit control writes it, on which many record systems are built."""
    header = (
        r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fnil\fcharset0 Arial;}}{\colortbl ;\red0\green0\blue0;}"
    )
    body = "".join(_rtf(line) + "\\par\r\n" for line in text.split("\n"))
    return f"{header}\r\n{{\\*\\generator Riched20 10.0}}\\viewkind4\\uc1\\pard\\f0\\fs22 {body}}}\r\n"


def rtf_styled(text: str) -> str:
    """As Epic and Word write it: groups for formats, and real tables."""
    body = ""
    for part in _lines_and_tables(text):
        if isinstance(part, str):
            body += (
                "\\pard\\plain\\ltrpar\\f0\\fs22 "
                + _styled(part, _rtf, "{\\b\\cf1\\insrsid3550 …}")
                + "\\par\r\n"
            )
            continue
        for row in part:
            body += "\\trowd\\trgaph108" + "".join(f"\\cellx{2500 * (i + 1)}" for i in range(len(row)))
            body += "".join(f"\\pard\\intbl {{\\fs20 {_rtf(cell)}}}\\cell" for cell in row) + "\\row\r\n"
    header = (
        r"{\rtf1\epic10403\ansi\spltpgpar\deftab720{\fonttbl{\f0\fswiss{\*\panose 020b0604}Arial;}}"
        r"{\stylesheet{\s0\fs22 Normal;}}{\info{\title Note}}\paperw12240\margl1800 "
    )
    return header + body + "}"


def rtf_from_mac(text: str) -> str:
    body = _rtf(text, "\\uc0\\u{} ").replace("\n", "\\\n")
    return "{\\rtf1\\ansi\\cocoartf2709\n{\\fonttbl\\f0\\fswiss Helvetica;}\n\\f0\\fs24 \\cf0 " + body + "}"


def hl7(text: str, line_end: str = "\\.br\\") -> str:
    codes = {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\", "\r": "", "\n": line_end}
    return text.translate(str.maketrans(codes))


def _typeset(text: str) -> str:
    return re.sub(r"(?<=[\d%])-(?=\d\d(?![\d/-]))", "–", text).replace(">=", "≥").replace("<=", "≤")


def _misread(encoding: str) -> Callable[[str], str]:
    return lambda text: _typeset(text).encode().decode(encoding, "replace")


def _dashes_lost(sign: str) -> Callable[[str], str]:
    return lambda text: re.sub(r"(?<=\d\d)[-–](?=\d\d ?%)", sign, text)


def deidentified(text: str) -> str:
    text = _DATE.sub(lambda date: f"[**{int(date[3]) + 130}-{int(date[1])}-{int(date[2])}**]", text)
    return _DOCTOR.sub("[**Last Name (STitle) 45**]", text)


RESAVERS: dict[str, Callable[[str], str]] = {
    "as it is": str,
    "upper case": str.upper,
    "lower case": str.lower,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "Unicode spaces and dashes": lambda text: text.replace(" ", "\xa0").replace("-", "–"),
    "HTML with breaks": html_with_breaks,
    "HTML paragraphs": html_paragraphs,
    "HTML preformatted": html_preformatted,
    "HTML styled": html_styled,
    "HTML from Word": html_from_word,
    "CDA": cda,
    "XML element": xml_element,
    "XML CDATA": xml_cdata,
    "HTML in XML": html_in_xml,
    "RTF from WordPad": rtf_from_wordpad,
    "RTF styled": rtf_styled,
    "RTF from a Mac": rtf_from_mac,
    "RTF in HL7": lambda text: hl7(rtf_styled(text), "\\X0D\\\\X0A\\"),
    "RTF in JSON": lambda text: json.dumps(rtf_from_wordpad(text))[1:-1],
    "literal \\n": lambda text: text.replace("\n", "\\n"),
    "JSON escapes": lambda text: json.dumps(text.replace("\n", "\r\n"))[1:-1],
    "HL7 escapes": hl7,
    "HL7 repeats": lambda text: hl7(text, "~"),
    "workbook escapes": lambda text: text.replace("\n", "_x000D_\n"),
    "double spacing": lambda text: text.replace("\n", "\n\n"),
    "double spacing, CRLF": lambda text: text.replace("\n", "\r\n\r\n"),
    "line ends as two spaces": lambda text: text.replace("\n", "  "),
    "UTF-8 read as Windows-1252": _misread("cp1252"),
    "UTF-8 read as Latin-1": _misread("latin-1"),
    "UTF-8 read as Mac Roman": _misread("mac_roman"),
    "dashes lost as ?": _dashes_lost("?"),
    "dashes lost as U+FFFD": _dashes_lost("\ufffd"),
    "de-identified": deidentified,
}
