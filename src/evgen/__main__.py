from evgen.cli import main

main()
