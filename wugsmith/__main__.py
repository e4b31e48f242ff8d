from wugsmith.cli import main

main()
