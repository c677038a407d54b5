from sideroom.cli.main import main

main()
