"""Refusing a user's query that could do anything but read the graph.

Neither database's read-only mode stops a query from loading files or calling procedures. So the
query is split into words, and those outside strings, comments and names are checked.
"""

import re

from sgraph.errors import UsageError

MAX_LENGTH = 100_000
MAX_NESTING = 50

FIRST_WORDS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN")
# Every clause that can follow a first word, in either dialect, and is not a plain read.
REFUSED_WORDS = {
    **dict.fromkeys(
        ("CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "FOREACH"), "changes the graph"
    ),
    "LOAD": "reads files or URLs",
    "CALL": "runs procedures",
    **dict.fromkeys(("SHOW", "TERMINATE"), "manages the server"),
    "USE": "switches to another database",
}
# Namespaces of Neo4j's own functions. Any other comes from a plug-in, which could do anything.
BUILT_IN_NAMESPACES = (
    *("date", "datetime", "localdatetime", "time", "localtime", "duration"),
    *("point", "vector", "coll"),
)

_TOKEN = re.compile(
    r"""(?P<blank> \s+ | //[^\r\n]* | /\*.*?\*/ )
      | (?P<string> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" )
      | (?P<quoted> (?:`[^`]*`)+ )
      | (?P<number> (?:\d*\.)?\d+(?:[eE]-?\d+)? )
      | (?P<word> [^\W\d]\w* )
      | (?P<unclosed> ['"`] | /\* )
      | (?P<sign> \.\. | . )""",
    re.VERBOSE | re.DOTALL,
)
# Neo4j turns \u0027 into a quote before it splits a query, so an escape could end a string early.
_DELIMITER_ESCAPE = re.compile(r"\\u+00(?:22|27|5c)", re.IGNORECASE)


def check_read_only(cypher: str) -> None:
    tokens = _tokens(cypher)
    if not tokens or tokens[0][1].upper() not in FIRST_WORDS:
        raise _refusal(f"it must begin with one of {', '.join(FIRST_WORDS)}")
    texts = ["", *(text for _, text in tokens), ""]
    depth = 0
    for index, (kind, text) in enumerate(tokens, start=1):
        before, after = texts[index - 1], texts[index + 1]
        # A property, label, map key or final alias: no clause can stand there.
        is_alias = before.upper() == "AS" and after in (",", ";", "")
        is_name = before in (".", ":") or after == ":" or is_alias
        if kind == "word" and not is_name and text.upper() in REFUSED_WORDS:
            reason = REFUSED_WORDS[text.upper()]
            raise _refusal(f"{text.upper()} {reason} (if it is a name, write `{text}`)")
        if text == "$":
            raise UsageError("the query is faulty: it has a parameter; write the value itself")
        if text == ";" and after:
            raise _refusal("it holds more than one statement")
        if after == "(" and kind in ("word", "quoted"):
            _check_function(texts, index)
        depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
        if depth > MAX_NESTING:
            raise UsageError(f"the query nests over {MAX_NESTING} brackets deep; simplify it")


def _tokens(cypher: str) -> list[tuple[str, str]]:
    if len(cypher) > MAX_LENGTH:
        raise UsageError(f"the query is over {MAX_LENGTH:,} characters long; shorten it")
    tokens = []
    for match in _TOKEN.finditer(cypher):
        kind, text = str(match.lastgroup), match.group()
        if kind == "unclosed":
            raise UsageError(f"the query is faulty: {text} is never closed")
        if _DELIMITER_ESCAPE.search(text) if kind == "string" else "\\" in text:
            raise _refusal("it has an escape that could hide a quote; write the character itself")
        # Ladybug's lexer does not end a comment at **/, and Neo4j's does.
        if kind == "blank" and text.startswith("/*") and "*" in text[2:-2][-1:]:
            raise _refusal("a comment ends in **/; end it with */")
        if kind != "blank":
            tokens.append((kind, text))
    return tokens


def _check_function(texts: list[str], index: int) -> None:
    start = index
    while start > 2 and texts[start - 1] == ".":
        start -= 2
    name = "".join(texts[start : index + 1]).replace("`", "")
    if "." in name and name.split(".")[0].lower() not in BUILT_IN_NAMESPACES:
        raise _refusal(f"{name} is not a built-in function")


def _refusal(reason: str) -> UsageError:
    return UsageError(f"the query was refused: {reason}; a query can only read the graph")
