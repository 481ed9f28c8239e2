from sgraph.cli import main

main(prog_name="sgraph")
