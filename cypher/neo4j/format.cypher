// The format is in a constraint's name, so that no node of ours shows up in users' queries.
SHOW CONSTRAINTS YIELD name
WHERE name =~ 'sgraph_format_[0-9]+'
RETURN toInteger(split(name, '_')[2])
