"""GraphML: entities as nodes and facts as edges, as in the store."""

import json
import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sgraph.graph.types import Graph

_KEYS = {
    "graph": {"name": "string", "duration_s": "double"},
    "node": {"label": "string", "attributes": "string"},
    "edge": {
        "predicate": "string",
        "start_s": "double",
        "end_s": "double",
        "confidence": "double",
        "has_object": "boolean",
    },
}
# XML has no way to write these, not even as references.
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml_text(graph: Graph) -> str:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in _KEYS.items():
        for key, kind in keys.items():
            SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    body = SubElement(root, "graph", edgedefault="directed")
    _fill(body, dict(graph.clip))
    for entity in graph.entities:
        attributes = json.dumps(entity.attributes, ensure_ascii=False)
        _fill(SubElement(body, "node", id=entity.id), dict(entity, attributes=attributes))
    for fact in graph.facts:
        edge = SubElement(body, "edge", source=fact.subject, target=fact.object or fact.subject)
        _fill(edge, dict(fact, has_object=json.dumps(fact.object is not None)))
    indent(root)
    text = _ILLEGAL.sub(lambda match: ascii(match[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _fill(element: Element, values: dict[str, object]) -> None:
    for key in _KEYS[element.tag]:
        SubElement(element, "data", key=key).text = str(values[key])
