// Which of these events are stored already.
UNWIND $events AS event
MATCH (v:Event {sgraph_id: event})
RETURN v.id
