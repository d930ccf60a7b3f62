from homewatt.app.cli import main

main()
