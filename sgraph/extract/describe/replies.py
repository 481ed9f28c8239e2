"""Reading a reply that was asked for in JSON."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from sgraph.extract.observations import Look
from sgraph.graph.times import clock_time
from sgraph.models.protocol import UNRATED, Reply

Form = TypeVar("Form", bound=BaseModel)


def fault_of(reply: Reply, form: type[BaseModel]) -> str | None:
    if reply.cut_off:
        return "were cut off at the token limit"
    try:
        form.model_validate_json(reply.text)
    except ValidationError:
        return "did not fit the schema"
    return None


def read(reply: Reply, form: type[Form], time_s: float, what: str) -> tuple[Look, Form | None]:
    """A look with any fault and notes, and the content if it can be used. `what` is a plural."""
    if fault := fault_of(reply, form):
        note = f"{what} at {clock_time(time_s)} {fault} and were not used"
        return Look(time_s, notes=(note,), fault=f"{what} {fault}"), None
    unrated = "the server gave no probabilities, so confidences are not measured"
    notes = (unrated,) if reply.confidence == UNRATED else ()
    return Look(time_s, notes=notes), form.model_validate_json(reply.text)
