from runebus.cli.main import main

main()
