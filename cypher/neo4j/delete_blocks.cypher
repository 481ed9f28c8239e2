MATCH (b:Block {sgraph_clip: $clip})
DETACH DELETE b
