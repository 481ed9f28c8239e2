"""Filling in what format 2 keeps beside a format 1 graph.

All of it follows from what is stored already, so a step can be repeated at any time.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from sgraph.graph.outline import count_labels, highest
from sgraph.store import records
from sgraph.store.engine import FORMAT, Run, run_rows

log = logging.getLogger(__name__)

_CLIPS_AT_ONCE = 500


def upgrade_clips(transact: Callable[[Callable[[Run], Any]], Any]) -> None:
    stored = transact(lambda run: run("clips"))
    clip_ids = sorted(records.to_clip(record).id for (record,) in stored)
    if clip_ids:
        log.info("Upgrading the store to format %d; this is done once", FORMAT)
    for start in range(0, len(clip_ids), _CLIPS_AT_ONCE):
        transact(partial(_upgrade, clip_ids[start : start + _CLIPS_AT_ONCE]))


def _upgrade(clip_ids: list[str], run: Run) -> None:
    for clip_id in clip_ids:
        run("lock_clip", clip=clip_id)
    labels, stated, events, described = defaultdict(list), defaultdict(list), defaultdict(list), []
    for node, clip_id, label, attributes in run("upgrade/entities", clips=clip_ids):
        labels[clip_id].append(label)
        if any((looks := records.looks(json.loads(attributes))).values()):
            described.append({"node": node} | looks)
    for clip_id, key, *words, confidence in run("upgrade/statements", clips=clip_ids):
        if key:  # A user's own relationship has none.
            stated[clip_id].append((records.to_statement(*words), confidence))
    for clip_id, record in run("upgrade/events", clips=clip_ids):
        events[clip_id].append(records.to_event(record))
    run("upgrade/unlink_events", clips=clip_ids)
    outlines = [
        records.outline_row(i, count_labels(labels[i]), highest(stated[i])) for i in clip_ids
    ]
    run_rows(run, "save_outlines", outlines)
    run_rows(run, "upgrade/describe_entities", described)
    run_rows(run, "link_events", [row for own in events.values() for row in records.links(own)])
