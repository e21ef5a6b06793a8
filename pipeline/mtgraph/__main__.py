from mtgraph.cli.main import main

main()
