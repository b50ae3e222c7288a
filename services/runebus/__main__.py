from runebus.cli.main import main

# A worker process imports this again.
if __name__ == "__main__":
    main()
